/** Each pool's figures, and how far it may grow. */

import { clipped } from "@fleetstat/core/format";
import {
  type Amounts,
  addAmounts,
  areEqual,
  compareText,
  getOrCreate,
  isGpu,
  NANO,
  type ResourceList,
  writeAmounts,
} from "@fleetstat/core/model";
import { MAX_POOLS, type PoolStatus } from "@fleetstat/core/protocol";
import {
  canBuyAny,
  countMachines,
  hasGoneQuiet,
  headroomOf,
  type JoinedGroup,
  lastingTaints,
  machineSizesOf,
  type Pool,
  shortNameOf,
  type Taint,
  templateOf,
} from "@fleetstat/planner";
import type { NodeRecord } from "../observe/node.ts";
import { repels } from "../observe/node-taints.ts";
import type { Observation } from "../observe/observation.ts";
import { kindOfResource } from "./gpu-kinds.ts";
import { sinceText } from "./judgement.ts";

const MOST_LISTED = 5;
const MOST_MACHINES = 32;
const MAX_TEXT_LENGTH = 100;
const MAX_BLOCKED_LENGTH = 400;
/** A pool's figures stay in a hub's memory, so they are of no more than these and the devices. */
const USUAL = ["cpu", "memory", "pods"];
const MOST_RESOURCES = 8;
/** Their share of the summary, which a hub refuses when it is too long. */
const MAX_POOLS_BYTES = 64 * 1024;

export interface NodeSums {
  requested: Amounts;
  placeholders: Amounts;
  /** Absent when the node cannot take new pods. */
  room?: Amounts;
}

export function describePools(
  observation: Observation,
  all: readonly Pool<NodeRecord>[],
  sums: ReadonlyMap<string, NodeSums>,
): { pools: Record<string, PoolStatus>; omitted?: number } {
  const kept = new Map<string, PoolStatus>();
  let bytes = 0;
  for (const pool of all.toSorted((a, b) => b.nodes.length - a.nodes.length).slice(0, MAX_POOLS)) {
    const [name, status] = [clipped(pool.name, MAX_TEXT_LENGTH), describePool(pool, sums, observation)];
    bytes += Buffer.byteLength(JSON.stringify([name, status]));
    if (bytes > MAX_POOLS_BYTES) break;
    kept.set(name, status);
  }
  const byName = [...kept].sort(([a], [b]) => compareText(a, b));
  return { pools: Object.fromEntries(byName), omitted: all.length - kept.size || undefined };
}

function describePool(
  pool: Pool<NodeRecord>,
  sums: ReadonlyMap<string, NodeSums>,
  observation: Observation,
): PoolStatus {
  const { nodes } = pool;
  const apart = keepingModesApart(nodes);
  const total = (read: (node: NodeRecord) => Amounts | undefined): Amounts =>
    nodes.reduce((sum, node) => addAmounts(sum, apart(node, read(node) ?? new Map())), new Map<string, bigint>());
  const allocatable = total((node) => node.allocatable);
  const devices = [...allocatable].filter(([name, nanos]) => name.includes("/") && nanos > 0n).map(([name]) => name);
  const names = [...USUAL, ...devices.sort()].slice(0, MOST_RESOURCES);
  const write = (amounts: Amounts): ResourceList =>
    writeAmounts(new Map(names.map((name) => [name, amounts.get(name) ?? 0n])));
  const placeholders = total(({ name }) => sums.get(name)?.placeholders);
  const taints = commonTaints(pool);
  const open = nodes.filter((node) => node.taints.filter(repels).every((taint) => hasTaint(taints, taint)));
  const largest = largestRoom(
    open.flatMap((node) => {
      const room = sums.get(node.name)?.room;
      return room ? apart(node, room) : [];
    }),
  );
  return {
    nodes: nodes.length,
    spotNodes: nodes.filter(({ spot }) => spot).length || undefined,
    taints: commonest(taints.map(showTaint)),
    instanceTypes: commonest(nodes.map(({ instanceType }) => instanceType)),
    machines: countMachines(nodes).slice(0, MOST_MACHINES),
    zones: commonest(nodes.map(({ zone }) => zone))?.sort(),
    allocatable: write(allocatable),
    requested: write(total(({ name }) => sums.get(name)?.requested)),
    available: write(total(({ name }) => sums.get(name)?.room)),
    placeholders: placeholders.size > 0 ? write(placeholders) : undefined,
    largestPod:
      largest && writeAmounts(new Map([...largest].filter(([name]) => name !== "pods" && names.includes(name)))),
    scaling: describeScaling(pool, names, observation),
  };
}

/**
 * Where some of a pool's nodes offer whole GPUs under a resource and others shares or slices, those go by the resource
 * with `.shared` or `.slice` after it, so that no sum has both.
 */
function keepingModesApart(nodes: readonly NodeRecord[]): (node: NodeRecord, amounts: Amounts) => Amounts {
  const modes = new Map<string, Set<string | undefined>>();
  for (const node of nodes)
    for (const [resource, nanos] of node.allocatable)
      if (nanos > 0n && isGpu(resource))
        getOrCreate(modes, resource, () => new Set()).add(kindOfResource(resource, node)?.mode);
  const mixed = [...modes].flatMap(([resource, { size }]) => (size > 1 ? resource : []));
  if (mixed.length === 0) return (_node, amounts) => amounts;
  return (node, amounts) => {
    const renamed = new Map<string, bigint>();
    for (const [resource, nanos] of amounts) {
      const mode = mixed.includes(resource) ? kindOfResource(resource, node)?.mode : undefined;
      addAmounts(renamed, new Map([[mode && mode !== "whole" ? `${resource}.${mode}` : resource, nanos]]));
    }
    return renamed;
  };
}

export const showTaint = ({ key, value, effect }: Taint): string => `${key}${value ? `=${value}` : ""}:${effect}`;

const hasTaint = (taints: readonly Taint[], { key }: Taint): boolean => taints.some((taint) => taint.key === key);

function commonTaints({ nodes, nodePool }: Pool<NodeRecord>): Taint[] {
  const [first = nodePool?.taints ?? [], ...others] = nodes.map(lastingTaints);
  return first.filter((taint) => repels(taint) && others.every((taints) => hasTaint(taints, taint)));
}

/** Absent for none. */
function commonest(values: (string | undefined)[]): string[] | undefined {
  const counts = new Map<string, number>();
  for (const value of values) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  const sorted = [...counts].sort(([a, countA], [b, countB]) => countB - countA || compareText(a, b));
  return counts.size > 0 ? sorted.slice(0, MOST_LISTED).map(([value]) => clipped(value, MAX_TEXT_LENGTH)) : undefined;
}

function largestRoom(rooms: Amounts[]): Amounts | undefined {
  const order = (a: Amounts, b: Amounts, name: string): number => Number((b.get(name) ?? 0n) - (a.get(name) ?? 0n));
  const usable = rooms.filter((room) => room.get("cpu") && room.get("memory"));
  const isLarger = (a: Amounts, b: Amounts): boolean => {
    const bySize = order(a, b, "cpu") || order(a, b, "memory");
    // Of equal ones the same is taken, in whatever order the nodes came.
    return bySize === 0 ? !areEqual(a, b) && [...a].sort().join() > [...b].sort().join() : bySize < 0;
  };
  return usable.reduce<Amounts | undefined>((best, room) => (!best || isLarger(room, best) ? room : best), undefined);
}

function describeScaling(
  { groups, nodePool, nodes }: Pool<NodeRecord>,
  names: string[],
  { autoscaler, now }: Observation,
): PoolStatus["scaling"] {
  if (nodePool) {
    // What is left under its limits is no room, if it buys no machine.
    const share = BigInt(canBuyAny(nodePool, machineSizesOf(nodePool, nodes)));
    const left = [...nodePool.headroom].sort().slice(0, MOST_RESOURCES);
    const headroom = writeAmounts(new Map(left.map(([name, nanos]) => [name, nanos * share])));
    return { by: "karpenter", headroom, blocked: nodePool.blocked && clipped(nodePool.blocked, MAX_BLOCKED_LENGTH) };
  }
  if (groups.length === 0) return undefined;
  const sum = (read: (group: JoinedGroup) => number): number => groups.reduce((total, group) => total + read(group), 0);
  return {
    by: "cluster-autoscaler",
    headroom: writeAmounts(new Map([["nodes", BigInt(sum(headroomOf)) * NANO], ...resourcesOfHeadroom(groups, names)])),
    blocked: showBlocked(groups),
    minNodes: sum(({ min }) => min),
    maxNodes: sum(({ max }) => max),
    unmatchedNodes: sum((group) => (group.nodes.length === 0 ? group.target : 0)) || undefined,
    // A fresh time would change with every loop of the autoscaler.
    asOf: hasGoneQuiet(autoscaler, now) ? sinceText(autoscaler?.updatedAt) : undefined,
  };
}

/** Empty when a group that can grow has no node to tell its shape by. */
function resourcesOfHeadroom(groups: JoinedGroup[], names: string[]): Amounts {
  const total = new Map<string, bigint>();
  for (const group of groups) {
    const template = templateOf(group.nodes);
    if (!template && headroomOf(group) > 0) return new Map();
    if (template) addAmounts(total, template.allocatable, BigInt(headroomOf(group)));
  }
  return new Map([...total].filter(([name]) => names.includes(name)));
}

export function showBlocked(groups: readonly JoinedGroup[]): string | undefined {
  const blocked = groups.filter((group) => group.blocked).sort((a, b) => compareText(a.name, b.name));
  const [first] = blocked;
  if (!first) return undefined;
  return blocked.length === groups.length ? first.blocked : `its group ${shortNameOf(first)}: ${first.blocked}`;
}
