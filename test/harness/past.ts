import { type ClusterStatus, HOUR, MINUTE } from "@fleetstat/core";
import type { Member } from "../../packages/hub/src/fleet/roster.ts";
import { Recorder } from "../../packages/hub/src/history/recorder.ts";
import { openStorage } from "../../packages/hub/src/storage.ts";
import { entryId, writeEntries } from "../../packages/hub/src/store/entries.ts";

/**
 * Writes the history that a hub would have recorded of some clusters over the last days, into a data directory that no
 * hub is using. `statusesAt` leaves out a cluster that was stale at the time.
 */
export async function recordPast(
  dataDir: string,
  days: number,
  statusesAt: (daysAgo: number) => Record<string, ClusterStatus>,
): Promise<void> {
  const { store } = await openStorage({ dataDir });
  const now = Date.now();
  await store.engine.exclusively(async (db) => {
    const recorder = new Recorder(db);
    const written = new Set<string>();
    for (let agoMs = days * 24 * HOUR; agoMs > 0; agoMs -= agoMs > 26 * HOUR ? 2 * HOUR : 15 * MINUTE) {
      const statuses = Object.entries(statusesAt(agoMs / (24 * HOUR)));
      const put = statuses.flatMap(([cluster, { volumes }]) =>
        Object.entries(volumes).map(([name, volume]) => ({
          id: entryId(cluster, "volumes", name),
          kind: "volumes" as const,
          rank: 0,
          body: JSON.stringify(volume),
        })),
      );
      for (const { id } of put) written.add(id);
      await writeEntries(db, [{ put, remove: [] }]);
      await recorder.record(
        statuses.map(([name, summary]) => ({ name, summary, stale: false, stored: {} }) as unknown as Member),
        now - agoMs,
      );
    }
    await writeEntries(db, [{ put: [], remove: [...written] }]);
  });
  await store.close();
}
