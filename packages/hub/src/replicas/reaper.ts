import type { LocalHub } from "../coordination.ts";
import { RETURN_GRACE_MS, releaseOrphans } from "../fleet/presence.ts";

/** A replica whose heartbeat has not moved in this many of the leader's is dead. No two clocks are compared. */
export const MISSED_BEATS = 5;

/** The leader's watch over the other replicas. */
export class Reaper {
  readonly #hub: LocalHub;
  /** Since when this replica has been able to take agents. */
  readonly #servingSince: number;
  #hubs = new Map<string, { aliveAt: number; missed: number }>();

  constructor(hub: LocalHub, servingSince: number) {
    this.#hub = hub;
    this.#servingSince = servingSince;
  }

  async beat(): Promise<void> {
    const { store, roster, offlineAfterMs, log } = this.#hub;
    const { db } = store.engine;
    const rows = new Map(
      (await db.selectFrom("hubs").select(["id", "aliveAt"]).execute()).map(({ id, aliveAt }) => [id, aliveAt]),
    );
    // A replica that was taken for dead, woke, took an agent and then died has clusters and no row.
    for (const { stored } of roster.select()) if (stored.holder && !rows.has(stored.holder)) rows.set(stored.holder, 0);
    const earlier = this.#hubs;
    this.#hubs = new Map(
      [...rows].map(([id, aliveAt]) => [
        id,
        { aliveAt, missed: earlier.get(id)?.aliveAt === aliveAt ? (earlier.get(id)?.missed ?? 0) + 1 : 0 },
      ]),
    );
    const dead = new Map(
      [...this.#hubs].filter(([id, { missed }]) => missed >= MISSED_BEATS && id !== store.holdings.holder),
    );
    if (dead.size === 0) return;

    await releaseOrphans(store, roster, (holder) => {
      const seenAt = dead.get(holder)?.aliveAt;
      if (seenAt === undefined) return undefined;
      // Its agents had somewhere else to go only if this replica was serving when it died.
      const offlineAt =
        seenAt < this.#servingSince
          ? Date.now() + RETURN_GRACE_MS
          : Math.max(seenAt + offlineAfterMs, Date.now() + offlineAfterMs / 6);
      return { seenAt, offlineAt };
    });
    await db
      .deleteFrom("hubs")
      .where("id", "in", [...dead.keys()])
      .execute();
    log.info({ replicas: [...dead.keys()] }, "released the clusters of replicas that are gone");
  }
}
