import { getOrCreate } from "@fleetstat/core/model";
import type { NodeFacts } from "../objects/records.ts";
import type { Cluster } from "./cluster.ts";
import { demandOf, demandsOf } from "./demands.ts";
import { Nodes } from "./nodes.ts";
import type { Resident } from "./residents.ts";

/** A cluster as one scenario has changed it. Making one costs nothing for each pod. */
export class Layout {
  readonly cluster: Cluster;
  readonly nodes: Nodes;
  /** The pods that were removed only might be, so a rule that they could meet is taken as met. */
  readonly isHopeful: boolean;
  readonly #removed = new Set<Resident>();
  readonly #terminated = new Set<Resident>();
  readonly #free = new Map<string, Float64Array>();
  readonly #held = new Map<string, Float64Array>();

  /** `changes` are to nodes, by their places. */
  constructor(
    cluster: Cluster,
    { isHopeful = false, changes }: { isHopeful?: boolean; changes?: ReadonlyMap<number, NodeFacts> } = {},
  ) {
    this.cluster = cluster;
    this.nodes = changes
      ? new Nodes(cluster.nodes.list.map((node, place) => changes.get(place) ?? node))
      : cluster.nodes;
    this.isHopeful = isHopeful;
  }

  /** It is being deleted, and holds its room until its kubelet says that it has ended. */
  terminate(resident: Resident): void {
    this.#terminated.add(resident);
  }

  isTerminating(resident: Resident): boolean {
    return resident.pod.releasedAt !== undefined || this.#terminated.has(resident);
  }

  has(resident: Resident): boolean {
    return !this.#removed.has(resident);
  }

  remove(resident: Resident): void {
    this.#removed.add(resident);
    for (const { resource, amount } of demandsOf(resident.pod.shape))
      if (this.nodes.resources.has(resource)) add(this.free(resource), resident.node, amount);
  }

  /** What each node has left, in the scheduler's units. Whoever places a pod subtracts from it. */
  free(resource: string): Float64Array {
    return getOrCreate(this.#free, resource, () => {
      const requested = this.cluster.requested(resource);
      return this.nodes.allocatable(resource).map((amount, node) => amount - (requested[node] ?? 0));
    });
  }

  /** What pods of negative priority hold on each node. Ask only after every removal. */
  heldByPlaceholders(resource: string): Float64Array {
    return getOrCreate(this.#held, resource, () => {
      const held = new Float64Array(this.nodes.list.length);
      const present = this.nodes.resources.has(resource)
        ? this.cluster.placeholders.filter((each) => this.has(each))
        : [];
      for (const { pod, node } of present) add(held, node, demandOf(pod.shape, resource));
      return held;
    });
  }
}

export function add(amounts: Float64Array, node: number, amount: number): void {
  amounts[node] = (amounts[node] ?? 0) + amount;
}
