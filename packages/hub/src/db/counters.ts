import { HOUR } from "@fleetstat/core/model";
import type { Database, Tables } from "./tables.ts";

/** Pruning runs hourly, so this lets it catch up after an outage, and keeps a clock that jumps from emptying the database. */
const MOST_PRUNED_AT_ONCE_MS = 2 * HOUR;

/**
 * Resolves to the first of `count` new numbers. The row stays locked until the transaction ends, so numbers are in the
 * order of the commits, whichever replica makes them.
 */
export async function takeNumbers(db: Database, name: Tables["counters"]["name"], count: number): Promise<number> {
  const { value } = await db
    .insertInto("counters")
    .values({ name, value: count })
    .onConflict((conflict) =>
      conflict.column("name").doUpdateSet((row) => ({ value: row("counters.value", "+", count) })),
    )
    .returning("value")
    .executeTakeFirstOrThrow();
  return value - count + 1;
}

/** The time by which to judge what has expired. It follows the clock, but only a step at a time. */
export async function advancePruningTime(db: Database, now: number): Promise<number> {
  const last = await db.selectFrom("counters").select("value").where("name", "=", "prunedUpTo").executeTakeFirst();
  if (last && now <= last.value) return now;
  const value = last ? Math.min(now, last.value + MOST_PRUNED_AT_ONCE_MS) : now;
  await db
    .insertInto("counters")
    .values({ name: "prunedUpTo", value })
    .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
    .execute();
  return value;
}
