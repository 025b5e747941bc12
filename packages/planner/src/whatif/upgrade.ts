/** Drains a pool as an upgrade does: one node at a time, each replaced by a copy before the next. */

import { getOrCreate, type Work } from "@fleetstat/core/model";
import { GONE } from "../filters/node-rules.ts";
import type { Arrival } from "../model/arrival.ts";
import type { Chooser } from "../scenarios/chooser.ts";
import { placeAll, placeEach, type Ticket, type Trial } from "../scenarios/trial.ts";
import type { Relocation } from "./relocation.ts";

export class Upgrade {
  /** Why each was stranded, when it first was. */
  readonly reasons = new Map<Arrival, string>();
  readonly #relocation: Relocation;
  readonly #old: readonly number[];
  readonly #copies: readonly number[];
  /** The steps in which each node takes pods. */
  readonly #spans = new Map<number, { from: number; until: number }>();
  #step = 0;

  /** The layout has a copy of each old node from the start, in their order, and no pod that is to move. */
  constructor(relocation: Relocation, old: readonly number[], copies: readonly number[], surge: number) {
    this.#relocation = relocation;
    this.#old = old;
    this.#copies = copies;
    for (const [step, node] of old.entries()) this.#spans.set(node, { from: 0, until: step });
    for (const [step, node] of copies.entries()) this.#spans.set(node, { from: step + 1 - surge, until: old.length });
    const objection = (node: number): string | undefined => (this.#exists(node) ? undefined : GONE);
    for (const arrival of relocation.members.keys()) arrival.filters.push({ objection });
  }

  /**
   * A pod that lands on a node which is still to be drained moves again. Pending `rivals` take each new node as it comes,
   * before the next is drained. It leaves the layout as it found it.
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
    for (const [step, node] of this.#old.entries()) {
      this.#step = step;
      const placed: Trial["placed"] = [];
      if (pending.length > 0) pending = yield* this.#offerNewCopies(pending, chooser, placed);
      const leaving = onNode.get(node) ?? [];
      onNode.delete(node);
      yield* placeEach(leaving, -1);
      const tickets = leaving
        .map(({ arrival }) => ({ arrival }))
        .sort((a, b) => (rank.get(a.arrival) ?? 0) - (rank.get(b.arrival) ?? 0));
      const stranded = yield* placeAll(tickets, chooser, placed);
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

  /** Returns those that are still pending. */
  *#offerNewCopies(pending: Ticket[], chooser: Chooser, placed: Trial["placed"]): Work<Ticket[]> {
    const isNew = (copy: number): boolean => Math.max(0, this.#spans.get(copy)?.from ?? 0) === this.#step;
    let left = pending;
    for (const node of this.#copies.filter(isNew)) {
      const offers = left.map(({ arrival }) => ({ arrival, node }));
      left = yield* placeAll(offers, chooser, placed);
    }
    return left;
  }

  #exists(node: number): boolean {
    const span = this.#spans.get(node);
    return !span || (this.#step >= span.from && this.#step < span.until);
  }
}
