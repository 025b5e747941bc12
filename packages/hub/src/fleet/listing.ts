/** Lists that reach into every cluster's entries. */

import type { EntryList, PlacedQuery } from "@fleetstat/core/lists";
import type { Cluster, Collection, Entry, Page, Placed } from "@fleetstat/core/protocol";
import * as z from "zod";
import { rankFor } from "../clusters/rank.ts";
import { type EntryBody, entryId, splitEntryId } from "../db/entries.ts";
import { isCovered, type Position, type Scan, scanAll, scanById, scanByRank } from "../db/scan.ts";
import type { Database } from "../db/tables.ts";
import { badContinue, browse, hasWords, isNumbered, ordersOf, Window } from "./window.ts";

/** A page ends after this many rows were looked at, however few of them matched. */
const MAX_ROWS_PER_PAGE = 20_000;

/** The clusters that a list covers. */
export interface Places {
  clusters: readonly string[];
  covers(cluster: string, namespace?: string): boolean;
  /** Of a cluster that it covers. */
  freshnessOf(cluster: string): Pick<Cluster, "stale" | "lastConfirmed">;
}

export interface EntrySource<Kind extends Collection> {
  list: EntryList<Kind>;
  /** The parameters that the list keeps its rows by. */
  filters: unknown;
  places: Places;
  /** Adds what the rows do not hold, before they are filtered and sorted. It keeps their order. */
  complete?(entries: Placed<Kind>[]): Promise<Placed<Kind>[]>;
}

function scanOf<Kind extends Collection>({ list, filters, places }: EntrySource<Kind>): Scan {
  const minConcern = list.minConcern?.(filters);
  const maxRank = minConcern === undefined ? undefined : rankFor(minConcern);
  const covers = (cluster: string, name: string): boolean => places.covers(cluster, list.namespaceOf?.(name));
  return { kind: list.collection, clusters: places.clusters, covers, maxRank };
}

/** Those of some rows that the list keeps. */
async function entriesOf<Kind extends Collection>(
  { list, filters, places, complete }: EntrySource<Kind>,
  rows: readonly EntryBody[],
): Promise<Placed<Kind>[]> {
  const read = (row: EntryBody): Placed<Kind> => {
    const { cluster, name } = splitEntryId(row.id);
    // The place comes first for readers, and again last so that no field from an agent can stand in for it.
    const place = { cluster, name, ...places.freshnessOf(cluster) };
    return Object.assign({ cluster, name }, JSON.parse(row.body) as Entry<Kind>, place);
  };
  const entries = rows.map(read);
  return (complete ? await complete(entries) : entries).filter((entry) => list.keep(entry, filters));
}

/** For sums: each entry once, in no order, a slice at a time. */
export async function* everyEntry<Kind extends Collection>(
  db: Database,
  source: EntrySource<Kind>,
): AsyncGenerator<Placed<Kind>[]> {
  const scan = scanOf(source);
  for await (const rows of scanAll(db, scan))
    yield entriesOf(
      source,
      rows.filter(({ id }) => isCovered(scan, id)),
    );
}

/** A page that is not numbered may be short, or empty, and still have a `continue`. */
export async function pageOfEntries<Kind extends Collection>(
  db: Database,
  source: EntrySource<Kind>,
  query: PlacedQuery,
  signal: AbortSignal,
): Promise<Page<Placed<Kind>>> {
  const isNamed = (name: string): boolean => query.name === undefined || source.list.namesOf(name).includes(query.name);
  const scan = { ...scanOf(source), isNamed };
  const wanted = (entry: Placed<Kind>): boolean => hasWords(source.list, entry, query.search);
  async function* matching(): AsyncGenerator<Placed<Kind>[]> {
    for await (const { rows } of scanByRank(db, scan)) yield (await entriesOf(source, rows)).filter(wanted);
  }
  if (isNumbered(query)) return browse(matching(), new Window(query, ordersOf(source.list, query.sortBy)), signal);

  const items: Placed<Kind>[] = [];
  let seen = 0;
  const after = query.continue === undefined ? undefined : readPosition(query.continue);
  for await (const { rows, scanned, last } of (query.stable ? scanById : scanByRank)(db, scan, after)) {
    items.push(...(await entriesOf(source, rows)).filter(wanted).slice(0, query.limit - items.length));
    seen += scanned;
    const lastItem = items[query.limit - 1];
    const lastId = lastItem && entryId(lastItem.cluster, source.list.collection, lastItem.name);
    const end = lastId ? rows.find(({ id }) => id === lastId) : seen >= MAX_ROWS_PER_PAGE && last;
    if (end) return { items, continue: writePosition(end) };
  }
  return { items };
}

const PositionSchema = z.tuple([z.int32(), z.string().regex(/^[ -~]*$/)]);

function writePosition({ rank, id }: Position): string {
  return Buffer.from(JSON.stringify([rank, id])).toString("base64url");
}

function readPosition(token: string): Position {
  try {
    const [rank, id] = PositionSchema.parse(JSON.parse(Buffer.from(token, "base64url").toString()));
    return { rank, id };
  } catch {
    throw badContinue();
  }
}
