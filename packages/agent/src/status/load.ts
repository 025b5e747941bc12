/** Adds up the pods: by node, by namespace and for the cluster. */

import { type Amounts, addAmounts } from "@fleetstat/core/model";
import type { PodShape } from "@fleetstat/planner";
import type { NodeRecord } from "../observe/node.ts";
import type { PodRecord } from "../observe/pod.ts";

/** A set of pods, counted by shape so that replicas cost one multiplication rather than an addition each. */
export class Load {
  readonly shapes = new Map<PodShape, number>();

  add(shape: PodShape): void {
    this.shapes.set(shape, (this.shapes.get(shape) ?? 0) + 1);
  }

  sum(side: "requests" | "limits"): Map<string, bigint> {
    const total = new Map<string, bigint>();
    for (const [shape, count] of this.shapes) addAmounts(total, shape[side], BigInt(count));
    return total;
  }

  count(test: (shape: PodShape) => boolean): number {
    let total = 0;
    for (const [shape, count] of this.shapes) if (test(shape)) total += count;
    return total;
  }

  /** The requests of the pods of negative priority. */
  heldByPlaceholders(): Map<string, bigint> {
    const total = new Map<string, bigint>();
    for (const [shape, count] of this.shapes)
      if (shape.placement.priority < 0) addAmounts(total, shape.requests, BigInt(count));
    return total;
  }

  byNamespace(): Map<string, Load> {
    const loads = new Map<string, Load>();
    for (const [shape, count] of this.shapes) loadIn(loads, shape.namespace).shapes.set(shape, count);
    return loads;
  }
}

function loadIn(loads: Map<string, Load>, key: string): Load {
  const load = loads.get(key) ?? new Load();
  if (load.shapes.size === 0) loads.set(key, load);
  return load;
}

export interface Loads {
  /** Virtual nodes too. A node without pods is absent. */
  byNode: Map<string, Load>;
  /** On real nodes. */
  bound: Load;
  pending: Load;
}

/** A pod bound to a node that no longer exists is in none of the loads: nothing holds its resources. */
export function tallyPods(pods: Iterable<PodRecord>, nodes: ReadonlyMap<string, NodeRecord>): Loads {
  const loads: Loads = { byNode: new Map(), bound: new Load(), pending: new Load() };
  for (const { shape, node, finished } of pods) {
    if (finished) continue;
    if (node === undefined) {
      loads.pending.add(shape);
      continue;
    }
    loadIn(loads.byNode, node).add(shape);
    if (nodes.get(node)?.virtual === false) loads.bound.add(shape);
  }
  return loads;
}

/** What is left of each allocatable resource. An overcommitted one has nothing left, and so has a node with no slot for a pod. */
export function roomLeft(allocatable: Amounts, requested: Amounts): Map<string, bigint> {
  const room = new Map<string, bigint>();
  const slots = allocatable.get("pods");
  const hasSlot = slots === undefined || slots > (requested.get("pods") ?? 0n);
  for (const [name, value] of allocatable) {
    const left = value - (requested.get(name) ?? 0n);
    room.set(name, hasSlot && left > 0n ? left : 0n);
  }
  return room;
}
