/** For each list of entries: what a query keeps, which words are searched, and what each sort key reads. */

import { showNodeState, showVolumeNote } from "@fleetstat/core/format";
import {
  FILLING_DAYS,
  isOlderVersion,
  NEARLY_FULL_PERCENT,
  nodeConcern,
  percentOf,
  tightestKey,
  toUnits,
  volumePercents,
} from "@fleetstat/core/model";
import type {
  Collection,
  EphemeralVolumesQuery,
  NamespaceFigures,
  NodeFilter,
  NodeStatus,
  Placed,
  PlacedVolume,
  QuotasQuery,
  SortKey,
  VolumesQuery,
} from "@fleetstat/core/protocol";
import type { Browsable, SortValue } from "./window.ts";

export interface EntryList<Kind extends Collection, Row = Placed<Kind>> extends Browsable<Row, SortKey<Kind>> {
  kind: Kind;
  /** Only entries that give at least this much concern. */
  minConcern?: number;
  keep(entry: Row): boolean;
}

type Place = Pick<Placed<Collection>, "cluster" | "name" | "stale" | "lastConfirmed">;
type Loaded = Pick<NodeStatus, "requested" | "allocatable">;

export const PLACE_KEYS = {
  cluster: ({ cluster }: Place) => cluster,
  name: ({ name }: Place) => name,
  lastConfirmed: ({ lastConfirmed }: Place) => (lastConfirmed ? Date.parse(lastConfirmed) : undefined),
};

/** By the share of each resource that is requested. */
export function loadKeys<Row>(
  read: (row: Row) => Loaded | undefined,
): Record<"cpu" | "memory" | "pods", (row: Row) => SortValue> {
  const share = (resource: string) => (row: Row) =>
    percentOf(read(row)?.requested[resource], read(row)?.allocatable[resource]);
  return { cpu: share("cpu"), memory: share("memory"), pods: share("pods") };
}

export const placeOf = ({ cluster, name, stale }: Place): string => `${cluster}/${name}${stale ? " stale" : ""}`;
const isIn = (namespace: string | undefined, { name }: Place): boolean =>
  !namespace || name.startsWith(`${namespace}/`);
const isNearlyFull = ({ percent = 0 }: { percent?: number }): boolean => percent >= NEARLY_FULL_PERCENT;

export function nodeList({ notReady, problems, kubeletOlderThan, pool, zone }: NodeFilter): EntryList<"nodes"> {
  return {
    kind: "nodes",
    minConcern: notReady || problems ? 1 : undefined,
    keep: (node) =>
      !(notReady && node.ready) &&
      (!kubeletOlderThan || isOlderVersion(node.kubeletVersion ?? "", kubeletOlderThan)) &&
      (!pool || node.pool === pool) &&
      (!zone || node.zone === zone),
    words: (node) => [
      placeOf(node),
      showNodeState(node).replaceAll(",", ", "),
      node.pool,
      node.zone,
      node.instanceType,
      node.kubeletVersion,
      node.runtime,
    ],
    keys: {
      ...PLACE_KEYS,
      ...loadKeys<NodeStatus>((node) => node),
      status: nodeConcern,
      pool: (node) => node.pool,
      zone: (node) => node.zone,
      instanceType: (node) => node.instanceType,
      kubeletVersion: (node) => node.kubeletVersion,
      runtime: (node) => node.runtime,
    },
  };
}

/** Of a namespace, and of a total of several. */
export const NAMESPACE_FIGURE_KEYS = {
  cpu: ({ requested }) => toUnits(requested.cpu),
  memory: ({ requested }) => toUnits(requested.memory),
  pods: ({ requested }) => toUnits(requested.pods),
  pending: ({ pending }) => toUnits(pending?.pods ?? "0"),
  cpuUsed: ({ used }) => toUnits(used?.cpu),
  memoryUsed: ({ used }) => toUnits(used?.memory),
  cpuUnused: ({ unused }) => toUnits(unused?.cpu),
  memoryUnused: ({ unused }) => toUnits(unused?.memory),
} satisfies Record<string, (figures: NamespaceFigures) => SortValue>;

export const NAMESPACE_LIST: EntryList<"namespaces"> = {
  kind: "namespaces",
  keep: () => true,
  words: (namespace) => [placeOf(namespace)],
  keys: {
    ...PLACE_KEYS,
    ...NAMESPACE_FIGURE_KEYS,
    storage: ({ storage }) => toUnits(storage?.requested ?? "0"),
  },
};

export function quotaList({ over, namespace, problems }: QuotasQuery): EntryList<"quotas"> {
  return {
    kind: "quotas",
    minConcern: over,
    keep: (quota) => isIn(namespace, quota) && (!problems || isNearlyFull(quota) || quota.outOfSync !== undefined),
    words: (quota) => [
      placeOf(quota),
      tightestKey(quota)?.key,
      quota.outOfSync && `out of sync: ${quota.outOfSync.join(", ")}`,
    ],
    keys: { ...PLACE_KEYS, percent: ({ percent }) => percent, outOfSync: ({ outOfSync }) => outOfSync?.length },
  };
}

export function volumeList({ over, namespace, problems }: VolumesQuery): EntryList<"volumes", PlacedVolume> {
  const isPressing = (volume: PlacedVolume): boolean =>
    (isNearlyFull(volume) && !volume.readOnly) || (volume.daysUntilFull ?? Number.POSITIVE_INFINITY) <= FILLING_DAYS;
  return {
    kind: "volumes",
    minConcern: over,
    keep: (volume) => isIn(namespace, volume) && (!problems || isPressing(volume)),
    words: (volume) => [placeOf(volume), volume.storageClass, showVolumeNote(volume)],
    keys: {
      ...PLACE_KEYS,
      percent: ({ percent }) => percent,
      daysUntilFull: ({ daysUntilFull: days }) => days,
      used: ({ used }) => toUnits(used),
      size: ({ capacity, requested }) => toUnits(capacity ?? requested),
      inodes: (volume) => volumePercents(volume).inodes,
      storageClass: ({ storageClass }) => storageClass,
      note: showVolumeNote,
    },
  };
}

export function ephemeralVolumeList({ over, namespace }: EphemeralVolumesQuery): EntryList<"ephemeralVolumes"> {
  return {
    kind: "ephemeralVolumes",
    minConcern: over,
    keep: (volume) => isIn(namespace, volume),
    words: (volume) => [placeOf(volume)],
    keys: { ...PLACE_KEYS, percent: ({ percent }) => percent, used: ({ used }) => toUnits(used) },
  };
}
