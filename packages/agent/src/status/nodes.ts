import { plural, showSome } from "@fleetstat/core/format";
import {
  type Condition,
  type Conditions,
  compareText,
  MOST_NODES_NOT_READY,
  NODE_FAILURES,
} from "@fleetstat/core/model";
import type { NodeDescription, NodeSummary } from "@fleetstat/core/protocol";
import type { NodeRecord } from "../observe/node.ts";
import { isFailure } from "../observe/node-conditions.ts";
import { type Phases, stuckTaintOf } from "./node-phases.ts";

const isFailed = ({ faults }: NodeRecord): boolean => Object.keys(faults).some(isFailure);

export const isOfAks = ({ labels }: NodeRecord): boolean =>
  Object.keys(labels).some((key) => key.startsWith("kubernetes.azure.com/"));

/** Control-plane nodes first, each group by name. */
function namesOf(nodes: readonly NodeRecord[]): string[] {
  return nodes
    .toSorted((a, b) => Number(b.controlPlane) - Number(a.controlPlane) || compareText(a.name, b.name))
    .map(({ name }) => name);
}

export function summarizeNodes(nodes: readonly NodeRecord[], phases: Phases): NodeSummary {
  const ready = nodes.filter((node) => node.ready);
  const notReady = nodes.filter((node) => !node.ready);
  return {
    total: nodes.length,
    ready: ready.length,
    notReady: notReady.length,
    failed: nodes.filter(isFailed).length,
    cordoned: nodes.filter((node) => node.cordoned).length,
    virtual: nodes.filter((node) => node.virtual).length,
    excused: notReady.filter(({ name }) => phases.has(name)).length || undefined,
    readyNames: namesOf(ready).slice(0, 3),
    notReadyNames: namesOf(notReady).slice(0, 3),
  };
}

/** A node without its figures. */
export function describeNode(node: NodeRecord, phases: Phases, now: number): NodeDescription {
  // A node that has stopped saying has every condition Unknown, which tells nothing of any of them.
  const told = Object.entries(node.faults).filter(([type, fault]) => type === "Ready" || node.ready || fault?.certain);
  return {
    ready: node.ready,
    roles: node.roles.length > 0 ? node.roles : undefined,
    pool: node.pool,
    zone: node.zone,
    instanceType: node.instanceType,
    ...node.software,
    virtual: node.virtual || undefined,
    cordoned: node.cordoned || undefined,
    phase: phases.get(node.name),
    problems: told.length > 0 ? Object.fromEntries(told.map(([type, fault]) => [type, fault?.cause ?? ""])) : undefined,
    failed: isFailed(node) || undefined,
    initializing: phases.has(node.name) ? undefined : stuckTaintOf(node, now),
  };
}

export function nodeConditions(nodes: readonly NodeRecord[], phases: Phases): Conditions {
  const counted = nodes.filter(({ name }) => !phases.has(name));
  const failures = Object.entries(NODE_FAILURES).map(([failure, type]) => [type, failureCondition(failure, counted)]);
  return {
    NodesReady: readyCondition(nodes, counted),
    ...Object.fromEntries(failures),
    NodesWell: wellCondition(counted),
  };
}

/** Its counts are those of the summary, so that the two can be read side by side. */
function readyCondition(all: readonly NodeRecord[], counted: readonly NodeRecord[]): Condition {
  const down = counted.filter(({ ready }) => !ready);
  const notReady = all.filter(({ ready }) => !ready).length;
  const excused = notReady > down.length ? ` (${notReady - down.length} excused)` : "";
  if (down.length === 0)
    return { status: "True", reason: "NodesReady", message: `every node that should be ready is${excused}` };
  return {
    status: "False",
    reason: down.length * 2 > counted.length ? MOST_NODES_NOT_READY : "NodesNotReady",
    message: `${notReady} of ${plural(all.length, "node")} not ready${excused}: ${showSome(namesOf(down))}`,
  };
}

/** For what a problem detector on the node has found. */
function wellCondition(nodes: readonly NodeRecord[]): Condition {
  const unwell = nodes.filter(({ faults }) => Object.keys(faults).some((type) => type !== "Ready" && !isFailure(type)));
  if (unwell.length === 0)
    return { status: "True", reason: "NoNodeAffected", message: "no node reports another fault" };
  const message = `a fault is reported on ${plural(unwell.length, "node")}: ${showSome(namesOf(unwell))}`;
  return { status: "False", reason: "NodeConditions", message };
}

function failureCondition(failure: string, nodes: readonly NodeRecord[]): Condition {
  const affected = nodes.filter(({ faults }) => faults[failure]);
  const certain = affected.filter(({ faults }) => faults[failure]?.certain);
  const on = (some: NodeRecord[]): string => `on ${plural(some.length, "node")}: ${showSome(namesOf(some))}`;
  if (certain.length > 0) return { status: "False", reason: failure, message: `${failure} ${on(certain)}` };
  if (affected.length > 0)
    return { status: "Unknown", reason: "NodeStatusUnknown", message: `${failure} is unknown ${on(affected)}` };
  return { status: "True", reason: "NoNodeAffected", message: `no node has ${failure}` };
}

/** For the ten most common versions. */
export function countKubeletVersions(
  nodes: Iterable<{ kubeletVersion?: string; virtual?: boolean }>,
): Record<string, number> {
  const counts = new Map<string, number>();
  for (const { kubeletVersion: version, virtual } of nodes)
    if (version && !virtual) counts.set(version, (counts.get(version) ?? 0) + 1);
  const commonest = [...counts].sort(([a, first], [b, second]) => second - first || compareText(a, b));
  return Object.fromEntries(commonest.slice(0, 10));
}
