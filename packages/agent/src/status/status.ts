import {
  type Amounts,
  addAmounts,
  countKubeletVersions,
  fullestFirst,
  largestFirst,
  mapValues,
  NO_AMOUNTS,
  problemKey,
  type ResourceList,
  writeAmounts,
} from "@fleetstat/core/model";
import type { ClusterStatus, NamespaceStatus, NodeStatus } from "@fleetstat/core/protocol";
import { repels } from "../observe/node-taints.ts";
import type { Observation } from "../observe/observation.ts";
import { assess } from "./assessment.ts";
import { capMap, omittedResourceNames, without, withoutLongUnoffered } from "./caps.ts";
import { coverageOf } from "./coverage.ts";
import { summarizeFullness } from "./fullness.ts";
import { describeGpus } from "./gpus.ts";
import type { Judgement } from "./judgement.ts";
import { Load, type Loads, roomLeft, tallyPods } from "./load.ts";
import { withLabels } from "./namespace-labels.ts";
import { describeNode, summarizeNodes } from "./nodes.ts";
import { describePools, type NodeSums } from "./pools.ts";
import { describeUse, type Use } from "./usage.ts";

const EVERY_POD_HAS = ["cpu", "memory", "pods"];
const NO_LOAD = new Load();

type Sum = (load: Load, side: "requests" | "limits") => Map<string, bigint>;

/** The status document of an observation. The same records give the same document, in whatever order they came. */
export function computeStatus(observation: Observation, judgement: Judgement): ClusterStatus {
  const { cluster, agent, now, records } = observation;
  const { conditions, phases, problems, quotas, volumes, ephemeralVolumes } = assess(observation, judgement);
  const nodes = [...records.nodes.values()];
  const loads = tallyPods(records.pods.values(), records.nodes);
  const use = describeUse(observation, loads, volumes, judgement.before);
  const unwritten = omittedResourceNames(
    [...EVERY_POD_HAS, ...nodes.flatMap((node) => [...node.allocatable.keys()])],
    [loads.pending, ...loads.byNode.values()],
  );
  const sum: Sum = (load, side) => without(unwritten, load.sum(side));
  const capacity = new Map<string, bigint>();
  const allocatable = new Map<string, bigint>();
  const available = new Map<string, bigint>();
  const untainted = new Map<string, bigint>();
  const nodeSums = new Map<string, NodeSums>();

  const nodeEntries = nodes.map((node): [string, NodeStatus] => {
    const load = loads.byNode.get(node.name) ?? NO_LOAD;
    const requested = sum(load, "requests");
    const room = node.usable && !node.virtual ? roomLeft(node.allocatable, requested) : undefined;
    if (!node.virtual) {
      addAmounts(capacity, node.capacity);
      addAmounts(allocatable, node.allocatable);
      addAmounts(available, room ?? NO_AMOUNTS);
      if (room && !node.taints.some(repels)) addAmounts(untainted, room);
      nodeSums.set(node.name, { requested, room, placeholders: load.heldByPlaceholders() });
    }
    const figures = {
      capacity: writeAmounts(node.capacity),
      allocatable: writeAmounts(node.allocatable),
      requested: writeKnown(withoutLongUnoffered(node.allocatable, requested), EVERY_POD_HAS),
      limits: writeAmounts(withoutLongUnoffered(node.allocatable, sum(load, "limits"))),
      available: room && writeAmounts(room),
      used: use.nodes.get(node.name),
    };
    return [node.name, { ...describeNode(node, phases, now), ...figures }];
  });

  const offered = [...EVERY_POD_HAS, ...allocatable.keys()];
  const maps = {
    namespaces: capMap("namespaces", describeNamespaces(loads, use, sum), largestFirst),
    quotas: capMap("quotas", quotas, fullestFirst),
    volumes: capMap("volumes", volumes, fullestFirst),
  };
  const { pools, omitted: omittedPools } = describePools(observation, nodeSums);
  const omitted = {
    pools: omittedPools,
    problems: problems.omitted,
    resourceNames: unwritten.size || undefined,
    ...mapValues(maps, (map) => map.omitted),
  };
  return {
    cluster,
    agent,
    nodeSummary: summarizeNodes(nodes, phases),
    resources: {
      capacity: writeKnown(capacity, EVERY_POD_HAS),
      allocatable: writeKnown(allocatable, EVERY_POD_HAS),
      requested: writeKnown(sum(loads.bound, "requests"), offered),
      limits: writeAmounts(sum(loads.bound, "limits")),
      available: writeKnown(available, offered),
      untainted: writeKnown(untainted, offered),
      placeholders: writeKnown(without(unwritten, loads.bound.heldByPlaceholders()), EVERY_POD_HAS),
      pending: writeKnown(sum(loads.pending, "requests"), EVERY_POD_HAS),
      ...use.cluster,
    },
    pools,
    ...describeGpus(observation, nodeSums),
    unlimitedPods: {
      cpu: loads.bound.count((shape) => shape.unlimitedCpu),
      memory: loads.bound.count((shape) => shape.unlimitedMemory),
    },
    storage: use.storage,
    quotaSummary: records.resourcequotas && {
      ...summarizeFullness(quotas),
      outOfSync: Object.values(quotas).filter(({ outOfSync }) => outOfSync).length,
    },
    volumeSummary: records.persistentvolumeclaims && summarizeFullness({ ...volumes, ...ephemeralVolumes }),
    coverage: coverageOf(observation),
    kubeletVersions: countKubeletVersions(nodeEntries.map(([, node]) => node)),
    resilience: judgement.resilience?.current,
    conditions,
    problems: Object.fromEntries(problems.items.map((problem) => [problemKey(problem), problem])),
    omitted: Object.values(omitted).some(Boolean) ? omitted : undefined,
    nodes: Object.fromEntries(nodeEntries),
    namespaces: withLabels(maps.namespaces.kept, records),
    quotas: maps.quotas.kept,
    volumes: maps.volumes.kept,
    ephemeralVolumes,
  };
}

/** Writes `names` even where nothing added to them: they are known to be zero, and absent would mean unknown. */
function writeKnown(amounts: Amounts, names: readonly string[]): ResourceList {
  return writeAmounts(addAmounts(new Map(names.map((name) => [name, 0n])), amounts));
}

function describeNamespaces(loads: Loads, use: Use, sum: Sum): ClusterStatus["namespaces"] {
  const bound = loads.bound.byNamespace();
  const pending = loads.pending.byNamespace();
  const withClaims = [...use.namespaces].filter(([, { storage }]) => storage?.claims).map(([name]) => name);
  const names = [...new Set([...bound.keys(), ...pending.keys(), ...withClaims])].sort();
  return Object.fromEntries(
    names.map((name): [string, NamespaceStatus] => {
      const load = bound.get(name) ?? NO_LOAD;
      const waiting = pending.get(name);
      return [
        name,
        {
          requested: writeKnown(sum(load, "requests"), EVERY_POD_HAS),
          limits: writeAmounts(sum(load, "limits")),
          pending: waiting && writeAmounts(sum(waiting, "requests")),
          ...use.namespaces.get(name),
        },
      ];
    }),
  );
}
