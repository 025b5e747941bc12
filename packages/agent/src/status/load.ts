/** Adds up the pods: by node and by namespace. */

import { type Amounts, addAmounts, eachInSteps, getOrCreate, NO_AMOUNTS, type Work } from "@fleetstat/core/model";
import type { PodShape } from "@fleetstat/planner";
import type { Records } from "../observe/resources.ts";

/** What a set of pods comes to. */
export interface Load {
  /** One for each pod. */
  shapes: readonly PodShape[];
  requests: Amounts;
  limits: Amounts;
  /** The requests of the pods of negative priority. */
  placeholders: Amounts;
  /** How many of the pods have no limit on each. */
  unlimited: { cpu: number; memory: number };
}

/** One without pods is absent from each. */
export interface Loads {
  /** Virtual nodes too. */
  byNode: Map<string, Load>;
  /** Of the pods on real nodes, by namespace. */
  bound: Map<string, Load>;
  /** Of the pods that have no node yet, by namespace. */
  pending: Map<string, Load>;
}

export const NO_LOAD: Load = {
  shapes: [],
  requests: NO_AMOUNTS,
  limits: NO_AMOUNTS,
  placeholders: NO_AMOUNTS,
  unlimited: { cpu: 0, memory: 0 },
};

/**
 * Remembers its last sums, and adds up again only the nodes and namespaces whose pods have changed. So the report of a
 * failed node recounts no pods, and still no running sum can drift.
 */
export class PodTally {
  #last?: Loads;

  /** A pod bound to a node that no longer exists is in no namespace's load: nothing holds its resources. */
  *count({ pods, nodes }: Records): Work<Loads> {
    const shapes = { byNode: new Groups(), bound: new Groups(), pending: new Groups() };
    yield* eachInSteps(pods.values(), ({ shape, node, finished }) => {
      if (finished) return;
      if (node === undefined) return shapes.pending.add(shape.namespace, shape);
      shapes.byNode.add(node, shape);
      if (nodes.get(node)?.virtual === false) shapes.bound.add(shape.namespace, shape);
    });
    this.#last = {
      byNode: yield* shapes.byNode.sum(this.#last?.byNode),
      bound: yield* shapes.bound.sum(this.#last?.bound),
      pending: yield* shapes.pending.sum(this.#last?.pending),
    };
    return this.#last;
  }
}

class Groups {
  readonly #shapes = new Map<string, PodShape[]>();

  add(key: string, shape: PodShape): void {
    getOrCreate(this.#shapes, key, () => []).push(shape);
  }

  *sum(earlier: ReadonlyMap<string, Load> | undefined): Work<Map<string, Load>> {
    const loads = new Map<string, Load>();
    for (const [key, shapes] of this.#shapes) {
      const last = earlier?.get(key);
      const isSame = last?.shapes.length === shapes.length && last.shapes.every((shape, at) => shape === shapes[at]);
      loads.set(key, isSame ? last : yield* loadOf(shapes));
      yield;
    }
    return loads;
  }
}

function* loadOf(shapes: readonly PodShape[]): Work<Load> {
  const [requests, limits] = [new Map<string, bigint>(), new Map<string, bigint>()];
  const placeholders = new Map<string, bigint>();
  const unlimited = { cpu: 0, memory: 0 };
  yield* eachInSteps(shapes, (shape) => {
    addAmounts(requests, shape.requests);
    addAmounts(limits, shape.limits);
    if (shape.placement.priority < 0) addAmounts(placeholders, shape.requests);
    unlimited.cpu += Number(shape.unlimitedCpu);
    unlimited.memory += Number(shape.unlimitedMemory);
  });
  return {
    shapes: [...shapes],
    requests,
    limits,
    placeholders: placeholders.size > 0 ? placeholders : NO_AMOUNTS,
    unlimited,
  };
}

export function totalOf(loads: ReadonlyMap<string, Load>, side: "requests" | "limits" | "placeholders"): Amounts {
  const total = new Map<string, bigint>();
  for (const load of loads.values()) addAmounts(total, load[side]);
  return total;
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
