/** The tables of usage. A slot is added once, whichever hub adds it and however often it tries. */

import { dayOf, inBatches } from "@fleetstat/core/model";
import type { NamespaceStatus, StatusSummary } from "@fleetstat/core/protocol";
import { giveWay } from "@fleetstat/runtime";
import { takeNumbers } from "../db/counters.ts";
import { type Database, fromExcluded, type StoredCluster, type UsageClusterRow } from "../db/tables.ts";
import { dayOfSlot, firstDayOf, monthOf, SLOTS_PER_DAY, type Slots, slotOf } from "./calendar.ts";
import { addSample, type Day, decodeDay, emptyDay, encodeDay, markSlots } from "./day.ts";
import { KeyBook, type Keys, parseKeys } from "./keys.ts";
import { sampleOf } from "./sample.ts";

/** Whole ones, beside the one that has begun. */
const MONTHS_KEPT = 13;
const DAYS_AT_ONCE = 100;
const CLUSTERS_PRUNED_AT_ONCE = 50;

/** A cluster whose figures are current. */
export interface UsageSubject extends Pick<StoredCluster, "name" | "clusterId" | "enrolledAt" | "labels"> {
  summary: StatusSummary;
  namespaces: [name: string, NamespaceStatus][];
}

/** Takes some clusters to have been as they are in some slots of one day. Run it in an exclusive transaction. */
export async function recordUsage(db: Database, subjects: readonly UsageSubject[], slots: Slots): Promise<void> {
  if (subjects.length === 0) return;
  const day = dayOfSlot(slots.from);
  const month = monthOf(day);
  const clusters = await saveClusters(db, subjects, slots);
  const numbers = clusters.map(({ number }) => number);
  const days = await db
    .selectFrom("usage_days")
    .selectAll()
    .where("cluster", "in", numbers)
    .where("day", "=", day)
    .execute();
  const keys = await db
    .selectFrom("usage_keys")
    .selectAll()
    .where("cluster", "in", numbers)
    .where("month", "=", month)
    .execute();
  const added = [];
  for (const { number: cluster, subject } of clusters) {
    const stored = days.find((row) => row.cluster === cluster);
    const sum = stored ? decodeDay(stored.figures) : emptyDay();
    const newSlots = markSlots(sum, slots.from - day * SLOTS_PER_DAY, slots.until - day * SLOTS_PER_DAY);
    if (newSlots === 0) continue;
    const storedKeys = keys.find((row) => row.cluster === cluster)?.keys;
    const book = new KeyBook(storedKeys);
    addSample(sum, sampleOf(subject.summary, subject.namespaces, book), newSlots);
    added.push({ cluster, day, figures: encodeDay(sum) });
    if (book.isChanged || !storedKeys) {
      await db
        .insertInto("usage_keys")
        .values({ cluster, month, keys: book.toString() })
        .onConflict((conflict) => conflict.columns(["cluster", "month"]).doUpdateSet(fromExcluded(["keys"])))
        .execute();
    }
    await giveWay();
  }
  if (added.length === 0) return;
  await db
    .insertInto("usage_days")
    .values(added)
    .onConflict((conflict) => conflict.columns(["cluster", "day"]).doUpdateSet(fromExcluded(["figures"])))
    .execute();
}

/** A cluster that takes another's name has a number of its own, and so none of its past. */
async function saveClusters(
  db: Database,
  subjects: readonly UsageSubject[],
  { from, until }: Slots,
): Promise<{ number: number; subject: UsageSubject }[]> {
  const names = subjects.map(({ name }) => name);
  const known = await db.selectFrom("usage_clusters").selectAll().where("name", "in", names).execute();
  const saved: { row: UsageClusterRow; subject: UsageSubject }[] = [];
  for (const subject of subjects) {
    const { name, clusterId, labels, enrolledAt } = subject;
    const before = known.find((row) => row.name === name && row.clusterId === clusterId);
    const row = {
      number: before?.number ?? (await takeNumbers(db, "lastUsageCluster", 1)),
      name,
      clusterId,
      labels: JSON.stringify(labels),
      firstSlot: Math.min(before?.firstSlot ?? slotOf(enrolledAt), from),
      lastSlot: Math.max(before?.lastSlot ?? 0, until - 1),
    };
    saved.push({ row, subject });
  }
  await db
    .insertInto("usage_clusters")
    .values(saved.map(({ row }) => row))
    .onConflict((conflict) => conflict.column("number").doUpdateSet(fromExcluded(["labels", "firstSlot", "lastSlot"])))
    .execute();
  return saved.map(({ row, subject }) => ({ number: row.number, subject }));
}

/** A slice at a time. */
export async function* recordedClusters(db: Database): AsyncGenerator<UsageClusterRow[]> {
  const query = db.selectFrom("usage_clusters").selectAll().orderBy("number").limit(1000);
  for (let after: number | undefined = 0; after !== undefined; ) {
    const rows: UsageClusterRow[] = await query.where("number", ">", after).execute();
    yield rows;
    after = rows[999]?.number;
  }
}

/** A cluster's recorded days from `first` to `last`, each with its month's keys. */
export async function* readDays(
  db: Database,
  cluster: number,
  first: number,
  last: number,
): AsyncGenerator<{ day: number; figures: Day; keys: Keys }> {
  const days = db.selectFrom("usage_days").selectAll().where("cluster", "=", cluster).where("day", "<=", last);
  for (let from: number | undefined = first; from !== undefined; ) {
    const rows: { day: number; figures: Uint8Array }[] = await days
      .where("day", ">=", from)
      .orderBy("day")
      .limit(DAYS_AT_ONCE)
      .execute();
    if (rows.length === 0) return;
    // Keys are only added to, so those that are read after the days have all that the days name.
    const months = [...new Set(rows.map(({ day }) => monthOf(day)))];
    const stored = await db
      .selectFrom("usage_keys")
      .selectAll()
      .where("cluster", "=", cluster)
      .where("month", "in", months)
      .execute();
    const keys = new Map(stored.map((row) => [row.month, parseKeys(row.keys)]));
    for (const { day, figures } of rows) {
      const ofMonth = keys.get(monthOf(day));
      if (ofMonth) yield { day, figures: decodeDay(figures), keys: ofMonth };
      await giveWay();
    }
    const end = rows[DAYS_AT_ONCE - 1];
    from = end && end.day + 1;
  }
}

export async function pruneUsage(db: Database, now: number): Promise<void> {
  const month = monthOf(dayOf(now)) - MONTHS_KEPT;
  const day = firstDayOf(month);
  const old = await db.selectFrom("usage_keys").select("cluster").distinct().where("month", "<", month).execute();
  for (const some of inBatches(old, CLUSTERS_PRUNED_AT_ONCE)) {
    const numbers = some.map(({ cluster }) => cluster);
    await db.deleteFrom("usage_days").where("cluster", "in", numbers).where("day", "<", day).execute();
    await db.deleteFrom("usage_keys").where("cluster", "in", numbers).where("month", "<", month).execute();
    await giveWay();
  }
  await db
    .deleteFrom("usage_clusters")
    .where("lastSlot", "<", day * SLOTS_PER_DAY)
    .execute();
}
