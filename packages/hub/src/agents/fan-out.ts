/** Questions for many agents at once. */

import { SECOND } from "@fleetstat/core/model";
import {
  type Application,
  type ClusterFit,
  ClusterFitSchema,
  type Fit,
  type Refresh,
  rankFits,
} from "@fleetstat/core/protocol";
import { type AskAgent, UNREADABLE } from "./questions.ts";

const REFRESH_WITHIN_MS = 10 * SECOND;
const FIT_WITHIN_MS = 5 * SECOND;

export async function askToCheckIn(ask: AskAgent, names: readonly string[]): Promise<Refresh> {
  const answers = await Promise.all(names.map((name) => ask(name, { question: "checkIn" }, REFRESH_WITHIN_MS)));
  return { unanswered: names.filter((_, index) => answers[index]?.kind !== "answered") };
}

export async function askForFit(ask: AskAgent, names: readonly string[], application: Application): Promise<Fit> {
  const question = { question: "fitApplication", details: application } as const;
  const askOne = async (name: string): Promise<[string, ClusterFit | string]> => {
    const answer = await ask(name, question, FIT_WITHIN_MS);
    if (answer.kind === "unanswered") return [name, answer.why];
    return [name, ClusterFitSchema.safeParse(answer.result).data ?? UNREADABLE.why];
  };
  return rankFits(new Map(await Promise.all(names.map(askOne))), application);
}
