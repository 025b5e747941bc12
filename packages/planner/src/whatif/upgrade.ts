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
    for (const arrival of relocation.members.keys()) arrival.filters.push({ objection });
  }

  /** A pod that lands on a node which is still to be drained moves again. It leaves the layout as it found it. */
  *play(queue: Ticket[], chooser: Chooser): Work<Trial> {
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
    for (const [step, node] of this.#old.entries()) {
      this.#step = step;
      const leaving = onNode.get(node) ?? [];
      onNode.delete(node);
      yield* placeEach(leaving, -1);
      const tickets = leaving
        .map(({ arrival }) => ({ arrival }))
        .sort((a, b) => (rank.get(a.arrival) ?? 0) - (rank.get(b.arrival) ?? 0));
      const placed: Trial["placed"] = [];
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

  #exists(node: number): boolean {
    const span = this.#spans.get(node);
    return !span || (this.#step >= span.from && this.#step < span.until);
  }
}
