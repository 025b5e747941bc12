import { SECOND } from "@fleetstat/core/model";
import {
  type Application,
  ClusterFitSchema,
  type ClusterPeak,
  ClusterPeakSchema,
  ClusterWhatIfSchema,
  FIT_WITHIN_MS,
  type Fit,
  type Load,
  type Peak,
  type Question,
  type Refresh,
  rankFits,
  rankWhatIfs,
  SIZE_PROGRESS_MS,
  type SizeAnswer,
  SizeProgressSchema,
  type SizeQuestion,
  totalSizes,
  type UpgradePlan,
  UpgradePlanSchema,
  WHAT_IF_WITHIN_MS,
  type WhatIf,
  type WhatIfAnswer,
} from "@fleetstat/core/protocol";
import { giveWay } from "@fleetstat/runtime";
import pLimit from "p-limit";
import type * as z from "zod";
import { AnswerBudget } from "./answer-budget.ts";
import { type Answer, type AskAgent, UNREADABLE } from "./questions.ts";

/** How long to wait for each kind of answer, and what to reserve for one until its size is known. */
const EXPECTED = {
  checkIn: { withinMs: 10 * SECOND, bytes: 512 },
  planFit: { withinMs: FIT_WITHIN_MS, bytes: 4096 },
  planWhatIf: { withinMs: WHAT_IF_WITHIN_MS, bytes: 12_288 },
  planPeak: { withinMs: WHAT_IF_WITHIN_MS, bytes: 12_288 },
  planUpgrade: { withinMs: WHAT_IF_WITHIN_MS, bytes: 4096 },
  planSize: { withinMs: SIZE_PROGRESS_MS + 8 * SECOND, bytes: 8192 },
};

/** A copy of a question waits in each agent's socket until it is read, so a large one goes to some agents at a time. */
const MAX_QUESTION_COPIES_BYTES = 32 * 1024 * 1024;

const NOT_ASKED: Answer = { kind: "unanswered", why: "the time ran out before its turn; ask fewer clusters" };

type FleetQuestion = Question & { question: keyof typeof EXPECTED };

/** Puts one question to many agents at once. Each signal aborts when its caller has had the answer, or has hung up. */
export class FanOut {
  readonly #ask: AskAgent;
  readonly #budget = new AnswerBudget();

  constructor(ask: AskAgent) {
    this.#ask = ask;
  }

  async checkIn(names: readonly string[], signal: AbortSignal): Promise<Refresh> {
    const answered = await this.#askEach(
      names,
      () => ({ question: "checkIn" }),
      ({ kind }) => kind === "answered",
      signal,
    );
    return { unanswered: names.filter((name) => !answered.get(name)) };
  }

  async fit(names: readonly string[], details: Application, signal: AbortSignal): Promise<Fit> {
    const question = { question: "planFit", details } as const;
    return rankFits(await this.#askEach(names, () => question, resultBy(ClusterFitSchema), signal), details);
  }

  async whatIf(names: readonly string[], details: WhatIf, signal: AbortSignal): Promise<WhatIfAnswer> {
    const question = { question: "planWhatIf", details } as const;
    return rankWhatIfs(await this.#askEach(names, () => question, resultBy(ClusterWhatIfSchema), signal), details);
  }

  /** `extraFor` gives the replicas that a cluster is to take over. */
  async peak(
    names: readonly string[],
    peak: Peak,
    signal: AbortSignal,
    extraFor: (name: string) => Load["extra"] = () => undefined,
  ): Promise<Map<string, ClusterPeak | string>> {
    const questionFor = (name: string) =>
      ({ question: "planPeak", details: { ...peak, extra: extraFor(name) } }) as const;
    return this.#askEach(names, questionFor, resultBy(ClusterPeakSchema), signal);
  }

  /** Starts the search in each cluster, or asks how far it is. */
  async size(
    names: readonly string[],
    detailsFor: (name: string) => SizeQuestion,
    signal: AbortSignal,
  ): Promise<SizeAnswer> {
    const questionFor = (name: string) => ({ question: "planSize", details: detailsFor(name) }) as const;
    return totalSizes(await this.#askEach(names, questionFor, resultBy(SizeProgressSchema), signal));
  }

  /** `targets` has the minor version that each cluster is to go to. */
  upgrade(targets: ReadonlyMap<string, string>, signal: AbortSignal): Promise<Map<string, UpgradePlan | string>> {
    const questionFor = (name: string) =>
      ({ question: "planUpgrade", details: { to: targets.get(name) ?? "" } }) as const;
    return this.#askEach([...targets.keys()], questionFor, resultBy(UpgradePlanSchema), signal);
  }

  /** The clusters' questions are of one kind, and of about one size. */
  async #askEach<Result>(
    names: readonly string[],
    questionFor: (name: string) => FleetQuestion,
    read: (answer: Answer) => Result,
    signal: AbortSignal,
  ): Promise<Map<string, Result>> {
    const question = questionFor(names[0] ?? "");
    const { withinMs, bytes } = EXPECTED[question.question];
    const endsAt = performance.now() + withinMs;
    const questionBytes = sizeOf(question);
    const atOnce = Math.min(names.length, Math.floor(MAX_QUESTION_COPIES_BYTES / questionBytes));
    const reservation = this.#budget.reserve(atOnce * questionBytes + names.length * bytes, signal);
    // A signal for each agent, since adding a listener to one signal takes as long as it has listeners.
    const open = new Set<AbortController>();
    signal.addEventListener("abort", () => {
      for (const each of open) each.abort();
    });
    const askOne = async (name: string): Promise<[string, Answer]> => {
      signal.throwIfAborted();
      const leftMs = endsAt - performance.now();
      if (leftMs <= 0) return [name, NOT_ASKED];
      const asking = new AbortController();
      open.add(asking);
      const answer = await this.#ask(name, questionFor(name), leftMs, asking.signal);
      open.delete(asking);
      reservation.charge(sizeOf(answer));
      return [name, answer];
    };
    const inTurn = pLimit(Math.max(atOnce, 1));
    const answers: Promise<[string, Answer]>[] = [];
    // Asking a whole fleet can take seconds, and so can validating its answers.
    for (const name of names) {
      const answer = inTurn(askOne, name);
      // Its failure is thrown below, once all have been started.
      answer.catch(() => {});
      answers.push(answer);
      await giveWay();
    }
    const results = new Map<string, Result>();
    for (const [name, answer] of await Promise.all(answers)) {
      results.set(name, read(answer));
      await giveWay();
    }
    return results;
  }
}

const sizeOf = (message: Question | Answer): number => JSON.stringify(message).length;

/** Reads an answer's result, or gives why there is none. */
function resultBy<Result>(schema: z.ZodType<Result>): (answer: Answer) => Result | string {
  return (answer) =>
    answer.kind === "unanswered" ? answer.why : (schema.safeParse(answer.result).data ?? UNREADABLE.why);
}
