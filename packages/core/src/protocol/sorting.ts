/** What the hub can sort each list by. */

const PLACE = ["cluster", "name", "lastConfirmed"] as const;
const LOAD = ["cpu", "memory", "pods"] as const;
const USE = [...LOAD, "pending", "cpuUsed", "memoryUsed", "cpuUnused", "memoryUnused"] as const;

export const SORT_KEYS = {
  clusters: ["name", "health", "problems", "nodes", ...LOAD, "version", "lastSeen"],
  problems: ["severity", "cluster", "kind", "since"],
  events: ["time", "cluster", "type"],
  pools: [...PLACE, "nodes", ...LOAD, "available", "largestPod"],
  nodes: [...PLACE, "status", ...LOAD, "pool", "zone", "instanceType", "kubeletVersion", "runtime"],
  namespaces: [...PLACE, ...USE, "storage"],
  namespaceGroups: ["name", "namespaces", "clusters", "stale", ...USE],
  quotas: [...PLACE, "percent", "outOfSync"],
  volumes: [...PLACE, "percent", "daysUntilFull", "used", "size", "inodes", "storageClass", "note"],
  ephemeralVolumes: [...PLACE, "percent", "used"],
} as const;

export type SortedList = keyof typeof SORT_KEYS;
export type SortKey<List extends SortedList> = (typeof SORT_KEYS)[List][number];

export interface Sorting<Key extends string = string> {
  key: Key;
  descending: boolean;
}
