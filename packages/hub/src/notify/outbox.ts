/** Clusters' standings, in the order of the commits that made them. Any replica adds to it, and the leader empties it. */

import { inBatches } from "@fleetstat/core/model";
import { readClusters } from "../db/cluster-rows.ts";
import { takeNumbers } from "../db/counters.ts";
import type { Engine } from "../db/engine.ts";
import type { Database } from "../db/tables.ts";
import { judge } from "../liveness/verdict.ts";
import { type Standing, standingOf, standingOfDeleted } from "./standing.ts";

export async function addToOutbox(db: Database, standings: readonly Standing[]): Promise<void> {
  if (standings.length === 0) return;
  const first = await takeNumbers(db, "lastStanding", standings.length);
  const rows = standings.map((standing, index) => ({ number: first + index, standing: JSON.stringify(standing) }));
  for (const some of inBatches(rows)) await db.insertInto("outbox").values(some).execute();
}

/** The oldest. They are gone if the transaction commits. */
export async function takeFromOutbox(db: Database, most: number): Promise<Standing[]> {
  const rows = await db.selectFrom("outbox").selectAll().orderBy("number").limit(most).execute();
  const numbers = rows.map(({ number }) => number);
  if (rows.length > 0) await db.deleteFrom("outbox").where("number", "in", numbers).execute();
  return rows.map(({ standing }) => JSON.parse(standing));
}

/** Adds the standings that clusters have now, for receivers that are new or have changed. */
export function restate({ db, lock }: Engine, names: readonly string[], now: number): Promise<void> {
  return db.transaction().execute(async (transaction) => {
    const clusters = await readClusters(transaction, names, lock);
    const standings = names.map((name) => {
      const cluster = clusters.get(name);
      return cluster ? standingOf(cluster, judge(cluster, now), now) : standingOfDeleted(name, now);
    });
    await addToOutbox(transaction, standings);
  });
}
