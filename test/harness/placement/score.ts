import type { Verdict } from "@fleetstat/core/protocol";

/** Verdicts beside what really happened. */
export class Score {
  readonly verdicts = { yes: 0, maybe: 0, no: 0 };
  /** Each describes a case. */
  readonly wrong: Record<"yes" | "no", string[]> = { yes: [], no: [] };

  get cases(): number {
    return this.verdicts.yes + this.verdicts.maybe + this.verdicts.no;
  }

  add(verdict: Verdict, wentWell: boolean, description: string): void {
    this.verdicts[verdict]++;
    if (verdict !== "maybe" && wentWell === (verdict === "no")) this.wrong[verdict].push(description);
  }

  /** What breaks the bounds that the docs promise. A run too short for percentages is only held to have nothing wrong. */
  get faults(): string[] {
    const tooManyMaybes = this.cases >= 100 && this.verdicts.maybe > 0.12 * this.cases;
    return [
      ...this.wrong.no,
      ...(this.wrong.yes.length > 0.02 * this.verdicts.yes ? this.wrong.yes : []),
      ...(tooManyMaybes ? [`${this.verdicts.maybe} of ${this.cases} are maybe`] : []),
    ];
  }
}
