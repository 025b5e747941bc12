/** Clusters' snapshots, in the order of the commits that made them. Any replica adds to it, and the leader empties it. */

import { inBatches } from "@fleetstat/core/model";
import { readClusters } from "../db/cluster-rows.ts";
import { takeNumbers } from "../db/counters.ts";
import type { Engine } from "../db/engine.ts";
import type { Database } from "../db/tables.ts";
import { assess } from "../liveness/assessment.ts";
import { readNamespaceLabels } from "./namespace-labels.ts";
import { type AlertSnapshot, snapshotOf, snapshotOfDeleted } from "./snapshot.ts";

export async function addToOutbox(db: Database, snapshots: readonly AlertSnapshot[]): Promise<void> {
  if (snapshots.length === 0) return;
  const first = await takeNumbers(db, "lastStanding", snapshots.length);
  const rows = snapshots.map((snapshot, index) => ({ number: first + index, standing: JSON.stringify(snapshot) }));
  for (const some of inBatches(rows)) await db.insertInto("outbox").values(some).execute();
}

/** The oldest. They are gone if the transaction commits. */
export async function takeFromOutbox(db: Database, most: number): Promise<AlertSnapshot[]> {
  const rows = await db.selectFrom("outbox").selectAll().orderBy("number").limit(most).execute();
  const numbers = rows.map(({ number }) => number);
  if (rows.length > 0) await db.deleteFrom("outbox").where("number", "in", numbers).execute();
  return rows.map((row) => JSON.parse(row.standing));
}

/** Changes each snapshot in its place. */
export async function rewriteOutbox(db: Database, change: (snapshot: AlertSnapshot) => AlertSnapshot): Promise<void> {
  for (const { number } of await db.selectFrom("outbox").select("number").execute()) {
    const row = await db.selectFrom("outbox").selectAll().where("number", "=", number).executeTakeFirstOrThrow();
    const standing = JSON.stringify(change(JSON.parse(row.standing)));
    await db.updateTable("outbox").set({ standing }).where("number", "=", number).execute();
  }
}

/** Adds the snapshots that clusters have now, for receivers that are new or have changed. */
export function restate({ db, lock }: Engine, names: readonly string[], now: number): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    const clusters = await readClusters(transaction, names, lock);
    const labelsOf = await readNamespaceLabels(transaction, [...clusters.values()]);
    const snapshots = names.map((name) => {
      const cluster = clusters.get(name);
      return cluster ? snapshotOf(cluster, assess(cluster, now), now, labelsOf) : snapshotOfDeleted(name, now);
    });
    await addToOutbox(transaction, snapshots);
  });
}
