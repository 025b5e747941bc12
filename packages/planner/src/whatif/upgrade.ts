/** Drains a pool as an upgrade does: one node at a time, each replaced by a copy before the next. */

import { getOrCreate, type Work } from "@fleetstat/core/model";
import { GONE } from "../filters/node-rules.ts";
import type { Arrival } from "../model/arrival.ts";
import type { Chooser } from "../scenarios/chooser.ts";
import { placeAll, placeEach, type Ticket, type Trial } from "../scenarios/trial.ts";
import type { Relocation } from "./relocation.ts";

/** A pending pod that finds no node looks at every one again in each step. A trial spends this many looks on that at most. */
const LOOKS_FOR_PENDING = 1_000_000;

export class Upgrade {
  /** Why each was stranded, when it first was. */
  readonly reasons = new Map<Arrival, string>();
  /** Whether a trial gave up on pending pods that might still have taken room. */
  hasDroppedPending = false;
  readonly #relocation: Relocation;
  readonly #old: readonly number[];
  /** The steps in which each node takes pods. */
  readonly #spans = new Map<number, { from: number; until: number }>();
  #step = 0;

  /** The layout has a copy of each old node from the start, in their order, and no pod that is to move. */
  constructor(relocation: Relocation, old: readonly number[], copies: readonly number[], surge: number) {
    this.#relocation = relocation;
    this.#old = old;
    for (const [step, node] of old.entries()) this.#spans.set(node, { from: 0, until: step });
    for (const [step, node] of copies.entries()) this.#spans.set(node, { from: step + 1 - surge, until: old.length });
    const objection = (node: number): string | undefined => (this.#exists(node) ? undefined : GONE);
    const rivals = new Set(relocation.rivals.map(({ arrival }) => arrival));
    for (const arrival of [...relocation.members.keys(), ...rivals]) arrival.filters.push({ objection });
  }

  /**
   * A pod that lands on a node which is still to be drained moves again. Pending `rivals` take what room there is
   * before each node is drained. It leaves the layout as it found it.
   */
  *play(queue: Ticket[], chooser: Chooser, rivals: Ticket[]): Work<Trial> {
    const rank = new Map(queue.map(({ arrival }, place) => [arrival, place]));
    const onNode = new Map<number, Trial["placed"]>();
    const note = (pods: Trial["placed"]): void => {
      for (const pod of pods) getOrCreate(onNode, pod.node, () => []).push(pod);
    };
    const start = [...this.#relocation.members].flatMap(([arrival, members]) =>
      members.map(({ node }) => ({ arrival, node })),
    );
    yield* placeEach(start, 1);
    note(start);

    const left: Ticket[] = [];
    let pending = rivals;
    let looksLeft = LOOKS_FOR_PENDING;
    for (const [step, node] of this.#old.entries()) {
      this.#step = step;
      const placed: Trial["placed"] = [];
      if (looksLeft > 0) {
        const { looks } = chooser;
        pending = yield* placeAll(pending, chooser, placed);
        looksLeft -= chooser.looks - looks;
      } else if (pending.length > 0) {
        this.hasDroppedPending = true;
      }
      const leaving = onNode.get(node) ?? [];
      onNode.delete(node);
      yield* placeEach(leaving, -1);
      const tickets = leaving
        .map(({ arrival }) => ({ arrival }))
        .sort((a, b) => (rank.get(a.arrival) ?? 0) - (rank.get(b.arrival) ?? 0));
      const stranded: Ticket[] = [];
      for (const ticket of yield* placeAll(tickets, chooser, placed))
        (this.#relocation.members.has(ticket.arrival) ? stranded : pending).push(ticket);
      for (const { arrival } of stranded) {
        const pods = stranded.filter((ticket) => ticket.arrival === arrival).length;
        getOrCreate(this.reasons, arrival, () =>
          this.#relocation.causes.describe(arrival, pods, (each) => this.#exists(each)),
        );
        yield;
      }
      note(placed);
      left.push(...stranded);
    }
    yield* placeEach([...onNode.values()].flat(), -1);
    return { placed: [], left };
  }

  #exists(node: number): boolean {
    const span = this.#spans.get(node);
    return !span || (this.#step >= span.from && this.#step < span.until);
  }
}
