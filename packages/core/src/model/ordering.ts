/** The order in which people want to see a cluster's entries. */

import { percentOf, type ResourceList, toUnits } from "./amounts.ts";
import { compareText } from "./json.ts";
import { type NodeState, nodeSeverity } from "./nodes.ts";

export type Named<Entry> = Entry & { name: string };

interface Loaded {
  requested: ResourceList;
  allocatable: ResourceList;
}

/** By name. */
export function namedEntries<Entry>(entries: Record<string, Entry>): Named<Entry>[] {
  return Object.entries(entries)
    .map(([name, entry]) => ({ ...entry, name }))
    .sort((a, b) => compareText(a.name, b.name));
}

function mostFirst<Entry>(entries: Record<string, Entry>, weigh: (entry: Entry) => number): Named<Entry>[] {
  return namedEntries(entries)
    .map((entry) => ({ entry, weight: weigh(entry) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ entry }) => entry);
}

/** The larger of its CPU and its memory requested, in percent. */
export function nodeLoad({ requested, allocatable }: Loaded): number {
  return Math.max(...["cpu", "memory"].map((resource) => percentOf(requested[resource], allocatable[resource]) ?? 0));
}

/** Grows with how unwell a node is, and then with its load. */
export function nodeConcern(node: Loaded & NodeState): number {
  return nodeSeverity(node) * 1e6 + nodeLoad(node);
}

export function unwellFirst<Node extends Loaded & NodeState>(nodes: Record<string, Node>): Named<Node>[] {
  return mostFirst(nodes, nodeConcern);
}

export function largestFirst<Entry extends { requested: ResourceList }>(
  namespaces: Record<string, Entry>,
): Named<Entry>[] {
  return mostFirst(namespaces, ({ requested }) => toUnits(requested.cpu) ?? 0);
}

export function fullestFirst<Entry extends { percent?: number }>(entries: Record<string, Entry>): Named<Entry>[] {
  return mostFirst(entries, ({ percent }) => percent ?? -1);
}
