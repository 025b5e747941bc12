import { MINUTE } from "@fleetstat/core";
import { noSuchCluster } from "../store/clusters.ts";
import type { Store } from "../store/store.ts";
import type { Roster } from "./roster.ts";

/** How long agents get to come back after an outage that was the hub's. */
export const RETURN_GRACE_MS = 2 * MINUTE;

/** Notes that this hub is alive, so that the next one knows when the outage began. */
export async function markAlive({ engine: { db }, holdings }: Store): Promise<void> {
  const aliveAt = Date.now();
  await db
    .insertInto("hubs")
    .values({ id: holdings.holder, aliveAt })
    .onConflict((conflict) => conflict.column("id").doUpdateSet({ aliveAt }))
    .execute();
}

/** Takes over from the hub that ran before. A cluster that was not Offline when that one ended is not blamed for the gap. */
export async function succeedEarlierHub(store: Store, roster: Roster): Promise<void> {
  const { db } = store.engine;
  const earlier = await db.selectFrom("hubs").select("aliveAt").orderBy("aliveAt", "desc").executeTakeFirst();
  const endedAt = earlier?.aliveAt ?? 0;
  const offlineAt = Date.now() + RETURN_GRACE_MS;
  const excused = roster.select().filter(({ stored }) => stored.holder !== null);
  await Promise.all(
    excused.map(({ name }) =>
      store.writer.edit(name, {
        decide: (cluster) => {
          if (!cluster) throw noSuchCluster(name);
          return { cluster: { ...cluster, holder: null, seenAt: Math.max(cluster.seenAt, endedAt), offlineAt } };
        },
      }),
    ),
  );
  await db.deleteFrom("hubs").execute();
  await markAlive(store);
}
