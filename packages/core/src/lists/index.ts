import type { Collection } from "../protocol/status.ts";
import { NAMESPACES } from "./namespaces.ts";
import { NODES } from "./nodes.ts";
import type { EntryList, PlacedList } from "./placed.ts";
import { POOLS } from "./pools.ts";
import { QUOTAS } from "./quotas.ts";
import { EPHEMERAL_VOLUMES, VOLUMES } from "./volumes.ts";
import { WORKLOADS } from "./workloads.ts";

export * from "./cells.ts";
export * from "./clusters.ts";
export * from "./column.ts";
export * from "./events.ts";
export * from "./gpus.ts";
export * from "./history.ts";
export * from "./list.ts";
export * from "./load.ts";
export * from "./namespaces.ts";
export * from "./nodes.ts";
export * from "./placed.ts";
export * from "./pools.ts";
export * from "./problems.ts";
export * from "./quotas.ts";
export * from "./resilience.ts";
export * from "./tokens.ts";
export * from "./totals.ts";
export * from "./upgrades.ts";
export * from "./usage.ts";
export * from "./volumes.ts";
export * from "./workloads.ts";

/** The list of each per-object map of the status document. The hub ranks and serves each by this alone. */
export const ENTRY_LISTS: { [Kind in Collection]: EntryList<Kind> } = {
  nodes: NODES,
  namespaces: NAMESPACES,
  quotas: QUOTAS,
  volumes: VOLUMES,
  ephemeralVolumes: EPHEMERAL_VOLUMES,
  workloads: WORKLOADS,
};

/** Those that the page shows, in the order of its tabs. */
export const PAGE_LISTS: PlacedList<unknown>[] = [NODES, WORKLOADS, POOLS, NAMESPACES, VOLUMES, QUOTAS];
