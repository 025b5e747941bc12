/** In a large cluster most nodes are alike, so only those whose loss can turn out differently are tried. */

import { compareText, type Work } from "@fleetstat/core/model";
import type { Cluster } from "../model/cluster.ts";
import { inSchedulerUnits } from "../model/nodes.ts";
import type { PodFacts } from "../objects/records.ts";
import { groupOf } from "./departure.ts";

const MOST_TRIED = 50;

/** The ways in which a pod can be hard to move, each with how much it is so. */
function traitsOf(cluster: Cluster, { shape, claims, owner }: PodFacts): [trait: string, weight: number][] {
  const { nodeRules, affinity, antiAffinity, spread, hostPorts } = shape.placement;
  const rules =
    nodeRules.terms || nodeRules.selector.length > 0 ? JSON.stringify([nodeRules.selector, nodeRules.terms]) : "";
  const isAlone = cluster.workloads.get(owner?.subject ?? "") === 1;
  const kinds = {
    claims,
    affinity: affinity.length,
    antiAffinity: antiAffinity.length,
    spread: spread.length,
    hostPorts: hostPorts.length,
  };
  return [
    ...[...shape.requests].map(([resource, nanos]): [string, number] => [
      `${rules} ${resource}`,
      inSchedulerUnits(resource, nanos),
    ]),
    ...Object.entries(kinds).flatMap(([kind, present]): [string, number][] =>
      present ? [[`${kind} ${isAlone}`, 1]] : [],
    ),
  ];
}

/** For each trait, in each pool and zone: the node with the most of it, and the node of the pod with the most. */
export function* suspectNodes(cluster: Cluster, nodes: readonly number[]): Work<number[]> {
  if (nodes.length <= MOST_TRIED) return [...nodes];
  const leaders = new Map<string, { node: number; weight: number }>();
  const enter = (contest: string, node: number, weight: number): void => {
    if (weight > (leaders.get(contest)?.weight ?? 0)) leaders.set(contest, { node, weight });
  };
  for (const node of nodes) {
    const { pool, zone } = cluster.nodes.at(node);
    const totals = new Map<string, number>();
    for (const pod of cluster.residents.podsOn(node)) {
      if (groupOf(pod) !== "replaced") continue;
      for (const [trait, weight] of traitsOf(cluster, pod)) {
        totals.set(trait, (totals.get(trait) ?? 0) + weight);
        enter(`pod ${pool} ${zone} ${trait}`, node, weight);
      }
    }
    for (const [trait, weight] of totals) enter(`node ${pool} ${zone} ${trait}`, node, weight);
    yield;
  }
  const wins = new Map<number, number>();
  for (const { node } of leaders.values()) wins.set(node, (wins.get(node) ?? 0) + 1);
  const nameOf = (node: number): string => cluster.nodes.at(node).name;
  return [...wins]
    .sort(([a, winsA], [b, winsB]) => winsB - winsA || compareText(nameOf(a), nameOf(b)))
    .slice(0, MOST_TRIED)
    .map(([node]) => node);
}
