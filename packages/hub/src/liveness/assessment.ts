/** A cluster's health and its problems. Nothing else in the hub decides either. Pure. */

import {
  type Conditions,
  type Health,
  own,
  type ProblemList,
  problemKey,
  reportedHealth,
  traitsOf,
  worstFirst,
} from "@fleetstat/core/model";
import type { StoredCluster } from "../db/tables.ts";
import { conflictEndsAt } from "./conflicts.ts";
import { type Freshness, freshnessOf, offlineAt, reportsCutOff } from "./freshness.ts";
import { agentProblems, reportedProblems } from "./problems.ts";
import { everySilence, type Silences, silencesAt } from "./silences.ts";

export interface Assessment extends Silences {
  health: Health;
  /** Whether the figures are the last known ones. */
  stale: boolean;
  problems: ProblemList;
  /** When time alone may change it. */
  until?: number;
}

export function assess(cluster: StoredCluster, now: number): Assessment {
  const { summary } = cluster;
  const freshness = freshnessOf(cluster, now);
  const stale = freshness.kind === "current" ? reportsCutOff(cluster) : freshness.kind !== "awaited";
  const reported = reportedProblems(cluster);
  const problems = [
    ...agentProblems(cluster, freshness, now),
    ...reported.items.map((problem) => ({
      ...problem,
      stale: stale && !traitsOf(problem).neverStale ? true : undefined,
    })),
  ];
  const dated = problems.map((problem) => ({
    ...problem,
    since: problem.since ?? own(cluster.ledger?.open, problemKey(problem))?.since,
  }));
  const silenceEnds = everySilence(cluster).map(({ until }) => Date.parse(until));
  const deadlines = [offlineAt(cluster), conflictEndsAt(cluster), ...silenceEnds].filter(
    (time) => time > now && Number.isFinite(time),
  );
  return {
    health: healthOf(freshness, summary?.conditions, reported),
    stale,
    problems: { items: worstFirst(dated), omitted: reported.omitted },
    ...silencesAt(cluster, now),
    until: deadlines.length > 0 ? Math.min(...deadlines) : undefined,
  };
}

function healthOf({ kind }: Freshness, conditions: Conditions | undefined, { items }: ProblemList): Health {
  if (kind === "silent" || kind === "unconfirmed") return "Offline";
  if (kind === "refused") return "Critical";
  if (!conditions) return "Pending";
  return items.some(({ severity }) => severity === "Critical") ? "Critical" : reportedHealth(conditions);
}
