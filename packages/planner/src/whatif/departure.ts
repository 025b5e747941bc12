/** What becomes of nodes that are lost or drained, and of the pods on them. */

import { eachInSteps, extended, mapInSteps, NO_AMOUNTS, type Work } from "@fleetstat/core/model";
import { CORDON } from "../filters/node-rules.ts";
import { type Cluster, isPlaceholder, staysWithItsNode } from "../model/cluster.ts";
import { Layout } from "../model/layout.ts";
import type { Resident } from "../model/residents.ts";
import type { NodeFacts, PodFacts } from "../objects/records.ts";

export const UNREACHABLE = "node.kubernetes.io/unreachable";
const UNREACHABLE_TAINTS = ["NoSchedule", "NoExecute"].map((effect) => ({ key: UNREACHABLE, effect }));

const FATES = {
  deleted: (node: NodeFacts): NodeFacts =>
    extended(node, { isGone: true, labels: {}, taints: [], allocatable: NO_AMOUNTS }),
  unreachable: (node: NodeFacts): NodeFacts => ({ ...node, taints: [...node.taints, ...UNREACHABLE_TAINTS] }),
  cordoned: (node: NodeFacts): NodeFacts => ({ ...node, cordoned: true, taints: [...node.taints, CORDON] }),
};

export function* changesTo(
  cluster: Cluster,
  nodes: readonly number[],
  fate: keyof typeof FATES,
): Work<Map<number, NodeFacts>> {
  return new Map(yield* mapInSteps(nodes, (node) => [node, FATES[fate](cluster.nodes.at(node))]));
}

export interface Departing {
  /** A controller makes a replacement of each. */
  replaced: Resident[];
  bare: Resident[];
  /** Placeholders, and pods that are on their way out or in already. Nobody misses them. */
  unmissed: Resident[];
  /** DaemonSet and static pods. */
  staying: Resident[];
}

export function* podsOn(cluster: Cluster, nodes: readonly number[]): Work<Departing> {
  const departing: Departing = { replaced: [], bare: [], unmissed: [], staying: [] };
  for (const node of nodes) {
    for (const resident of cluster.residents.on(node)) departing[groupOf(resident.pod)].push(resident);
    yield;
  }
  return departing;
}

export function groupOf(pod: PodFacts): keyof Departing {
  if (staysWithItsNode(pod)) return "staying";
  if (isPlaceholder({ pod }) || pod.releasedAt !== undefined || pod.node === undefined) return "unmissed";
  return pod.owner ? "replaced" : "bare";
}

/** One move of pods: which nodes change, and which pods are taken off them. */
export interface Departure {
  cluster: Cluster;
  changes?: ReadonlyMap<number, NodeFacts>;
  removed: readonly Resident[];
  /** Those of them that need a new node. */
  moving: readonly Resident[];
}

export function* layoutAfter({ cluster, changes, removed }: Departure, isHopeful = false): Work<Layout> {
  yield;
  const layout = new Layout(cluster, { changes, isHopeful });
  yield;
  yield* removeAll(layout, removed);
  return layout;
}

export function* removeAll(layout: Layout, residents: readonly Resident[]): Work {
  yield* eachInSteps(residents, (resident) => {
    if (layout.has(resident)) layout.remove(resident);
  });
}
