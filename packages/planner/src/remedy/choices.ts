/** The kinds of node that could be added for some pods, as `--add-nodes` would make them. */

import { groupedBy, sumOf } from "@fleetstat/core/model";
import { NO_POOL } from "@fleetstat/core/protocol";
import { suitsTemplate } from "../controllers/cluster-autoscaler.ts";
import { staysWithItsNode } from "../controllers/owners.ts";
import { machineOf } from "../objects/machine.ts";
import { isControlPlane } from "../objects/node-rules.ts";
import { inSchedulerUnits } from "../objects/pod-resources.ts";
import { placesOf } from "../objects/storage.ts";
import { reachesOf } from "../simulate/causes.ts";
import { inZone, nodesByPool } from "../simulate/premise.ts";
import type { NodeInfo } from "../snapshot/nodes.ts";
import type { PodGroup } from "../snapshot/pods.ts";
import { templateOf } from "../snapshot/pools.ts";
import { requestOf, requestsOf } from "../snapshot/requests.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";

export interface Choice {
  pool: string;
  like: NodeInfo;
  /** What `--add-nodes` calls it: its pool, or the node where the pool's own template is another. */
  name: string;
  /** Its pool has no such node in its zone today. */
  isRelocated: boolean;
  /** How many nodes its pool has in its zone. */
  peers: number;
}

export const keyOf = ({ name, zone }: NodeInfo): string => `${name} ${zone}`;

export function keepsOneToANode({ shape: { placement } }: PodGroup): boolean {
  const { hostPorts, antiAffinity } = placement;
  return hostPorts.length > 0 || antiAffinity.some(({ topologyKey }) => topologyKey === "kubernetes.io/hostname");
}

export class Choices {
  readonly #snapshot: Snapshot;
  /** For each pool and zone, the nodes that could be added there, the likeliest first. */
  readonly #options: Choice[][];
  readonly #daemonsOn = new Map<number, PodGroup["shape"][]>();

  constructor(snapshot: Snapshot) {
    this.#snapshot = snapshot;
    const zones = [...new Set(snapshot.nodes.list.map(({ zone }) => zone))];
    this.#options = [...nodesByPool(snapshot)].flatMap(([pool, all]) =>
      zones.map((zone) => choicesIn(pool, all, zone)),
    );
  }

  /** For each pool and zone, a node that would take the pod if it were empty. */
  suitedTo(group: PodGroup, isWanted: (like: NodeInfo) => boolean): Choice[] {
    const places = reachesOf(group, this.#snapshot).map(placesOf);
    const suits = (like: NodeInfo): boolean =>
      isWanted(like) &&
      !isControlPlane(like) &&
      suitsTemplate(group.shape, like) &&
      places.every(
        ({ nodes, zones }) => nodes.length === 0 && (zones.length === 0 || zones.includes(like.zone ?? "")),
      ) &&
      this.podsPerNode(group, like) > 0;
    return this.#options.flatMap((choices) => choices.find(({ like }) => suits(like)) ?? []);
  }

  /** The same machine, in each zone in which its pool has one. */
  inEachZone({ pool, like }: Choice): Choice[] {
    const machine = JSON.stringify(machineOf(like));
    const isSame = (other: Choice): boolean =>
      other.pool === pool && !other.isRelocated && JSON.stringify(machineOf(other.like)) === machine;
    return this.#options.flatMap((choices) => choices.find(isSame) ?? []);
  }

  /** How many such pods a new node has room for beside those of its DaemonSets. */
  podsPerNode({ shape }: PodGroup, like: NodeInfo): number {
    const daemons =
      this.#daemonsOn.get(like.index) ?? this.#snapshot.pods.on(like, staysWithItsNode).map(({ pod }) => pod.shape);
    this.#daemonsOn.set(like.index, daemons);
    const times = requestsOf(shape).map(({ resource, amount }) => {
      const room =
        inSchedulerUnits(resource, like.allocatable.get(resource)) -
        sumOf(daemons, (each) => requestOf(each, resource));
      return Math.floor(room / amount);
    });
    return Math.min(...times);
  }
}

/** The pool's own template there, then its other nodes in that zone, and then those of other zones. */
function choicesIn(pool: string, all: readonly NodeInfo[], zone: string | undefined): Choice[] {
  const peers = all.filter((node) => node.zone === zone);
  if (peers.length === 0 && zone === undefined) return [];
  const standard = inZone(templateOf(peers.length > 0 ? peers : all) as NodeInfo, zone);
  const elsewhere = zone ? distinct(all).map((each) => inZone(each, zone)) : [];
  return [standard, ...distinct(peers), ...elsewhere].map((like) => ({
    pool,
    like,
    name: like === standard && pool !== NO_POOL ? pool : like.name,
    isRelocated: !peers.includes(like),
    peers: peers.length,
  }));
}

/** In a large pool, one node of each size is enough to look at. In a small one, labels often set nodes apart too. */
function distinct(nodes: readonly NodeInfo[]): NodeInfo[] {
  if (nodes.length <= 50) return [...nodes];
  return [...groupedBy(nodes, ({ allocatable }) => allocatable).values()].flatMap((peers) => templateOf(peers) ?? []);
}
