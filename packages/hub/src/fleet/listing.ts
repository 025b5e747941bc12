/** Lists that reach into every cluster's entries. */

import type { Cluster, Collection, Entry, Page, Placed, SortKey } from "@fleetstat/core/protocol";
import * as z from "zod";
import { rankFor } from "../clusters/rank.ts";
import { entryId, splitEntryId } from "../db/entries.ts";
import { type Position, scanEntries } from "../db/scan.ts";
import type { Database } from "../db/tables.ts";
import type { EntryList } from "./entry-lists.ts";
import type { BrowseQuery } from "./window.ts";
import { badContinue, browse, hasWords, isNumbered, ordersOf, Window } from "./window.ts";

/** A page ends after this many rows were looked at, however few of them matched. */
const MAX_ROWS_PER_PAGE = 20_000;

/** The clusters that a list covers. */
export interface Places {
  clusters: readonly string[];
  /** How fresh a cluster's entries are. Absent for one that is not covered. */
  find(cluster: string): Pick<Cluster, "stale" | "lastConfirmed"> | undefined;
}

export interface EntrySource<Kind extends Collection> {
  list: EntryList<Kind>;
  places: Places;
  /** Adds what the rows do not hold, before they are filtered and sorted. It keeps their order. */
  complete?(entries: Placed<Kind>[]): Promise<Placed<Kind>[]>;
}

export type EntriesQuery<Kind extends Collection> = BrowseQuery<SortKey<Kind>> & { name?: string };

interface Slice<Kind extends Collection> {
  /** Those of its rows that the list keeps. */
  entries: Placed<Kind>[];
  positionOf(entry: Placed<Kind>): Position | undefined;
  /** How many rows were looked at, and the last of them that is of a cluster in the list. */
  scanned: number;
  last?: Position;
}

/** The entries in the list's own order, a slice at a time. */
export async function* walk<Kind extends Collection>(
  db: Database,
  { list: { kind, minConcern, keep }, places, complete }: EntrySource<Kind>,
  after?: Position,
): AsyncGenerator<Slice<Kind>> {
  const maxRank = minConcern === undefined ? undefined : rankFor(minConcern);
  for await (const rows of scanEntries(db, { kind, clusters: places.clusters, after, maxRank })) {
    const entries = rows.flatMap((row) => {
      const { cluster, name } = splitEntryId(row.id);
      const freshness = places.find(cluster);
      if (!freshness) return [];
      // The place comes first for readers, and again last so that no field from an agent can stand in for it.
      const place = { cluster, name, ...freshness };
      const entry: Placed<Kind> = Object.assign({ cluster, name }, JSON.parse(row.body) as Entry<Kind>, place);
      return [entry];
    });
    yield {
      entries: (complete ? await complete(entries) : entries).filter(keep),
      positionOf: ({ cluster, name }) => rows.find(({ id }) => id === entryId(cluster, kind, name)),
      scanned: rows.length,
      last: rows.findLast(({ id }) => places.find(splitEntryId(id).cluster)),
    };
  }
}

/** A page that is not numbered may be short, or empty, and still have a `continue`. */
export async function pageOfEntries<Kind extends Collection>(
  db: Database,
  source: EntrySource<Kind>,
  query: EntriesQuery<Kind>,
  signal: AbortSignal,
): Promise<Page<Placed<Kind>>> {
  const wanted = (entry: Placed<Kind>): boolean =>
    (query.name ?? entry.name) === entry.name && hasWords(source.list, entry, query.search);
  async function* matching(): AsyncGenerator<Placed<Kind>[]> {
    for await (const { entries } of walk(db, source)) yield entries.filter(wanted);
  }
  if (isNumbered(query)) return browse(matching(), new Window(query, ordersOf(source.list, query.sortBy)), signal);

  const items: Placed<Kind>[] = [];
  let seen = 0;
  const after = query.continue === undefined ? undefined : readPosition(query.continue);
  for await (const { entries, positionOf, scanned, last } of walk(db, source, after)) {
    items.push(...entries.filter(wanted).slice(0, query.limit - items.length));
    seen += scanned;
    const lastItem = items[query.limit - 1];
    // A position names its cluster, so it is never that of one which the caller may not see.
    const end = lastItem ? positionOf(lastItem) : seen >= MAX_ROWS_PER_PAGE ? last : undefined;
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
