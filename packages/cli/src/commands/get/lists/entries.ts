/** The lists whose rows are named things in clusters. */

import type { Params } from "@fleetstat/client";
import { EPHEMERAL_VOLUMES, type PlacedList, type PlacedQuery, VOLUMES } from "@fleetstat/core/lists";
import { own } from "@fleetstat/core/model";
import type { Place } from "@fleetstat/core/protocol";
import { type EntryName, parseEntryName } from "../../../flags/targets.ts";
import type { Metadata } from "../../../output/metadata.ts";
import { type Listing, type ListRequest, noneNamed } from "../listing.ts";
import { wholeList } from "../whole-list.ts";

/** With more names than this, one list is cheaper than a request for each. */
const MOST_LOOKUPS = 10;

/** CLUSTER/NAME, or /NAME for that name in any cluster. */
const keyOf = ({ cluster = "", name }: EntryName): string => `${cluster}/${name}`;

/** The flags that a list has filters of the same name for. */
export function filtersOf(
  { filterNames }: PlacedList<unknown>,
  { flags, namespace }: ListRequest,
): Params<PlacedQuery> {
  return Object.fromEntries(filterNames.map((name) => [name, own<unknown>({ ...flags, namespace }, name)]));
}

/** `only` is a name that narrows the list when none was asked for. */
export function entries<Item>(list: PlacedList<Item>, request: ListRequest, only?: string): Listing<Place & Item> {
  const { names, selection, namespace } = request;
  const { namespaceSelector } = request.flags;
  const { noun, nameForm, columns } = list;
  const parts = nameForm.split("/");
  const wanted = names.map((text) =>
    parseEntryName(text, parts.length, parts[0] === "NAMESPACE" ? namespace : undefined),
  );
  const keysOf = ({ cluster, name: whole }: Place): string[] =>
    list.namesOf(whole).flatMap((name) => [keyOf({ cluster, name }), keyOf({ name })]);
  const wantedKeys = new Set(wanted.map(keyOf));
  const isWanted = (row: Place): boolean => wanted.length === 0 || keysOf(row).some((key) => wantedKeys.has(key));
  const distinct = [...new Set(wanted.map(({ name }) => name))];
  const lookups = distinct.length > 0 && distinct.length <= MOST_LOOKUPS ? distinct : [only];
  const clusters = wanted.flatMap(({ cluster }) => cluster ?? []);
  const allPlaced = clusters.length > 0 && clusters.length === wanted.length;
  const hint = parts.length > 1 ? `; their names are ${nameForm}` : "";
  const read = wholeList(list);
  return {
    selection: allPlaced ? { ...selection, clusters: [...new Set(clusters)] } : selection,
    fetch: async (client, scope) => {
      const found = lookups.map((name) =>
        read(client, { ...scope, ...filtersOf(list, request), namespaceSelector, name }),
      );
      const rows = (await Promise.all(found)).flat().filter(isWanted);
      // Two of the names can be of one row.
      return [...new Map(rows.map((row) => [list.keyOf(row), row])).values()];
    },
    missing: (rows) => {
      const found = new Set(rows.flatMap(keysOf));
      return wanted
        .filter((entry) => !found.has(keyOf(entry)))
        .map((entry) => noneNamed(`${noun}s`, entry.cluster ? keyOf(entry) : entry.name) + hint);
    },
    kind: noun,
    key: list.keyOf,
    clusterOf: ({ cluster }) => cluster,
    metadata: ({ name }) => metadataOf(name, parts.indexOf("NAMESPACE")),
    columns,
    named: names.length === 1,
  };
}

function metadataOf(fullName: string, namespaceAt: number): Metadata {
  if (namespaceAt < 0) return { name: fullName };
  const [namespace, ...rest] = fullName.split("/").slice(namespaceAt);
  return { name: rest.join("/"), namespace };
}

export function volumes(request: ListRequest): Listing<Place> {
  // Only an ephemeral volume has a name as long as CLUSTER/NAMESPACE/POD/VOLUME.
  const isEphemeral = request.flags.ephemeral || request.names.some((name) => name.split("/").length === 4);
  return entries<unknown>(isEphemeral ? EPHEMERAL_VOLUMES : VOLUMES, request);
}
