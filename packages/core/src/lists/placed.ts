/** Lists of the named things that clusters hold, across the fleet. */

import * as z from "zod";
import { listOf, type Page, type Place, PlaceSchema } from "../protocol/api.ts";
import { type NamespacedScope, NamespacedScopeSchema, ScopeSchema } from "../protocol/queries.ts";
import type { Collection, Entry } from "../protocol/status.ts";
import { asOfColumn, clusterColumn } from "./cells.ts";
import type { Column } from "./column.ts";
import { type Browsable, type BrowseQuery, browsing, type List, type Table } from "./list.ts";

export const NameFilterSchema = z.string().optional().describe("Only entries of this name.");

const StableSchema = z
  .stringbool()
  .optional()
  .describe(
    "Pages by cluster and name, so that no item which changes meanwhile is missed. Not with `sortBy` or `offset`.",
  );

type Shaped<Value> = z.ZodType<Value> & { shape: z.ZodRawShape };
export type Named<Item> = Item & { name: string };
export type PlacedQuery = NamespacedScope & BrowseQuery & { name?: string; stable?: boolean };

interface Presentation<Item> {
  /** One of its rows, as in `node/CLUSTER/NAME`. */
  noun: string;
  /** The parts of a name within its cluster. */
  nameForm: string;
  /** The namespace of a row, by its name. Absent for what is in none. */
  namespaceOf?(name: string): string;
  /** Those of one cluster's table. */
  ownColumns: Column<Named<Item>>[];
  page?: {
    /** The sort key to begin with. Absent where the hub's own order will do. */
    sortBy?: string;
    /** Says which rows come first. */
    order?: string;
    /** The label of the switch for its `problems` filter. */
    problems?: string;
  };
}

interface Description<Item, Filters, Extras>
  extends Presentation<NoInfer<Item>>,
    Browsable<NoInfer<Item>>,
    Pick<List<unknown, Page<unknown> & Extras>, "path" | "summary" | "note"> {
  item: Shaped<Item>;
  /** What each page of the answer has beside its items. */
  extras?: Shaped<Extras>;
  /** The CLI passes each flag of one of these names. */
  filters?: Shaped<Filters>;
  keep?(row: Named<NoInfer<Item>>, filters: NoInfer<Filters>): boolean;
  /** All that a row can be called within its cluster, where that is more than its whole name. */
  namesOf?(name: string): string[];
}

export interface PlacedList<Item, Filters = unknown, Extras = unknown>
  extends List<PlacedQuery & Filters, Page<Place & Item> & Extras>,
    Table<Place & Item>,
    Browsable<Place & Item>,
    Presentation<Item> {
  filterNames: string[];
  keep(row: Named<Item>, filters: Filters): boolean;
  namesOf(name: string): string[];
}

/** A list of one of the status document's per-object maps, which the hub keeps as rows in the order of their concern. */
export interface EntryList<Kind extends Collection, Filters = unknown, Item = Entry<Kind>, Extras = unknown>
  extends PlacedList<Item, Filters, Extras> {
  collection: Kind;
  concern(entry: Entry<Kind>): number;
  /** The least concern of an entry that passes the filters, which spares the hub reading the rest. */
  minConcern?(filters: Filters): number | undefined;
}

const PLACE_KEYS: Browsable<Place>["sortKeys"] = {
  cluster: ({ cluster }) => cluster,
  name: ({ name }) => name,
  lastConfirmed: ({ lastConfirmed }) => (lastConfirmed ? Date.parse(lastConfirmed) : undefined),
};

/** For names that are NAMESPACE, or begin with NAMESPACE/. */
export const firstPart = (name: string): string => name.split("/", 1)[0] ?? "";

const keyOf = ({ cluster, name }: Place): string => `${cluster}/${name}`;

/** Adds what all such lists share: where each row is, and how old its figures are. */
export function placedList<Item, Filters = unknown, Extras = unknown>(
  description: Description<Item, Filters, Extras>,
  parameters?: z.ZodRawShape,
): PlacedList<Item, Filters, Extras> {
  const { item, extras, filters, words, keep = () => true, namesOf = (name) => [name], ...rest } = description;
  const sortKeys = { ...PLACE_KEYS, ...description.sortKeys };
  const scope = description.namespaceOf ? NamespacedScopeSchema : ScopeSchema;
  const query = (scope as typeof ScopeSchema).extend({
    name: NameFilterSchema,
    ...filters?.shape,
    ...parameters,
    ...browsing({ sortKeys }),
  });
  const answer = listOf(PlaceSchema.extend(item.shape)).extend({ ...extras?.shape });
  return {
    ...rest,
    // zod cannot tell the type of a schema that is extended by a shape which it does not know.
    query: query as z.ZodType as z.ZodType<PlacedQuery & Filters>,
    answer: answer as z.ZodType as z.ZodType<Page<Place & Item> & Extras>,
    filterNames: Object.keys(filters?.shape ?? {}),
    keep,
    namesOf,
    keyOf,
    words: (row) => [`${keyOf(row)}${row.stale ? " stale" : ""}`, ...words(row)],
    sortKeys,
    columns: [clusterColumn(), ...description.ownColumns, asOfColumn()],
  };
}

export function entryList<Kind extends Collection, Item extends Entry<Kind>, Filters = unknown, Extras = unknown>(
  description: Description<Item, Filters, Extras> &
    Pick<EntryList<Kind, NoInfer<Filters>>, "collection" | "concern" | "minConcern">,
): EntryList<Kind, Filters, Item, Extras> {
  const { collection, concern, minConcern } = description;
  return { ...placedList(description, { stable: StableSchema }), collection, concern, minConcern };
}
