import { NO_DOMAIN, type Topology } from "./nodes.ts";

/** How many of some pods are in each domain of a topology. */
export class Tally {
  readonly topology: Topology;
  /** With a 1 for each node whose pods count. Absent when all do. */
  readonly #counted?: Uint8Array;
  /** A domain with none is absent. */
  readonly #counts = new Map<number, number>();
  #least?: number;

  constructor(topology: Topology, counted?: Uint8Array) {
    this.topology = topology;
    this.#counted = counted;
  }

  get isEmpty(): boolean {
    return this.#counts.size === 0;
  }

  add(node: number, change: number): void {
    const domain = this.topology.domainOf[node] ?? NO_DOMAIN;
    if (domain === NO_DOMAIN || this.#counted?.[node] === 0) return;
    const count = this.inDomain(domain) + change;
    if (count === 0) this.#counts.delete(domain);
    else this.#counts.set(domain, count);
    this.#least = undefined;
  }

  inDomain(domain: number): number {
    return this.#counts.get(domain) ?? 0;
  }

  /** In this node's domain. */
  around(node: number): number {
    return this.inDomain(this.topology.domainOf[node] ?? NO_DOMAIN);
  }

  /** The lowest count among this many domains. */
  least(domains: number): number {
    if (this.#counts.size < domains) return 0;
    this.#least ??= Math.min(...this.#counts.values());
    return this.#least;
  }
}
