/** What receivers need to know of a cluster at one moment. Pure. */

import { createHash } from "node:crypto";
import { clipped } from "@fleetstat/core/format";
import { type Labels, own, type Problem, problemKey } from "@fleetstat/core/model";
import { effectiveLabels, type StoredCluster } from "../db/tables.ts";
import type { Verdict } from "../liveness/verdict.ts";

const MAX_TEXT_LENGTH = 1000;

export type PlainProblem = Pick<Problem, "severity" | "kind" | "subject" | "message" | "since">;

export interface Standing {
  cluster: string;
  at: number;
  labels: Labels;
  /** 0 when it is not silenced. */
  silentUntil: number;
  /** Those that are known to be there. */
  problems: PlainProblem[];
  /** The keys of those that are not known to be there, nor to have ended: stale, flapping, or off a full list. */
  doubtful: string[];
}

export function standingOf(cluster: StoredCluster, verdict: Verdict, at: number): Standing {
  const { name, labels, ledger, forgetAfterMs } = cluster;
  const doubtful = new Set(Object.keys(ledger?.open ?? {}));
  const problems: PlainProblem[] = [];
  for (const { severity, kind, subject, message, since, stale } of verdict.problems.items) {
    const key = problemKey({ kind, subject });
    const isHeldBack = own(ledger?.unsteady, key) && !doubtful.has(key);
    const isExpected = kind === "AgentOffline" && forgetAfterMs !== null;
    if (stale) doubtful.add(key);
    if (stale || isHeldBack || isExpected) continue;
    doubtful.delete(key);
    const began = since ?? own(ledger?.open, key)?.since;
    problems.push({ severity, kind, subject, message: clipped(message, MAX_TEXT_LENGTH), since: began });
  }
  const silentUntil = verdict.silence ? Date.parse(verdict.silence.until) : 0;
  return { cluster: name, at, labels: effectiveLabels(labels), silentUntil, problems, doubtful: [...doubtful] };
}

export function standingOfDeleted(cluster: string, at: number): Standing {
  return { cluster, at, labels: {}, silentUntil: 0, problems: [], doubtful: [] };
}

/** Differs when receivers may have to hear something. Absent for a cluster with no problems. */
export function digestOf({ at: _at, ...standing }: Standing): string | undefined {
  if (standing.problems.length + standing.doubtful.length === 0) return undefined;
  return createHash("sha256").update(JSON.stringify(standing)).digest("base64url").slice(0, 16);
}
