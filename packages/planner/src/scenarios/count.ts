/** How many more of one pod the nodes take, by arithmetic. */

import { addTo, eachInSteps, type Work } from "@fleetstat/core/model";
import { KEPT_TOGETHER } from "../filters/affinity.ts";
import { KEPT_APART } from "../filters/anti-affinity.ts";
import { type Arrival, type Kin, NO_CAP, type OwnSpread, objectionOf, tighter } from "../model/arrival.ts";
import { NO_DOMAIN, type Nodes } from "../model/nodes.ts";
import { showReasons } from "./reasons.ts";

export interface Count {
  /** Whatever nodes the scheduler chooses, it places at least this many, and at most that many. */
  least: number;
  most: number;
  /** Why the two may differ. */
  dependsOn: string[];
  limitedBy(): string[];
}

export function* countRoom(arrival: Arrival, nodes: Nodes): Work<Count> {
  const counter = new Counter(arrival.kin, nodes.all.length);
  const fixed = [...arrival.filters.filter(({ room }) => !room), ...arrival.kin.filters];
  const rooms = arrival.filters.flatMap((filter) => filter.room?.bind(filter) ?? []);
  yield* eachInSteps(arrival.nodes.open, (node) => {
    const objection = objectionOf(fixed, node);
    let room = objection ? { replicas: 0, reason: objection } : NO_CAP;
    if (!objection) for (const roomOn of rooms) room = tighter(room, roomOn(node));
    counter.add(node, room.replicas, room.reason);
  });
  const { least, most } = counter.count();
  const dependsOn = [...counter.dependsOn, ...arrival.couplings];
  const isKnown = counter.isRangeKnown && arrival.couplings.length === 0;
  const limitedBy = (): string[] => showReasons(arrival, nodes, (node) => counter.reasons[node]);
  return { least: isKnown ? least : 0, most, dependsOn, limitedBy };
}

/** Applies the rules that tie a pod's replicas to each other, to the room that each node has by itself. */
class Counter {
  readonly reasons: (string | undefined)[];
  readonly dependsOn = new Set<string>();
  isRangeKnown = true;
  readonly #kin: Kin;
  readonly #rooms: Float64Array;
  /** The nodes that have any room. */
  readonly #open: number[] = [];

  constructor(kin: Kin, nodes: number) {
    this.#kin = kin;
    this.reasons = new Array(nodes);
    this.#rooms = new Float64Array(nodes);
  }

  add(node: number, room: number, reason: string): void {
    if (room > 0) this.#open.push(node);
    this.#rooms[node] = room;
    const isKeptApart = room > 0 && this.#kin.apart.some(({ domainOf }) => domainOf[node] !== NO_DOMAIN);
    this.reasons[node] = isKeptApart ? KEPT_APART : reason;
  }

  count(): { least: number; most: number } {
    const { ownSpreads, together } = this.#kin;
    const open = this.#open;
    const total = this.#across(open);
    const spread = Math.min(total, ...ownSpreads.map((each) => this.#spreadOver(each, open, total)));
    if (ownSpreads.length + Math.sign(together.length) > 1)
      this.#giveUp("the nodes that the scheduler chooses under its several rules of spread and affinity");
    if (together.length === 0 || total === 0) return { least: spread, most: spread };

    const byDomains = groupedBy(open, (node) => together.map(({ domainOf }) => domainOf[node]).join());
    const groups = [...byDomains.values()].map((group) => ({ group, count: this.#across(group) }));
    groups.sort((a, b) => b.count - a.count);
    for (const { group } of groups.slice(1)) for (const node of group) this.reasons[node] = KEPT_TOGETHER;
    this.dependsOn.add(`the ${together[0]?.key} that the scheduler gives its first pod`);
    return { least: groups.at(-1)?.count ?? 0, most: Math.min(spread, groups[0]?.count ?? 0) };
  }

  /** Each domain fills up to `maxSkew` above the lowest that any domain can reach. */
  #spreadOver({ tally, maxSkew, domains, hasTooFewDomains, reason }: OwnSpread, open: number[], total: number): number {
    const groups = groupedBy(open, (node) => tally.topology.domainOf[node]);
    const figures = domains.map((domain) => {
      const group = groups.get(domain) ?? [];
      return { group, has: tally.inDomain(domain), room: this.#across(group) };
    });
    if (sum(figures.map(({ room }) => room)) !== total)
      this.#giveUp("anti-affinity over domains that its spread divides");
    const lowest = hasTooFewDomains
      ? 0
      : figures.reduce((least, { has, room }) => Math.min(least, has + room), Number.POSITIVE_INFINITY);
    let count = 0;
    for (const { group, has, room } of figures) {
      const allowed = Math.max(0, lowest + maxSkew - has);
      if (allowed < room) for (const node of group) this.reasons[node] = reason;
      count += Math.min(allowed, room);
    }
    return count;
  }

  /**
   * Under anti-affinity to itself. Where domains nest, as hosts do in zones, that is one for each outermost domain. Where they
   * cross, it depends on the scheduler's choices, and this is the most that it can be.
   */
  #across(nodes: readonly number[]): number {
    const [only, another] = this.#kin.apart;
    if (!only) return this.#roomOf(nodes);
    if (!another) {
      const domains = new Set(nodes.map((node) => only.domainOf[node]));
      domains.delete(NO_DOMAIN);
      return domains.size + this.#roomOf(nodes.filter((node) => only.domainOf[node] === NO_DOMAIN));
    }
    const memberships = nodes.map((node) => this.#apartDomainsOf(node));
    const sizes = new Map<string, number>();
    for (const domain of memberships.flat()) sizes.set(domain, (sizes.get(domain) ?? 0) + 1);
    const outermost = new Map<string, string>();
    const counted = new Set<string>();
    for (const domains of memberships.filter(({ length }) => length > 0)) {
      const widest = domains.reduce((a, b) => ((sizes.get(b) ?? 0) > (sizes.get(a) ?? 0) ? b : a));
      counted.add(widest);
      for (const domain of domains) {
        if ((outermost.get(domain) ?? widest) !== widest)
          this.#giveUp("affinity.podAntiAffinity over topology keys that cross");
        outermost.set(domain, widest);
      }
    }
    const unbounded = nodes.filter((_, place) => memberships[place]?.length === 0);
    return counted.size + this.#roomOf(unbounded);
  }

  #roomOf(nodes: readonly number[]): number {
    return nodes.reduce((total, node) => total + (this.#rooms[node] ?? 0), 0);
  }

  /** A node without a key is in none of that key's domains. */
  #apartDomainsOf(node: number): string[] {
    return this.#kin.apart.flatMap(({ key, domainOf }) =>
      domainOf[node] === NO_DOMAIN ? [] : `${key} ${domainOf[node]}`,
    );
  }

  #giveUp(cause: string): void {
    this.isRangeKnown = false;
    this.dependsOn.add(cause);
  }
}

export const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

function groupedBy<Key>(nodes: readonly number[], keyOf: (node: number) => Key): Map<Key, number[]> {
  const groups = new Map<Key, number[]>();
  for (const node of nodes) addTo(groups, keyOf(node), node);
  return groups;
}
