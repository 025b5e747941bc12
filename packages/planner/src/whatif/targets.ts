import type { WhatIf } from "@fleetstat/core/protocol";
import type { Cluster } from "../model/cluster.ts";
import { poolsOf } from "../model/pools.ts";
import type { KnownCluster, NodeFacts } from "../objects/records.ts";

export interface Targets {
  /** Those of the names that the cluster has. */
  matched: string[];
  /** By their places, which stay the same when nodes are added. */
  nodes: number[];
}

export function findTargets(
  cluster: Cluster,
  { autoscaler }: KnownCluster,
  { kind, names }: Pick<WhatIf, "kind" | "names">,
): Targets {
  const { list, all } = cluster.nodes;
  const pools = kind === "pool" ? poolsOf({ nodes: new Map(list.map((node) => [node.name, node])) }, autoscaler) : [];
  const poolOf = new Map(pools.flatMap(({ name, nodes }) => nodes.map((node) => [node, name])));
  const nameOf = (node: NodeFacts): string =>
    ({ node: node.name, zone: node.zone, pool: poolOf.get(node) })[kind] ?? "";
  const wanted = new Set(names);
  const nodes = all.filter((node) => wanted.has(nameOf(cluster.nodes.at(node))));
  return { matched: [...new Set(nodes.map((node) => nameOf(cluster.nodes.at(node))))], nodes };
}
