/** Picks a node for each pod, as the scheduler would or as it might. */

import { getOrCreate } from "@fleetstat/core/model";
import type { Arrival, NodeVerdicts } from "../model/arrival.ts";
import type { Layout } from "../model/layout.ts";
import { inSchedulerUnits } from "../model/nodes.ts";
import type { Random } from "./random.ts";

/**
 * `roomiest` scores by free and balanced room, as the scheduler does. `spreading` also keeps a workload's pods apart, as it does
 * for those of a Service or a controller. `tightest` packs, `any` takes whichever node will do, and `first` the first
 * in the list, so that added nodes are used last.
 */
export type Manner = "roomiest" | "spreading" | "tightest" | "any" | "first";

/** Scores are whole percents in the scheduler, which takes any of the best. */
const TIE = 0.02;
/** Where few nodes will do, it settles for what it has found after looking at this many times its sample. */
const PATIENCE = 5;
const FAILURES_KEPT = 64;
/** It preempts only when no node has room. */
const DISPLACING = 100;

/** In a large cluster the scheduler stops looking once it has found this many nodes that would do. */
function schedulersSample(nodes: number): number {
  return Math.max(100, Math.floor((nodes * Math.max(5, 50 - nodes / 125)) / 100));
}

interface Gauge {
  free: Float64Array;
  allocatable: Float64Array;
}

export class Chooser {
  /** How many nodes it has looked at. */
  looks = 0;
  readonly #manner: Manner;
  readonly #random: Random;
  readonly #sample: number;
  readonly #cpu: Gauge;
  readonly #memory: Gauge;
  readonly #placed = new Map<Arrival, Map<number, number>>();
  /** Those that found no room, by the nodes that were open to them. */
  readonly #tooLarge = new Map<NodeVerdicts, Arrival[]>();
  /** Where in its nodes the next search starts. */
  #cursor: number;

  constructor(layout: Layout, manner: Manner, random: Random, largestSample: number) {
    const gauge = (resource: string): Gauge => ({
      free: layout.free(resource),
      allocatable: layout.nodes.allocatable(resource),
    });
    this.#manner = manner;
    this.#random = random;
    this.#sample = manner === "first" ? 1 : Math.min(largestSample, schedulersSample(layout.nodes.all.length));
    this.#cpu = gauge("cpu");
    this.#memory = gauge("memory");
    this.#cursor = random.below(layout.nodes.all.length);
  }

  /** Absent when no node takes it. */
  choose(arrival: Arrival): number | undefined {
    const { open } = arrival.nodes;
    if (this.#isHopeless(arrival)) return undefined;
    if (this.#manner === "first") this.#cursor = 0;
    const scoreOf = this.#scoring(arrival);
    let best: { place: number; score: number } | undefined;
    let [step, found] = [0, 0];
    for (; step < open.length && found < this.#sample && !(best && step > PATIENCE * this.#sample); step++) {
      const place = (this.#cursor + step) % open.length;
      const node = open[place] ?? 0;
      if (arrival.objection(node)) continue;
      found++;
      const score = scoreOf(node);
      if (!best || score > best.score) best = { place, score };
    }
    this.looks += step;
    // Packing goes on where it has just been. The scheduler goes round.
    this.#cursor = this.#manner === "tightest" && best ? best.place : this.#cursor + step;
    if (!best && arrival.needsOnlyRoom) getOrCreate(this.#tooLarge, arrival.nodes, () => []).push(arrival);
    const node = best && open[best.place];
    const siblings = this.#placed.get(arrival);
    if (node !== undefined) siblings?.set(node, (siblings.get(node) ?? 0) + 1);
    return node;
  }

  /** In a full cluster this saves a look at every node for each of thousands of workloads. */
  #isHopeless(arrival: Arrival): boolean {
    const { requests } = arrival.pods.shape;
    const isNoLarger = (failed: Arrival): boolean =>
      (failed.displaces || !arrival.displaces) &&
      [...failed.pods.shape.requests].every(([resource, nanos]) => nanos <= (requests.get(resource) ?? 0n));
    return this.#tooLarge.get(arrival.nodes)?.slice(-FAILURES_KEPT).some(isNoLarger) ?? false;
  }

  #scoring(arrival: Arrival): (node: number) => number {
    const random = this.#random;
    if (this.#manner === "any" || this.#manner === "first") return () => random.next();
    const { requests } = arrival.pods.shape;
    const cpu = inSchedulerUnits("cpu", requests.get("cpu"));
    const memory = inSchedulerUnits("memory", requests.get("memory"));
    if (this.#manner === "tightest")
      return (node) =>
        -(cpu && shareLeft(this.#cpu, node, cpu)) -
        (memory && shareLeft(this.#memory, node, memory)) +
        TIE * random.next();

    const siblings =
      this.#manner === "spreading" ? getOrCreate(this.#placed, arrival, () => new Map<number, number>()) : undefined;
    return (node) => {
      const cpuLeft = shareLeft(this.#cpu, node, cpu);
      const memoryLeft = shareLeft(this.#memory, node, memory);
      const room = (cpuLeft + memoryLeft) / 2 - Math.abs(cpuLeft - memoryLeft) / 2;
      const penalty =
        (siblings?.get(node) ?? 0) / 3 + (arrival.displaces && Math.min(cpuLeft, memoryLeft) < 0 ? DISPLACING : 0);
      return room - penalty + (arrival.nodes.bonus?.[node] ?? 0) + TIE * random.next();
    };
  }
}

function shareLeft({ free, allocatable }: Gauge, node: number, amount: number): number {
  return ((free[node] ?? 0) - amount) / (allocatable[node] || 1);
}
