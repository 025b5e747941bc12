import { type Amounts, addTo, divideUp, getOrCreate, matches, NANO, own, type Selector } from "@fleetstat/core/model";
import type { NodeFacts } from "../objects/records.ts";

export const NO_DOMAIN = -1;
const MILLI = NANO / 1000n;

/** The scheduler counts in millicores and whole units, and rounds each pod up. */
export function inSchedulerUnits(resource: string, nanos = 0n): number {
  return Number(divideUp(nanos, resource === "cpu" ? MILLI : NANO));
}

/** The nodes by their values of one label. Each value is a domain, known by its number. */
export interface Topology {
  key: string;
  domainOf: Int32Array;
  nodesWith: Map<string, number[]>;
}

/** A cluster's nodes. Everywhere in the planner a node is its place in this list. */
export class Nodes {
  readonly list: readonly NodeFacts[];
  readonly all: readonly number[];
  /** Those that some node has any of. */
  readonly resources = new Set<string>();
  #byName?: Map<string, number>;
  readonly #topologies = new Map<string, Topology>();
  readonly #allocatable = new Map<string, Float64Array>();

  constructor(list: readonly NodeFacts[]) {
    this.list = list;
    this.all = list.map((_, node) => node);
    // Nodes of one type share their amounts.
    for (const allocatable of new Set(list.map((node) => node.allocatable)))
      for (const [name, nanos] of allocatable) if (nanos > 0n) this.resources.add(name);
  }

  at(node: number): NodeFacts {
    return this.list[node] as NodeFacts;
  }

  named(name: string | undefined): number | undefined {
    this.#byName ??= this.#indexNames();
    return name === undefined ? undefined : this.#byName.get(name);
  }

  allocatable(resource: string): Float64Array {
    return getOrCreate(this.#allocatable, resource, () => {
      const known = new Map<Amounts, number>();
      const inUnits = ({ allocatable }: NodeFacts): number =>
        getOrCreate(known, allocatable, () => inSchedulerUnits(resource, allocatable.get(resource)));
      return new Float64Array(this.list.map(inUnits));
    });
  }

  topology(key: string): Topology {
    return getOrCreate(this.#topologies, key, () => {
      const domainOf = new Int32Array(this.list.length).fill(NO_DOMAIN);
      const nodesWith = new Map<string, number[]>();
      for (const node of this.all) {
        const value = own(this.at(node).labels, key);
        if (value === undefined) continue;
        addTo(nodesWith, value, node);
        domainOf[node] = nodesWith.get(value)?.[0] ?? node;
      }
      return { key, domainOf, nodesWith };
    });
  }

  #indexNames(): Map<string, number> {
    const byName = new Map<string, number>();
    for (const node of this.all) byName.set(this.at(node).name, node);
    return byName;
  }

  /** It looks only at the nodes that can match, since each local volume has a selector of its own. */
  matching(selector: Selector): number[] {
    const narrowing = selector.find(({ operator }) => operator === "In");
    const candidates = narrowing?.values?.flatMap((value) => this.topology(narrowing.key).nodesWith.get(value) ?? []);
    return (candidates ?? this.all).filter((node) => matches(selector, this.at(node).labels));
  }
}
