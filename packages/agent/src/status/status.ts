import {
  type Amounts,
  addAmounts,
  extended,
  fullestFirst,
  largestFirst,
  mapEntries,
  mapValues,
  NO_AMOUNTS,
  problemKey,
  type ResourceList,
  writeAmounts,
  writeAmountsOnce,
} from "@fleetstat/core/model";
import { type ClusterStatus, type NamespaceStatus, NO_POOL, type NodeStatus } from "@fleetstat/core/protocol";
import { type Pool, poolsOf } from "@fleetstat/planner";
import type { NodeRecord } from "../observe/node.ts";
import { repels } from "../observe/node-taints.ts";
import type { Observation } from "../observe/observation.ts";
import { WORKLOAD_RESOURCES } from "../observe/resources.ts";
import { assess } from "./assessment.ts";
import { capMap, omittedResourceNames, without, withoutLongUnoffered } from "./caps.ts";
import { coverageOf } from "./coverage.ts";
import { summarizeFullness } from "./fullness.ts";
import { describeGpus } from "./gpus.ts";
import type { Judgement } from "./judgement.ts";
import { labelledNamespaces, nodeLabels, withLabels } from "./labels.ts";
import { type Loads, NO_LOAD, PodTally, roomLeft, totalOf } from "./load.ts";
import type { Phases } from "./node-phases.ts";
import { countKubeletVersions, describeNode, isOfAks, summarizeNodes } from "./nodes.ts";
import { describePools, type NodeSums, showTaint } from "./pools.ts";
import { describeResilience } from "./resilience.ts";
import { describeUse, type Use } from "./usage.ts";
import { describeWorkloads, mostTellingFirst } from "./workloads.ts";

const EVERY_POD_HAS = ["cpu", "memory", "pods"];
const MOST_TAINTS = 8;

/** What the entries and the totals of a document are written from. */
interface Sums {
  loads: Loads;
  use: Use;
  /** Leaves out the resources that the document has no room to name. */
  shown(amounts: Amounts): Amounts;
}

/** The status document of an observation. The same records give the same document, in whatever order they came. */
export function computeStatus(observation: Observation, judgement: Judgement, tally = new PodTally()): ClusterStatus {
  const { cluster, agent, records } = observation;
  const { conditions, phases, problems, ofWorkloads, quotas, volumes, ephemeralVolumes } = assess(
    observation,
    judgement,
  );
  const nodes = [...records.nodes.values()];
  const loads = tally.count(records);
  const use = describeUse(observation, loads, volumes, judgement.before);
  const unwritten = omittedResourceNames(
    [...EVERY_POD_HAS, ...nodes.flatMap((node) => [...node.allocatable.keys()])],
    [...loads.pending.values(), ...loads.byNode.values()],
  );
  const sums: Sums = { loads, use, shown: (amounts) => without(unwritten, amounts) };
  const allPools = poolsOf(records, observation.autoscaler);
  const { entries, nodeSums, totals } = describeNodes(observation, allPools, phases, sums);
  const workloads = describeWorkloads(observation, judgement, ofWorkloads.problems, unwritten);
  const podless = [
    ...labelledNamespaces(records),
    ...Object.keys(quotas).map((name) => name.slice(0, name.indexOf("/"))),
    ...Object.values(workloads.entries).map(({ namespace }) => namespace),
  ];
  const maps = {
    namespaces: capMap("namespaces", describeNamespaces(sums, podless), largestFirst),
    quotas: capMap("quotas", quotas, fullestFirst),
    volumes: capMap("volumes", volumes, fullestFirst),
    workloads: capMap("workloads", workloads.entries, mostTellingFirst),
  };
  const { pools, omitted: omittedPools } = describePools(observation, allPools, nodeSums);
  const gpus = describeGpus(observation, nodeSums);
  const omitted = {
    pools: omittedPools,
    problems: problems.omitted,
    resourceNames: unwritten.size || undefined,
    ...mapValues(maps, (map) => map.omitted),
    workloads: workloads.total - Object.keys(maps.workloads.kept).length || undefined,
  };
  const unread = WORKLOAD_RESOURCES.filter((resource) => !records[resource]);
  const bound = [...loads.bound.values()];
  return {
    cluster: nodes.some(isOfAks) ? { ...cluster, provider: "aks" } : cluster,
    agent,
    nodeSummary: summarizeNodes(nodes, phases),
    resources: describeResources(totals, sums),
    pools,
    ...gpus,
    unlimitedPods: {
      cpu: bound.reduce((sum, { unlimited }) => sum + unlimited.cpu, 0),
      memory: bound.reduce((sum, { unlimited }) => sum + unlimited.memory, 0),
    },
    storage: use.storage,
    quotaSummary: records.resourcequotas && {
      ...summarizeFullness(quotas),
      outOfSync: Object.values(quotas).filter(({ outOfSync }) => outOfSync).length,
    },
    volumeSummary: records.persistentvolumeclaims && summarizeFullness(volumes, ephemeralVolumes),
    workloadSummary: {
      total: workloads.total,
      unavailable: ofWorkloads.unavailable,
      images: judgement.images || undefined,
      unread: unread.length > 0 ? unread : undefined,
    },
    coverage: coverageOf(observation),
    kubeletVersions: countKubeletVersions(Object.values(entries)),
    resilience: judgement.resilience && describeResilience(judgement.resilience),
    conditions,
    problems: Object.fromEntries(problems.items.map((problem) => [problemKey(problem), problem])),
    omitted: Object.values(omitted).some(Boolean) ? omitted : undefined,
    nodes: entries,
    namespaces: withLabels(maps.namespaces.kept, records),
    quotas: maps.quotas.kept,
    volumes: maps.volumes.kept,
    ephemeralVolumes,
    workloads: maps.workloads.kept,
  };
}

/** Writes `names` even where nothing added to them: they are known to be zero, and absent would mean unknown. */
function writeKnown(amounts: Amounts, names: readonly string[]): ResourceList {
  if (names.every((name) => amounts.has(name))) return writeAmountsOnce(amounts);
  return writeAmounts(addAmounts(new Map(names.map((name) => [name, 0n])), amounts));
}

type NodeTotals = Record<"capacity" | "allocatable" | "available" | "untainted", Map<string, bigint>>;

function describeNodes(
  { records, now }: Observation,
  pools: readonly Pool<NodeRecord>[],
  phases: Phases,
  { loads, use, shown }: Sums,
): { entries: ClusterStatus["nodes"]; nodeSums: Map<string, NodeSums>; totals: NodeTotals } {
  const totals: NodeTotals = {
    capacity: new Map(),
    allocatable: new Map(),
    available: new Map(),
    untainted: new Map(),
  };
  const nodeSums = new Map<string, NodeSums>();
  // An autoscaler's group names the pool of nodes that have no label for it.
  const named = pools.filter(({ name, groups }) => name !== NO_POOL && groups.length > 0);
  const poolOf = new Map(named.flatMap(({ name, nodes }) => nodes.map((node) => [node, name])));
  const entries = mapEntries(records.nodes, (node): NodeStatus => {
    const load = loads.byNode.get(node.name) ?? NO_LOAD;
    const requested = shown(load.requests);
    const room = node.usable && !node.virtual ? roomLeft(node.allocatable, requested) : undefined;
    if (!node.virtual) {
      addAmounts(totals.capacity, node.capacity);
      addAmounts(totals.allocatable, node.allocatable);
      addAmounts(totals.available, room ?? NO_AMOUNTS);
      if (room && !node.taints.some(repels)) addAmounts(totals.untainted, room);
      nodeSums.set(node.name, { requested, room, placeholders: load.placeholders });
    }
    return extended(describeNode(node, phases, now), {
      pool: node.pool ?? poolOf.get(node),
      ...nodeLabels(node.labels, records.nodes.size),
      taints: node.taints.length > 0 ? node.taints.slice(0, MOST_TAINTS).map(showTaint) : undefined,
      capacity: writeAmountsOnce(node.capacity),
      allocatable: writeAmountsOnce(node.allocatable),
      requested: writeKnown(withoutLongUnoffered(node.allocatable, requested), EVERY_POD_HAS),
      limits: writeAmountsOnce(withoutLongUnoffered(node.allocatable, shown(load.limits))),
      available: room && writeAmounts(room),
      used: use.nodes.get(node.name),
    });
  });
  return { entries, nodeSums, totals };
}

function describeResources(
  { capacity, allocatable, available, untainted }: NodeTotals,
  { loads: { bound, pending }, use, shown }: Sums,
): ClusterStatus["resources"] {
  const offered = [...EVERY_POD_HAS, ...allocatable.keys()];
  return {
    capacity: writeKnown(capacity, EVERY_POD_HAS),
    allocatable: writeKnown(allocatable, EVERY_POD_HAS),
    requested: writeKnown(shown(totalOf(bound, "requests")), offered),
    limits: writeAmounts(shown(totalOf(bound, "limits"))),
    available: writeKnown(available, offered),
    untainted: writeKnown(untainted, offered),
    placeholders: writeKnown(shown(totalOf(bound, "placeholders")), EVERY_POD_HAS),
    pending: writeKnown(shown(totalOf(pending, "requests")), EVERY_POD_HAS),
    ...use.cluster,
  };
}

/** Those that have pods or claims, and `others`. */
function describeNamespaces(
  { loads: { bound, pending }, use, shown }: Sums,
  others: readonly string[],
): ClusterStatus["namespaces"] {
  const withClaims = [...use.namespaces].filter(([, { storage }]) => storage?.claims).map(([name]) => name);
  const names = [...new Set([...bound.keys(), ...pending.keys(), ...withClaims, ...others])].sort();
  return mapEntries(
    names.map((name) => [name, bound.get(name) ?? NO_LOAD] as const),
    (load, name): NamespaceStatus => {
      const waiting = pending.get(name);
      return {
        requested: writeKnown(shown(load.requests), EVERY_POD_HAS),
        limits: writeAmountsOnce(shown(load.limits)),
        pending: waiting && writeAmountsOnce(shown(waiting.requests)),
        ...use.namespaces.get(name),
      };
    },
  );
}
