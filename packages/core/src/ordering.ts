/** The order in which people want to see a cluster's entries. */

import { percentOf, toUnits } from "./amounts.ts";
import { compareText } from "./json.ts";
import { nodeSeverity } from "./problems.ts";
import type { NamespaceStatus, NodeStatus } from "./status.ts";

type Named<Entry> = Entry & { name: string };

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
export function nodeLoad({ requested, allocatable }: NodeStatus): number {
  return Math.max(...["cpu", "memory"].map((resource) => percentOf(requested[resource], allocatable[resource]) ?? 0));
}

export function unwellFirst(nodes: Record<string, NodeStatus>): Named<NodeStatus>[] {
  return mostFirst(nodes, (node) => nodeSeverity(node) * 1e6 + nodeLoad(node));
}

export function largestFirst(namespaces: Record<string, NamespaceStatus>): Named<NamespaceStatus>[] {
  return mostFirst(namespaces, ({ requested }) => toUnits(requested.cpu) ?? 0);
}

export function fullestFirst<Entry extends { percent?: number }>(entries: Record<string, Entry>): Named<Entry>[] {
  return mostFirst(entries, ({ percent }) => percent ?? -1);
}
