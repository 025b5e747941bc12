/** A cluster's pods, sorted and summed once for all the questions about one moment. */

import { getOrCreate, type Work } from "@fleetstat/core/model";
import type { Placement } from "../objects/pod-placement.ts";
import type { PodShape } from "../objects/pod-shape.ts";
import type { ClusterRecords, NodeFacts, PodFacts } from "../objects/records.ts";
import { demandsOf } from "./demands.ts";
import { LabelIndex, type Labelled } from "./label-index.ts";
import { Nodes } from "./nodes.ts";
import { copyOf } from "./pools.ts";

const PODS_PER_STEP = 2000;

export interface KeyedPod {
  /** `namespace/name` */
  key: string;
  pod: PodFacts;
}

/** A pod that holds room on a node. */
export interface Resident extends KeyedPod, Labelled {
  node: number;
}

export const workloadOf = ({ key, pod }: KeyedPod): string => pod.owner?.subject ?? `pod/${key}`;
export const priorityOf = ({ pod }: KeyedPod): number => pod.shape.placement.priority;
export const isPlaceholder = (pod: KeyedPod): boolean => priorityOf(pod) < 0;

export const staysWithItsNode = ({ owner }: PodFacts): boolean => owner?.kind === "daemonset" || owner?.kind === "node";

export function claimKeysOf({ shape, claims }: PodFacts): string[] {
  return claims?.split(",").map((name) => `${shape.namespace}/${name}`) ?? [];
}

export class Cluster {
  readonly records: ClusterRecords;
  readonly nodes: Nodes;
  readonly residents = new LabelIndex<Resident>();
  readonly residentsOn: Resident[][];
  /** Those of negative priority. */
  readonly placeholders: Resident[] = [];
  readonly pending: KeyedPod[] = [];
  /** The residents that have required anti-affinity, by their rules. */
  readonly repelling = new Map<Placement, Resident[]>();
  readonly usersOfClaim = new Map<string, Resident[]>();
  /** Those that have a pod, with how many of their pods are on a ready node and not being deleted. */
  readonly workloads = new Map<string, number>();
  lowestPriority = Number.POSITIVE_INFINITY;
  /** Of the pods that are not placeholders. */
  lowestOrdinaryPriority = Number.POSITIVE_INFINITY;
  readonly #requested = new Map<string, Float64Array>();
  /** What the last shape asks for, and where that is summed. Replicas come one after another. */
  #last?: { shape: PodShape; demands: { sums: Float64Array; amount: number }[] };

  /** The records may change while this is paused. It is of the moment at which it began. */
  static *of(records: ClusterRecords): Work<Cluster> {
    const [nodes, keys, pods] = [[...records.nodes.values()], [...records.pods.keys()], [...records.pods.values()]];
    yield;
    const cluster = new Cluster(records, nodes);
    let place = 0;
    for (const pod of pods) {
      if (!pod.finished) cluster.#add(keys[place] ?? "", pod);
      if (place++ % PODS_PER_STEP === 0) yield;
    }
    return cluster;
  }

  private constructor(records: ClusterRecords, nodes: NodeFacts[]) {
    this.records = records;
    this.nodes = new Nodes(nodes);
    this.residentsOn = this.nodes.list.map(() => []);
  }

  /** With a copy of each of these nodes, after those that it has. A copy has the same DaemonSet and static pods. */
  *withCopiesOf(templates: readonly NodeFacts[]): Work<Cluster> {
    const copies = templates.map((template, number) => copyOf(template, number));
    const grown = new Cluster(this.records, [...this.nodes.list, ...copies]);
    for (const [place, { key, pod }] of [...this.residents.all, ...this.pending].entries()) {
      grown.#add(key, pod);
      if (place % PODS_PER_STEP === 0) yield;
    }
    for (const { name, copyOf: template } of copies) {
      for (const { key, pod } of this.residentsOn[this.nodes.named(template) ?? -1] ?? [])
        if (staysWithItsNode(pod) && pod.releasedAt === undefined) grown.#add(`${key}-${name}`, { ...pod, node: name });
      yield;
    }
    return grown;
  }

  requested(resource: string): Float64Array {
    return getOrCreate(this.#requested, resource, () => new Float64Array(this.nodes.list.length));
  }

  #add(key: string, pod: PodFacts): void {
    const { shape, labels, owner } = pod;
    const { placement, namespace } = shape;
    // The scheduler counts a pod as on the node that it has nominated.
    const node = this.nodes.named(pod.node ?? pod.nominatedNode);
    const runs =
      pod.node !== undefined && node !== undefined && this.nodes.at(node).ready && pod.releasedAt === undefined;
    if (owner?.subject) this.workloads.set(owner.subject, (this.workloads.get(owner.subject) ?? 0) + Number(runs));
    if (node === undefined) {
      if (pod.node === undefined) this.pending.push({ key, pod });
      return;
    }
    const resident = { key, pod, node, namespace, labels };
    this.residents.add(resident);
    this.residentsOn[node]?.push(resident);
    this.lowestPriority = Math.min(this.lowestPriority, placement.priority);
    if (isPlaceholder(resident)) this.placeholders.push(resident);
    else this.lowestOrdinaryPriority = Math.min(this.lowestOrdinaryPriority, placement.priority);
    if (placement.antiAffinity.length > 0) getOrCreate(this.repelling, placement, () => []).push(resident);
    if (pod.claims)
      for (const claim of claimKeysOf(pod)) getOrCreate(this.usersOfClaim, claim, () => []).push(resident);
    for (const { sums, amount } of this.#demandsOf(shape)) sums[node] = (sums[node] ?? 0) + amount;
  }

  #demandsOf(shape: PodShape): { sums: Float64Array; amount: number }[] {
    if (this.#last?.shape !== shape) {
      // A tenant can make up names of resources, which no node has and no sum needs.
      const offered = demandsOf(shape).filter(({ resource }) => this.nodes.resources.has(resource));
      const demands = offered.map(({ resource, amount }) => ({ sums: this.requested(resource), amount }));
      this.#last = { shape, demands };
    }
    return this.#last.demands;
  }
}
