/** Refusals that an operator must hear of, kept on the cluster that they concern. */

import { type Cluster, HOUR, MINUTE, Refusal, type RefusalReason, SECOND } from "@fleetstat/core";
import { existing } from "./clusters.ts";
import type { StoredCluster, StoredConflict } from "./tables.ts";
import type { ClusterWriter } from "./writer.ts";

const NOTED_EVERY_MS = 5 * SECOND;

export class Clash extends Refusal {
  readonly cluster: string;
  /** The same event, as the cluster's operator should read it. */
  readonly account: string;

  constructor(reason: RefusalReason | "ReportRefused", message: string, cluster: string, account: string) {
    super(reason, message);
    this.cluster = cluster;
    this.account = account;
  }
}

/** A second agent tries every few seconds, so its silence soon means that it is gone. Others stop at the first refusal. */
function lastsMs({ reason }: StoredConflict): number {
  return reason === "AlreadyConnected" ? MINUTE : HOUR;
}

/** A second agent is shown only once it has persisted for `overlapMs`: in a rolling update there are two for a moment. */
export async function noteClash(
  writer: ClusterWriter,
  { reason, cluster: name, account }: Clash,
  overlapMs: number,
): Promise<void> {
  await writer.edit(name, {
    decide: (found) => {
      const cluster = existing(found, name);
      const now = Date.now();
      const before =
        cluster.conflict?.reason === reason && now - cluster.conflict.lastAt < lastsMs(cluster.conflict)
          ? cluster.conflict
          : undefined;
      const since = before?.since ?? now;
      const shown = reason !== "AlreadyConnected" || now - since >= overlapMs;
      if (before && before.shown === shown && now - before.lastAt < NOTED_EVERY_MS) return { cluster };
      return { cluster: { ...cluster, conflict: { reason, message: account, since, lastAt: now, shown } } };
    },
  });
}

export function currentConflict({ conflict }: StoredCluster, now: number): Cluster["conflict"] {
  if (!conflict?.shown || now - conflict.lastAt > lastsMs(conflict)) return undefined;
  return { reason: conflict.reason, message: conflict.message, since: new Date(conflict.since).toISOString() };
}
