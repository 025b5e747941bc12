/** Questions for many agents at once. */

import { SECOND } from "@fleetstat/core/model";
import {
  type Application,
  ClusterFitSchema,
  ClusterWhatIfSchema,
  FIT_WITHIN_MS,
  type Fit,
  type Question,
  type Refresh,
  rankFits,
  rankWhatIfs,
  WHAT_IF_WITHIN_MS,
  type WhatIf,
  type WhatIfAnswer,
} from "@fleetstat/core/protocol";
import { giveWay } from "@fleetstat/runtime";
import type * as z from "zod";
import { type AskAgent, UNREADABLE } from "./questions.ts";

const REFRESH_WITHIN_MS = 10 * SECOND;

export async function askToCheckIn(ask: AskAgent, names: readonly string[]): Promise<Refresh> {
  const question = { question: "checkIn" } as const;
  const answers = await forEach(names, (name) => ask(name, question, REFRESH_WITHIN_MS));
  return { unanswered: names.filter((_, index) => answers[index]?.kind !== "answered") };
}

export async function askForFit(ask: AskAgent, names: readonly string[], details: Application): Promise<Fit> {
  const answers = await askEach(ask, names, { question: "fitApplication", details }, FIT_WITHIN_MS, ClusterFitSchema);
  return rankFits(answers, details);
}

export async function askWhatIf(ask: AskAgent, names: readonly string[], details: WhatIf): Promise<WhatIfAnswer> {
  const answers = await askEach(ask, names, { question: "whatIf", details }, WHAT_IF_WITHIN_MS, ClusterWhatIfSchema);
  return rankWhatIfs(answers, details);
}

/** By cluster: its answer, or why it has none. */
async function askEach<Result>(
  ask: AskAgent,
  names: readonly string[],
  question: Question,
  timeoutMs: number,
  schema: z.ZodType<Result>,
): Promise<Map<string, Result | string>> {
  const askOne = async (name: string): Promise<[string, Result | string]> => {
    const answer = await ask(name, question, timeoutMs);
    return [name, answer.kind === "unanswered" ? answer.why : (schema.safeParse(answer.result).data ?? UNREADABLE.why)];
  };
  return new Map(await forEach(names, askOne));
}

/** They all wait at once, but are started a few at a time. */
async function forEach<Result>(names: readonly string[], start: (name: string) => Promise<Result>): Promise<Result[]> {
  const results: Promise<Result>[] = [];
  for (const name of names) {
    results.push(start(name));
    await giveWay();
  }
  return Promise.all(results);
}
