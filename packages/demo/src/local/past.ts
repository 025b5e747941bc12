import { DAY, HOUR, MINUTE } from "@fleetstat/core/model";
import type { ClusterStatus } from "@fleetstat/core/protocol";
import { openBackend, Recorder } from "@fleetstat/hub";

/**
 * Writes the history that a hub would have recorded of some clusters over the last days, into a data directory that no
 * hub is using. `statusesAt` leaves out a cluster that was stale at the time.
 */
export async function recordPast(
  dataDir: string,
  days: number,
  statusesAt: (daysAgo: number) => Record<string, ClusterStatus>,
): Promise<void> {
  const backend = await openBackend({ dataDir });
  const now = Date.now();
  await backend.engine.exclusively(async (db) => {
    const recorder = new Recorder(db);
    for (let agoMs = days * DAY; agoMs > 0; agoMs -= agoMs > 26 * HOUR ? 2 * HOUR : 15 * MINUTE) {
      const subjects = Object.entries(statusesAt(agoMs / DAY)).map(([name, { resources, volumes }]) => ({
        name,
        identity: name,
        resources,
        readVolumes: () => [volumes],
      }));
      await recorder.record(subjects, now - agoMs);
    }
  });
  await backend.close();
}
