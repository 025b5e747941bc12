/** Which clusters' workloads a list cannot speak for. */

import { type StatusSummary, type WorkloadGap, WorkloadGapSchema } from "@fleetstat/core/protocol";
import type { Member } from "./member.ts";

const MOST_NAMED = 3;

/** Absent when there are none. */
export function workloadGapsOf(members: readonly Member[], { image }: { image?: string }): WorkloadGap[] | undefined {
  const tests: Record<WorkloadGap["reason"], (summary: Partial<StatusSummary>) => unknown> = {
    NotReported: ({ workloadSummary }) => !workloadSummary,
    Unread: ({ workloadSummary }) => workloadSummary?.unread,
    Omitted: ({ omitted }) => omitted?.workloads,
    NoImages: ({ workloadSummary }) => image && workloadSummary && !workloadSummary.images,
  };
  const gaps = WorkloadGapSchema.shape.reason.options.flatMap((reason) => {
    const names = members.filter(({ stored }) => tests[reason](stored.summary ?? {})).map(({ name }) => name);
    return names.length > 0 ? { reason, clusters: names.length, names: names.slice(0, MOST_NAMED) } : [];
  });
  return gaps.length > 0 ? gaps : undefined;
}
