/** Places pods once, in one order. */

import { eachInSteps, type Work } from "@fleetstat/core/model";
import type { Arrival } from "../model/arrival.ts";
import type { Chooser } from "./chooser.ts";

/** What placing a pod costs, beside the nodes that are looked at for it. */
const LOOKS_PER_POD = 10;
const LOOKS_PER_STEP = 2000;

/** One pod to place. */
export interface Ticket {
  arrival: Arrival;
  /** For a DaemonSet's pod, the only node that will do. */
  node?: number;
}

export interface Trial {
  /** In order, with the rivals'. */
  placed: Required<Ticket>[];
  left: Ticket[];
}

/** The pods that its trial lists as placed are still in place when it returns. */
export type Play = (queue: Ticket[], chooser: Chooser, rivals: Ticket[]) => Work<Trial>;

export function* playOut(queue: Ticket[], chooser: Chooser, rivals: Ticket[]): Work<Trial> {
  const placed: Trial["placed"] = [];
  yield* placeAll(rivals, chooser, placed);
  return { placed, left: yield* placeAll(queue, chooser, placed) };
}

/** Returns those that found no node. As in the scheduler, a pod that other pods could help is tried again after them. */
export function* placeAll(queue: Ticket[], chooser: Chooser, placed: Trial["placed"]): Work<Ticket[]> {
  const hopeless: Ticket[] = [];
  let pauseAt = 0;
  for (let waiting = queue; ; ) {
    const again: Ticket[] = [];
    const stuck = new Set<Arrival>();
    const placedBefore = placed.length;
    for (const ticket of waiting) {
      const { arrival, node: own } = ticket;
      const node = own === undefined ? nodeFor(arrival, chooser, stuck) : ifTaken(arrival, own);
      if (node === undefined) {
        (arrival.kin.helpers.length > 0 ? again : hopeless).push(ticket);
      } else {
        arrival.place(node, 1);
        placed.push({ arrival, node });
      }
      chooser.looks += LOOKS_PER_POD;
      if (chooser.looks < pauseAt) continue;
      pauseAt = chooser.looks + LOOKS_PER_STEP;
      yield;
    }
    if (again.length === 0 || placed.length === placedBefore) return [...hopeless, ...again];
    waiting = again;
  }
}

function nodeFor(arrival: Arrival, chooser: Chooser, stuck: Set<Arrival>): number | undefined {
  const node = stuck.has(arrival) ? undefined : chooser.choose(arrival);
  if (node === undefined) stuck.add(arrival);
  return node;
}

const ifTaken = (arrival: Arrival, node: number): number | undefined => (arrival.objection(node) ? undefined : node);

export function* placeEach(pods: Trial["placed"], change: number): Work {
  yield* eachInSteps(pods, ({ arrival, node }) => arrival.place(node, change));
}

export const takeBack = ({ placed }: Trial): Work => placeEach(placed.toReversed(), -1);

/** Looks at the cluster as a trial left it. */
export function* withPlaced<Result>(trial: Trial, look: Work<Result>): Work<Result> {
  yield* placeEach(trial.placed, 1);
  const result = yield* look;
  yield* takeBack(trial);
  return result;
}
