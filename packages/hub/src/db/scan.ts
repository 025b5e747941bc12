/** Reads the entries of one kind across clusters. It goes a slice at a time, so a long scan holds nothing else up. */

import { compareText, inBatches } from "@fleetstat/core/model";
import type { Collection } from "@fleetstat/core/protocol";
import { sql } from "kysely";
import { type EntryBody, entriesIn, entriesNamed, idsIn, rangeUnder, splitEntryId } from "./entries.ts";
import { ROWS_AT_ONCE } from "./slices.ts";
import type { Database, EntryRow } from "./tables.ts";

const SLICE = 500;
const STRETCH = 20_000;
const RANGES_AT_ONCE = 50;
/**
 * Up to this many clusters, with up to this many entries, are read by their ranges, at a cost that does not grow with the
 * fleet. A watch depends on that. For more, the index is walked.
 */
const FEW = { clusters: 500, entries: 5000 };

export type Position = Pick<EntryRow, "rank" | "id">;

export interface Scan {
  kind: Collection;
  clusters: readonly string[];
  /** Whether the reader may see an entry of this name. */
  covers(cluster: string, name: string): boolean;
  /** Only entries whose names pass are read. */
  isNamed?(name: string): boolean;
  /** Leaves out entries that give less concern than this rank. */
  maxRank?: number;
}

export interface ScannedSlice {
  /** Only those of the scan's clusters and names. */
  rows: (EntryBody & Position)[];
  /** How many the hub looked at, which for a scan of many clusters includes those of others. */
  scanned: number;
  /** The last of those that it covers, whatever its name. */
  last?: Position;
}

const compare = (a: Position, b: Position): number => a.rank - b.rank || compareText(a.id, b.id);

export function isCovered({ covers }: Scan, id: string): boolean {
  const { cluster, name } = splitEntryId(id);
  return covers(cluster, name);
}

/** Worst first. An entry whose rank changes meanwhile can be missed, or come twice. */
export async function* scanByRank(db: Database, scan: Scan, after?: Position): AsyncGenerator<ScannedSlice> {
  const few = await positionsIfFew(db, scan);
  const slices = few
    ? inBatches(few.filter((position) => !after || compare(position, after) > 0).sort(compare), SLICE)
    : walkIndex(db, scan, after);
  for await (const positions of slices) {
    const covered = positions.filter(({ id }) => isCovered(scan, id));
    const named = covered.filter(({ id }) => scan.isNamed?.(splitEntryId(id).name) ?? true);
    const bodies = new Map<string, string>();
    for await (const rows of entriesNamed(
      db,
      named.map(({ id }) => id),
    ))
      for (const { id, body } of rows) bodies.set(id, body);
    const rows = named.flatMap(({ rank, id }) => {
      const body = bodies.get(id);
      return body === undefined ? [] : { rank, id, body };
    });
    yield { rows, scanned: positions.length, last: covered.at(-1) };
  }
}

async function positionsIfFew(
  db: Database,
  { kind, clusters, maxRank = 2 ** 30 }: Scan,
): Promise<Position[] | undefined> {
  if (clusters.length > FEW.clusters) return undefined;
  const positions: Position[] = [];
  for (const some of inBatches(clusters, RANGES_AT_ONCE)) {
    const query = db.selectFrom("entries").where(idsIn(some.map((name) => rangeUnder(name, kind))));
    // Ids alone are read from an index, which takes next to no time.
    const beyond = query
      .select("id")
      .limit(1)
      .offset(FEW.entries - positions.length);
    if (await beyond.executeTakeFirst()) return undefined;
    positions.push(...(await query.select(["rank", "id"]).execute()));
  }
  return positions.filter(({ rank }) => rank <= maxRank);
}

/** The index has both columns, so passing over another cluster's entry costs little, and least when the database does it. */
async function* walkIndex(
  db: Database,
  { kind, clusters, maxRank }: Scan,
  after?: Position,
): AsyncGenerator<Position[]> {
  const all = db.selectFrom("entries").select(["rank", "id"]).where("kind", "=", kind).orderBy("rank").orderBy("id");
  const ranges = clusters.length <= RANGES_AT_ONCE ? clusters.map((name) => rangeUnder(name, kind)) : undefined;
  let position = after;
  do {
    const onwards = position ? all.where(sql<boolean>`(rank, id) > (${position.rank}, ${position.id})`) : all;
    const rest = maxRank === undefined ? onwards : onwards.where("rank", "<=", maxRank);
    // However few of its rows are wanted, one statement passes over no more than a stretch.
    const end: Position | undefined = ranges && (await rest.limit(1).offset(STRETCH).executeTakeFirst());
    // Given two upper bounds, SQLite would stop only at the later one.
    const stretch = end ? onwards.where(sql<boolean>`(rank, id) <= (${end.rank}, ${end.id})`) : rest;
    const positions: Position[] = await (ranges ? stretch.where(idsIn(ranges)) : stretch).limit(SLICE).execute();
    yield positions;
    position = positions[SLICE - 1] ?? end;
  } while (position);
}

/** By cluster and name, so each entry comes once however it changes meanwhile. The scan's clusters are sorted. */
export async function* scanById(db: Database, scan: Scan, after?: Position): AsyncGenerator<ScannedSlice> {
  const { kind, clusters, maxRank = 2 ** 30 } = scan;
  let last = after?.id ?? "";
  const rest = clusters.map((name) => rangeUnder(name, kind)).filter(({ until }) => until > last);
  for (const ranges of inBatches(rest, RANGES_AT_ONCE)) {
    for (let isDone = false; !isDone; ) {
      const ahead = ranges
        .filter(({ until }) => until > last)
        .map((range) => (range.from > last ? range : { ...range, from: last }));
      const ids = db.selectFrom("entries").select("id").where(idsIn(ahead)).orderBy("id").limit(SLICE);
      const found = await db
        .selectFrom("entries")
        .select(["rank", "id", "body"])
        .where("id", "in", ids)
        .orderBy("id")
        .execute();
      const covered = found.filter(({ id }) => isCovered(scan, id));
      const rows = covered.filter(({ id, rank }) => rank <= maxRank && (scan.isNamed?.(splitEntryId(id).name) ?? true));
      yield { rows, scanned: found.length, last: covered.at(-1) };
      last = found.at(-1)?.id ?? last;
      isDone = found.length < SLICE;
    }
  }
}

/** In no order, and each entry once however it changes meanwhile, as a sum needs. */
export async function* scanAll(
  db: Database,
  { kind, clusters }: Pick<Scan, "kind" | "clusters">,
): AsyncGenerator<EntryBody[]> {
  for (const some of inBatches(clusters, 20)) {
    const ranges = some.map((name) => rangeUnder(name, kind));
    const rows = await db
      .selectFrom("entries")
      .select(["id", "body"])
      .where(idsIn(ranges))
      .limit(ROWS_AT_ONCE)
      .execute();
    if (rows.length < ROWS_AT_ONCE) yield rows;
    else for (const range of ranges) yield* entriesIn(db, range);
  }
}
