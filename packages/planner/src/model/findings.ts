import { clipped } from "@fleetstat/core/format";
import { MAX_REMARK_LENGTH, MAX_REMARKS, type Verdict } from "@fleetstat/core/protocol";
import type { KnownCluster } from "../objects/records.ts";

/** How the truth could differ from what the planner counts. */
export type Lean = "fewer" | "more" | "either";

/** What an answer must say about itself. */
export class Findings {
  readonly warnings = new Set<string>();
  readonly #doubts = new Map<string, Lean>();
  readonly #verdictLeans = new Set<Lean>();

  /** Something that is not modelled, and could change the verdict. */
  doubt(lean: Lean, what: string): void {
    this.#verdictLeans.add(lean);
    this.doubtCount(lean, what);
  }

  /** Something that could change only the count, or that the verdict has allowed for. */
  doubtCount(lean: Lean, what: string): void {
    this.#doubts.set(what, lean);
  }

  /** A kind that the reader of the cluster was not allowed to list, or could not. */
  doubtUnread(lean: Lean, kinds: string): void {
    this.doubt(lean, `${kinds}, which the agent cannot read`);
  }

  doubtMissingObjects({ unreadable, mishaps = [] }: KnownCluster): void {
    if (unreadable.length > 0) this.doubt("fewer", "objects that the agent cannot read");
    if (mishaps.length > 0) this.doubt("either", "objects that the dump failed to save");
  }

  get notModelled(): string[] {
    return remarks(this.#doubts.keys());
  }

  get bound(): "upper" | "lower" | undefined {
    const [lean, another] = new Set(this.#doubts.values());
    if (another) return undefined;
    return lean && ({ fewer: "upper", more: "lower", either: undefined } as const)[lean];
  }

  /** What can only take room leaves a `no` as it is, and what can only give room a `yes`. */
  temper(verdict: Verdict): Verdict {
    const leans = this.#verdictLeans;
    return leans.has("either") || leans.has(verdict === "yes" ? "fewer" : "more") ? "maybe" : verdict;
  }
}

/** As many as an answer has room for. */
export function remarks(texts: Iterable<string>, most = MAX_REMARKS): string[] {
  const all = [...new Set(texts)].map((text) => clipped(text, MAX_REMARK_LENGTH));
  return all.length <= most ? all : [...all.slice(0, most - 1), `and ${all.length - most + 1} more`];
}
