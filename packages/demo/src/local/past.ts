import { DAY, dayOf, HOUR, inBatches, type Labels, MINUTE } from "@fleetstat/core/model";
import type { ClusterStatus } from "@fleetstat/core/protocol";
import { openBackend, Recorder, recordUsage, slotOf, slotsOfDays } from "@fleetstat/hub";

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
      const subjects = Object.entries(statusesAt(agoMs / DAY)).map(([name, { resources, gpus, volumes }]) => ({
        name,
        identity: name,
        resources,
        gpus,
        readVolumes: () => [volumes],
      }));
      await recorder.record(subjects, now - agoMs);
    }
  });
  await backend.close();
}

/** The same for usage, for which a cluster is taken to have stayed as it was all day. `labels` are by cluster. */
export async function recordPastUsage(
  dataDir: string,
  days: number,
  statusesAt: (daysAgo: number) => Record<string, ClusterStatus>,
  labels: Record<string, Labels> = {},
): Promise<void> {
  const backend = await openBackend({ dataDir });
  const now = Date.now();
  for (let daysAgo = days; daysAgo >= 0; daysAgo--) {
    const subjects = Object.entries(statusesAt(daysAgo)).map(([name, summary]) => ({
      name,
      clusterId: summary.cluster.id ?? name,
      enrolledAt: now,
      labels: { agent: {}, token: {}, operator: labels[name] ?? {} },
      summary,
      namespaces: Object.entries(summary.namespaces),
    }));
    const { from, until } = slotsOfDays(dayOf(now) - daysAgo);
    const slots = { from, until: Math.min(until, slotOf(now)) };
    for (const some of slots.until > from ? inBatches(subjects, 100) : [])
      await backend.engine.exclusively((db) => recordUsage(db, some, slots));
  }
  await backend.close();
}
