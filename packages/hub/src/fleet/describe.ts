/** A member as the API shows it. */

import { countProblems } from "@fleetstat/core/model";
import type { Cluster, StatusSummary } from "@fleetstat/core/protocol";
import { describeConflict } from "../liveness/conflicts.ts";
import type { Member } from "./member.ts";

const WORST_SHOWN = 3;

export const timeText = (ms: number | null | undefined): string | undefined =>
  ms ? new Date(ms).toISOString() : undefined;

/** Problems and pools have lists of their own. */
const withoutLists = ({ problems: _problems, pools: _pools, ...rest }: StatusSummary): Cluster["status"] => rest;

/** What a member does not hold. */
interface Circumstances extends Pick<Cluster, "cost"> {
  lastSeen: number;
  lastConfirmed?: number;
  now: number;
  /** Whether the reader sees only some of the fleet. */
  isScoped: boolean;
}

export function describeMember(
  member: Member,
  { lastSeen, lastConfirmed, now, isScoped, cost }: Circumstances,
): Cluster {
  const { name, labels, version, health, stale, problems, silence, namespaceSilences, stored } = member;
  const outline = {
    name,
    labels,
    version,
    health,
    stale,
    silence,
    namespaceSilences,
    lastConfirmed: timeText(lastConfirmed),
    problemSummary: { ...countProblems(problems), worst: problems.items.slice(0, WORST_SHOWN) },
  };
  if (member.isPartial) return { ...outline, partial: true };
  return Object.assign(outline, {
    connected: stored.holder !== null,
    enrolled: new Date(stored.enrolledAt).toISOString(),
    revoked: timeText(stored.revokedAt),
    forgetAfterMs: stored.forgetAfterMs ?? undefined,
    conflict: describeConflict(stored, now, isScoped),
    lastSeen: new Date(lastSeen).toISOString(),
    lastReport: timeText(stored.reportedAt),
    revision: stored.revision,
    cost,
    status: stored.summary ? withoutLists(stored.summary) : undefined,
  });
}
