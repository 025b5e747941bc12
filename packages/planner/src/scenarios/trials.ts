/** With several kinds of pod, what is placed depends on the order in which they come. So many orders are tried. */

import { eachInSteps, getOrCreate, mapInSteps, trimmed, type Work } from "@fleetstat/core/model";
import type { Verdict } from "@fleetstat/core/protocol";
import type { Arrival } from "../model/arrival.ts";
import { demandsOf } from "../model/demands.ts";
import type { Layout } from "../model/layout.ts";
import { Chooser, type Manner } from "./chooser.ts";
import { sum } from "./count.ts";
import { Random } from "./random.ts";
import { type Play, playOut, type Ticket, type Trial, takeBack } from "./trial.ts";

/** A round of trials ends when it has looked at this many nodes, which unlike a time gives the same answer on any machine. */
const LOOKS_PER_ROUND = 250_000;
const LOOKS_PER_TRIAL = 60_000;
const SMALLEST_SAMPLE = 20;

type Order = "given" | "reversed" | "smallestFirst" | "largestFirst" | "hardestFirst" | "byWorkload" | "byPod";

interface Round {
  fewest: number;
  most: number;
  /** The last two are repeated. */
  orders: Order[];
  manners: Manner[];
}

const LIKELY: Round = {
  fewest: 4,
  most: 96,
  orders: ["smallestFirst", "given", "largestFirst", "reversed", "byWorkload", "byPod"],
  manners: ["roomiest", "spreading", "roomiest"],
};
const UNLIKELY: Round = {
  fewest: 2,
  most: 192,
  orders: ["hardestFirst", "largestFirst", "hardestFirst", "byWorkload", "byPod"],
  manners: ["tightest", "tightest", "any"],
};

export interface Outcome {
  verdict: Verdict;
  /** For `no` the best trial, and otherwise the worst of the likely ones. */
  shown: Trial;
}

export class Trials {
  readonly #layout: Layout;
  readonly #tickets: readonly Ticket[];
  readonly #rivals: readonly Ticket[];
  readonly #play: Play;
  #groups?: Group[];

  /** `rivals` are placed first where they fit, and do not count where they do not. */
  constructor(layout: Layout, tickets: readonly Ticket[], rivals: readonly Ticket[] = [], play: Play = playOut) {
    this.#play = play;
    this.#layout = layout;
    this.#tickets = tickets;
    this.#rivals = rivals;
  }

  /** `yes`: every likely trial places them all. `no`: no trial does, however it packs them. */
  *judge(): Work<Outcome> {
    const likely = yield* this.#run(
      LIKELY,
      this.#rivals,
      ({ best, worst }) => best.left.length === 0 && worst.left.length > 0,
    );
    if (likely.best.left.length === 0)
      return { verdict: likely.worst.left.length === 0 ? "yes" : "maybe", shown: likely.worst };
    const unlikely = yield* this.#run(UNLIKELY, [], ({ best }) => best.left.length === 0);
    if (unlikely.best.left.length === 0) return { verdict: "maybe", shown: likely.worst };
    return { verdict: "no", shown: unlikely.best.left.length < likely.best.left.length ? unlikely.best : likely.best };
  }

  /** Whether they are all placed even when nodes are chosen badly. */
  *areSafe(): Work<boolean> {
    const { worst } = yield* this.#run(UNLIKELY, this.#rivals, (seen) => seen.worst.left.length > 0);
    return worst.left.length === 0;
  }

  /** The nodes that they take when each goes to the first that has room. */
  *frugalNodes(): Work<Set<number>> {
    const random = new Random(0);
    const trial = yield* playOut(
      yield* this.#inOrder("hardestFirst", random),
      new Chooser(this.#layout, "first", random, 1),
      [],
    );
    yield* takeBack(trial);
    const pinned = new Set(this.#tickets.flatMap(({ arrival, node }) => (node === undefined ? [] : arrival)));
    return new Set(trial.placed.filter(({ arrival }) => !pinned.has(arrival)).map(({ node }) => node));
  }

  *#run(round: Round, rivals: readonly Ticket[], isSettled: (seen: Extremes) => boolean): Work<Extremes> {
    const { fewest, most, orders, manners } = round;
    const sample = Math.max(SMALLEST_SAMPLE, LOOKS_PER_TRIAL / this.#tickets.length);
    let seen: Extremes | undefined;
    let looks = 0;
    for (let number = 0; ; number++) {
      const random = new Random(number);
      const chooser = new Chooser(this.#layout, manners[number % manners.length] ?? "any", random, sample);
      const order = orders[number] ?? orders.at(-1 - (number % 2)) ?? "byPod";
      const queue = yield* this.#inOrder(order, random);
      yield;
      const trial = yield* this.#play(queue, chooser, random.shuffled(rivals));
      yield* takeBack(trial);

      seen ??= { best: trial, worst: trial };
      if (trial.left.length < seen.best.left.length) seen.best = trial;
      if (trial.left.length > seen.worst.left.length) seen.worst = trial;
      looks += chooser.looks;
      if (isSettled(seen) || number + 1 >= most || (number + 1 >= fewest && looks >= LOOKS_PER_ROUND)) return seen;
    }
  }

  *#inOrder(order: Order, random: Random): Work<Ticket[]> {
    if (order === "byPod") return random.shuffled(this.#tickets);
    this.#groups ??= yield* groupsOf(this.#tickets, this.#layout);
    const groups = this.#groups;
    const ordered = {
      given: () => groups,
      reversed: () => groups.toReversed(),
      smallestFirst: () => groups.toSorted((a, b) => a.size - b.size),
      largestFirst: () => groups.toSorted((a, b) => b.size - a.size),
      hardestFirst: () => groups.toSorted((a, b) => a.choices - b.choices || b.size - a.size),
      byWorkload: () => random.shuffled(groups),
    };
    const queue: Ticket[] = [];
    yield* eachInSteps(ordered[order](), ({ tickets }) => {
      for (const ticket of tickets) queue.push(ticket);
    });
    return queue;
  }
}

/** The pods of one arrival, with how large they are and how much choice they have. */
interface Group {
  tickets: Ticket[];
  size: number;
  choices: number;
}

function* groupsOf(tickets: readonly Ticket[], layout: Layout): Work<Group[]> {
  const largest = new Map<string, number>();
  const largestOf = (resource: string): number =>
    getOrCreate(largest, resource, () => layout.nodes.allocatable(resource).reduce((a, b) => Math.max(a, b), 1));
  const groupFor = ({ arrival: { pods, nodes, filters, kin }, node }: Ticket): Group => ({
    tickets: [],
    size: sum(demandsOf(pods.shape).map(({ resource, amount }) => amount / largestOf(resource))),
    choices: node === undefined ? nodes.open.length / (filters.length + kin.filters.length) : 0,
  });
  const groups = new Map<Arrival, Group>();
  yield* eachInSteps(tickets, (ticket) =>
    getOrCreate(groups, ticket.arrival, () => groupFor(ticket)).tickets.push(ticket),
  );
  return yield* mapInSteps(groups.values(), ({ tickets, size, choices }) => ({
    tickets: trimmed(tickets),
    size,
    choices,
  }));
}

interface Extremes {
  best: Trial;
  worst: Trial;
}
