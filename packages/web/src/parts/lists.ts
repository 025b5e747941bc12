/** The lists of what clusters hold, as a cluster's own page shows them. */

import type { FleetEvent, Placed, PlacedVolume } from "@fleetstat/core/protocol";
import { eventColumns, nodeColumns, quotaColumns, volumeColumns } from "./columns.tsx";
import { firstPage, type List } from "./hub-table.tsx";
import { namespaceColumns } from "./namespace-columns.tsx";

const keyOf = ({ cluster, name }: { cluster: string; name: string }): string => `${cluster}/${name}`;

export const NODES: List<Placed<"nodes">> = {
  what: "nodes",
  columns: nodeColumns,
  keyOf,
  read: (hub, query) => firstPage(hub.nodes(query)),
  sortBy: "-status",
};

export const NAMESPACES: List<Placed<"namespaces">> = {
  what: "namespaces",
  columns: namespaceColumns,
  keyOf,
  read: (hub, query) => firstPage(hub.namespaces(query)),
  sortBy: "-cpu",
};

export const QUOTAS: List<Placed<"quotas">> = {
  what: "quotas",
  columns: quotaColumns,
  keyOf,
  read: (hub, query) => firstPage(hub.quotas(query)),
};

export const VOLUMES: List<PlacedVolume> = {
  what: "volumes",
  columns: volumeColumns,
  keyOf,
  read: (hub, query) => firstPage(hub.volumes(query)),
};

export const EVENTS: List<FleetEvent> = {
  what: "events",
  columns: eventColumns,
  keyOf: ({ id }) => id,
  read: (hub, query) => firstPage(hub.events({ ...query, merge: true })),
};
