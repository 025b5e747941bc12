/** The lists whose rows are objects in clusters. */

import { collectAll, type HubClient, type Params } from "@fleetstat/client";
import type { Collection, Page, Placed, Scope } from "@fleetstat/core/protocol";
import { type EntryName, parseEntryName } from "../../../flags/targets.ts";
import type { Column } from "../../../output/column.ts";
import type { Metadata } from "../../../output/metadata.ts";
import { asOfColumn, clusterColumn } from "../../../views/cells.ts";
import { quotaColumns } from "../../../views/quotas.ts";
import { ephemeralVolumeColumns, volumeColumns } from "../../../views/volumes.ts";
import { type Listing, type ListRequest, noneNamed, PAGE_SIZE } from "../listing.ts";

/** With more names than this, one list is cheaper than a request for each. */
const MOST_LOOKUPS = 10;

type Place = Pick<Placed<Collection>, "cluster" | "name" | "stale" | "lastConfirmed">;

interface EntryKind<Row> {
  kind: string;
  /** The parts of a name within its cluster. */
  nameForm: string;
  pages(client: HubClient, query: Params<Scope> & { name?: string; limit: number }): AsyncIterable<Page<Row>>;
  columns: Column<Row>[];
}

/** CLUSTER/NAME, or /NAME for that name in any cluster. */
const keyOf = ({ cluster = "", name }: EntryName): string => `${cluster}/${name}`;
const keysOf = ({ cluster, name }: Place): string[] => [keyOf({ cluster, name }), keyOf({ name })];

export function entries<Row extends Place>(
  { names, selection, namespace }: ListRequest,
  { kind, nameForm, pages, columns }: EntryKind<Row>,
): Listing<Row> {
  const depth = nameForm.split("/").length;
  const wanted = names.map((text) => parseEntryName(text, depth, namespace));
  const wantedKeys = new Set(wanted.map(keyOf));
  const isWanted = (row: Row): boolean => wanted.length === 0 || keysOf(row).some((key) => wantedKeys.has(key));
  const distinct = [...new Set(wanted.map(({ name }) => name))];
  const lookups = distinct.length > 0 && distinct.length <= MOST_LOOKUPS ? distinct : [undefined];
  const clusters = wanted.flatMap(({ cluster }) => cluster ?? []);
  const allPlaced = clusters.length > 0 && clusters.length === wanted.length;
  const hint = depth > 1 ? `; their names are ${nameForm}` : "";
  return {
    selection: allPlaced ? { ...selection, clusters: [...new Set(clusters)] } : selection,
    fetch: async (client, scope) => {
      const found = lookups.map((name) => collectAll(pages(client, { ...scope, name, limit: PAGE_SIZE })));
      return (await Promise.all(found)).flat().filter(isWanted);
    },
    missing: (rows) => {
      const found = new Set(rows.flatMap(keysOf));
      return wanted
        .filter((entry) => !found.has(keyOf(entry)))
        .map((entry) => noneNamed(`${kind}s`, entry.cluster ? keyOf(entry) : entry.name) + hint);
    },
    kind,
    key: keyOf,
    clusterOf: ({ cluster }) => cluster,
    metadata: ({ name }) => (depth > 1 ? namespaced(name) : { name }),
    columns: [clusterColumn(), ...columns, asOfColumn()],
    named: names.length === 1,
  };
}

function namespaced(fullName: string): Metadata {
  const [namespace, ...rest] = fullName.split("/");
  return { name: rest.join("/"), namespace };
}

export function quotas(request: ListRequest): Listing<Placed<"quotas">> {
  const { namespace, flags } = request;
  return entries<Placed<"quotas">>(request, {
    kind: "quota",
    nameForm: "NAMESPACE/NAME",
    pages: (client, query) => client.quotas({ ...query, namespace, over: flags.over }),
    columns: quotaColumns,
  });
}

export function volumes(request: ListRequest): Listing<Placed<"volumes">> | Listing<Placed<"ephemeralVolumes">> {
  const { names, namespace, flags } = request;
  const filters = { namespace, over: flags.over };
  // Only an ephemeral volume has a name as long as CLUSTER/NAMESPACE/POD/VOLUME.
  if (flags.ephemeral || names.some((name) => name.split("/").length === 4))
    return entries<Placed<"ephemeralVolumes">>(request, {
      kind: "volume",
      nameForm: "NAMESPACE/POD/VOLUME",
      pages: (client, query) => client.ephemeralVolumes({ ...query, ...filters }),
      columns: ephemeralVolumeColumns,
    });
  return entries<Placed<"volumes">>(request, {
    kind: "volume",
    nameForm: "NAMESPACE/NAME",
    pages: (client, query) => client.volumes({ ...query, ...filters }),
    columns: volumeColumns,
  });
}
