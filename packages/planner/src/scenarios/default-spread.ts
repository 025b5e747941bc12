/** Unless a pod has spread constraints of its own, the scheduler prefers nodes and zones with few of its workload's pods. */

import type { Nodes } from "../model/nodes.ts";
import { Tally } from "../model/tally.ts";

const ZONE = "topology.kubernetes.io/zone";
/** Beside 1 for free room, and 1 for balanced room. */
const WEIGHT = 2;
/** It adds each default skew, less one, to every node's crowding, which softens the differences. They are 3 and 5. */
const SOFTENING = 6;

export class DefaultSpread {
  readonly #onNode = new Map<number, number>();
  readonly #inZone: Tally;
  readonly #nodeWeight: number;
  readonly #zoneWeight: number;
  #mostOnNode = 0;
  #mostInZone = 0;

  /** `siblings` has the node of each pod that the workload has. */
  constructor(nodes: Nodes, siblings: readonly number[]) {
    const zones = nodes.topology(ZONE);
    this.#inZone = new Tally(zones);
    this.#nodeWeight = Math.log(nodes.all.length + 2);
    this.#zoneWeight = Math.log(zones.nodesWith.size + 2);
    for (const node of siblings) this.add(node);
  }

  add(node: number): void {
    const onNode = (this.#onNode.get(node) ?? 0) + 1;
    this.#onNode.set(node, onNode);
    this.#inZone.add(node, 1);
    this.#mostOnNode = Math.max(this.#mostOnNode, onNode);
    this.#mostInZone = Math.max(this.#mostInZone, this.#inZone.around(node));
  }

  /** What it takes off a node's score. */
  penalty(node: number): number {
    const crowding = this.#crowding(this.#onNode.get(node) ?? 0, this.#inZone.around(node));
    return (WEIGHT * crowding) / (this.#crowding(this.#mostOnNode, this.#mostInZone) + SOFTENING);
  }

  #crowding(onNode: number, inZone: number): number {
    return onNode * this.#nodeWeight + inZone * this.#zoneWeight;
  }
}
