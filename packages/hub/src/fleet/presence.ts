/** Which hubs are alive, and what becomes of the clusters that a dead one held. */

import { MINUTE } from "@fleetstat/core";
import { existing } from "../store/clusters.ts";
import type { Store } from "../store/store.ts";
import type { StoredCluster } from "../store/tables.ts";
import type { Roster } from "./roster.ts";

/** How long agents get to come back after an outage that was the hub's. */
export const RETURN_GRACE_MS = 2 * MINUTE;

export async function markAlive({ engine: { db }, holdings }: Store, problems: readonly string[]): Promise<void> {
  const row = { aliveAt: Date.now(), problems: JSON.stringify(problems) };
  await db
    .insertInto("hubs")
    .values({ id: holdings.holder, ...row })
    .onConflict((conflict) => conflict.column("id").doUpdateSet(row))
    .execute();
}

/** `timesFor` says when a holder was last alive and when its clusters turn Offline, or nothing if it is still alive. */
export async function releaseOrphans(
  { writer }: Store,
  roster: Roster,
  timesFor: (holder: string) => Pick<StoredCluster, "seenAt" | "offlineAt"> | undefined,
): Promise<void> {
  const release = async ({ name, holder, epoch }: StoredCluster): Promise<unknown> => {
    const times = holder === null ? undefined : timesFor(holder);
    if (!times) return;
    return writer.edit(name, {
      decide: (found) => {
        const cluster = existing(found, name);
        if (cluster.holder !== holder || cluster.epoch !== epoch) return { cluster };
        return {
          cluster: {
            ...cluster,
            holder: null,
            seenAt: Math.max(cluster.seenAt, times.seenAt),
            offlineAt: times.offlineAt,
          },
        };
      },
    });
  };
  await Promise.all(roster.select().map(({ stored }) => release(stored)));
}

/** After an outage of every hub, gives more time to the agents that were away but not yet Offline when it began. */
export async function excuseAwaited({ engine: { db } }: Store): Promise<void> {
  await db
    .updateTable("clusters")
    .set({ offlineAt: Date.now() + RETURN_GRACE_MS })
    .where("holder", "is", null)
    .where("revokedAt", "is", null)
    .where("health", "!=", "Offline")
    .execute();
}
