/** Turns decisions about clusters into rows, events and the outbox, inside the writer's transaction. */

import { canonicalJson } from "@fleetstat/core/model";
import { deleteCluster, saveClusters } from "../db/cluster-rows.ts";
import { deleteEntries, type EntryChanges, writeEntries } from "../db/entries.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import type { NewEvent } from "../events/event.ts";
import { deleteEvents, type Happened, recordEvents } from "../events/log.ts";
import { type Readiness, tell } from "../events/transitions.ts";
import { deleteHistory } from "../history/deletion.ts";
import { assess } from "../liveness/assessment.ts";
import { readNamespaceLabels } from "../notify/namespace-labels.ts";
import { addToOutbox } from "../notify/outbox.ts";
import { type AlertSnapshot, digestOf, snapshotOf, snapshotOfDeleted, watchAfter } from "../notify/snapshot.ts";

export interface Decision {
  cluster: StoredCluster;
  entries?: EntryChanges;
  readiness?: Readiness;
  /** Those that cannot be told from the cluster's states before and after. */
  events?: NewEvent[];
  /** Who asked for it, if an operator did. */
  by?: string;
}

/** Resolves to the clusters that changed, as they are now stored. */
export async function commit(
  db: Database,
  decisions: readonly Decision[],
  before: ReadonlyMap<string, StoredCluster>,
  now: number,
): Promise<StoredCluster[]> {
  await writeEntries(
    db,
    decisions.flatMap(({ entries }) => entries ?? []),
  );
  const labelsOf = await readNamespaceLabels(
    db,
    decisions.map(({ cluster }) => cluster),
  );
  const changed: StoredCluster[] = [];
  const happened: Happened[] = [];
  const snapshots: AlertSnapshot[] = [];
  for (const { cluster: after, readiness, by, events: given = [] } of decisions) {
    const { name } = after;
    // A cluster that has taken another's name has no past.
    const found = before.get(name)?.clusterId === after.clusterId ? before.get(name) : undefined;
    const assessment = assess(after, now);
    const { events, emitted: told } = tell({ before: found, after, assessment, readiness, by }, now);
    const snapshot = snapshotOf({ ...after, ledger: told }, assessment, now, labelsOf, found);
    const emitted = { ...told, standing: digestOf(snapshot), watch: watchAfter(found, after, now) };
    if (emitted.standing !== found?.ledger?.standing) snapshots.push(snapshot);
    if (after === found && assessment.health === found.health && canonicalJson(emitted) === canonicalJson(found.ledger))
      continue;
    changed.push({ ...after, health: assessment.health, ledger: emitted });
    for (const event of [...given, ...events]) happened.push({ cluster: name, ...event });
  }
  await saveClusters(db, changed, before);
  await recordEvents(db, happened, now);
  await addToOutbox(db, snapshots);
  return changed;
}

export async function commitDeletion(db: Database, name: string, now: number): Promise<void> {
  for (const remove of [deleteCluster, deleteEntries, deleteEvents]) await remove(db, name);
  await deleteHistory(db, name, now);
  await addToOutbox(db, [snapshotOfDeleted(name, now)]);
}
