/** Picks a node for each pod, as the scheduler would or as it might. */

import { addTo, getOrCreate } from "@fleetstat/core/model";
import type { Arrival, Kin, NodeVerdicts } from "../model/arrival.ts";
import { demandOf, demandsOf } from "../model/demands.ts";
import type { Layout } from "../model/layout.ts";
import type { Nodes, Topology } from "../model/nodes.ts";
import { DefaultSpread } from "./default-spread.ts";
import { pullsOf } from "./pull.ts";
import type { Random } from "./random.ts";

/**
 * `roomiest` scores by free and balanced room, as the scheduler does. `spreading` also keeps a workload's pods apart, as it does
 * for those of a Service or a controller, and draws them to the pods whose affinity names them. `tightest` packs, `any` takes
 * whichever node will do, and `first` the first in the list, so that added nodes are used last.
 */
export type Manner = "roomiest" | "spreading" | "tightest" | "any" | "first";

/** Scores are whole percents in the scheduler, which takes any of the best. */
const TIE = 0.02;
/** Where few nodes will do, it settles for what it has found after looking at this many times its sample. */
const PATIENCE = 5;
const FAILURES_KEPT = 64;
const FEW_DOMAINS = 32;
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

/** What a node's score depends on, of the pod. */
interface Wish {
  arrival: Arrival;
  cpu: number;
  memory: number;
  displaces: boolean;
  bonus?: Float64Array;
  /** Absent where it does not count. */
  spread?: DefaultSpread;
}

export class Chooser {
  /** How many nodes it has looked at. */
  looks = 0;
  readonly #nodes: Nodes;
  readonly #manner: Manner;
  readonly #random: Random;
  readonly #sample: number;
  readonly #cpu: Gauge;
  readonly #memory: Gauge;
  /** The nodes that it has chosen for the pods that it spreads. */
  readonly #chosen = new Map<Kin, number[]>();
  /** Those that found no room, by the nodes that were open to them. */
  readonly #tooLarge = new Map<NodeVerdicts, Arrival[]>();
  readonly #oneOfEachDomain = new Map<NodeVerdicts, Map<Topology, number[]>>();
  /** Where in its nodes the next search starts. */
  #cursor: number;
  #wish?: Wish;

  constructor(layout: Layout, manner: Manner, random: Random, largestSample: number) {
    const gauge = (resource: string): Gauge => ({
      free: layout.free(resource),
      allocatable: layout.nodes.allocatable(resource),
    });
    this.#nodes = layout.nodes;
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
    // The replicas of a workload mostly come one after another.
    if (this.#wish?.arrival !== arrival) this.#wish = this.#wishOf(arrival);
    const wish = this.#wish;
    const places: number[] = [];
    let step = 0;
    for (; step < open.length && places.length < this.#sample; step++) {
      if (places.length > 0 && step > PATIENCE * this.#sample) break;
      const place = (this.#cursor + step) % open.length;
      if (!arrival.objection(open[place] ?? 0)) places.push(place);
    }
    this.looks += step;
    const best = this.#bestOf(places, wish);
    // Packing goes on where it has just been. The scheduler goes round.
    this.#cursor = this.#manner === "tightest" && best >= 0 ? best : this.#cursor + step;
    if (best < 0) {
      this.#noteFailure(arrival);
      return undefined;
    }
    const node = open[best] ?? 0;
    if (wish.spread) {
      wish.spread.add(node);
      addTo(this.#chosen, arrival.kin, node);
    }
    return node;
  }

  /** Of these places in the list of its open nodes. It is -1 when there are none. */
  #bestOf(places: readonly number[], wish: Wish): number {
    const { kin, nodes } = wish.arrival;
    const isDrawn = this.#manner === "spreading" && kin.followers.length > 0;
    const pulls = isDrawn
      ? pullsOf(
          kin.followers,
          places.map((place) => nodes.open[place] ?? 0),
        )
      : undefined;
    if (isDrawn) this.looks += places.length * kin.followers.length;
    let best = -1;
    let bestScore = Number.NEGATIVE_INFINITY;
    for (let rank = 0; rank < places.length; rank++) {
      const place = places[rank] ?? 0;
      const score = this.#score(nodes.open[place] ?? 0, wish) + (pulls?.[rank] ?? 0);
      if (best >= 0 && score <= bestScore) continue;
      best = place;
      bestScore = score;
    }
    return best;
  }

  /** In a full cluster this saves a look at every node for each of thousands of workloads. */
  #isHopeless(arrival: Arrival): boolean {
    const isNoLarger = (failed: Arrival): boolean =>
      (failed.displaces || !arrival.displaces) &&
      demandsOf(failed.pods.shape).every(({ resource, amount }) => amount <= demandOf(arrival.pods.shape, resource));
    return this.#tooLarge.get(arrival.nodes)?.some(isNoLarger) || this.#isShutOut(arrival);
  }

  /** A spread treats all the nodes of a domain alike, so one look at each domain tells whether any is left. */
  #isShutOut({ kin, nodes }: Arrival): boolean {
    return kin.ownSpreads.some(({ objection, tally: { topology } }) => {
      if (topology.nodesWith.size > FEW_DOMAINS) return false;
      const byTopology = getOrCreate(this.#oneOfEachDomain, nodes, () => new Map<Topology, number[]>());
      const oneOfEach = getOrCreate(byTopology, topology, () => [
        ...new Map(nodes.open.map((node) => [topology.domainOf[node], node])).values(),
      ]);
      return oneOfEach.every(objection);
    });
  }

  #noteFailure(arrival: Arrival): void {
    if (!arrival.needsOnlyRoom) return;
    const failures = getOrCreate(this.#tooLarge, arrival.nodes, () => []);
    if (failures.unshift(arrival) > FAILURES_KEPT) failures.pop();
  }

  #wishOf(arrival: Arrival): Wish {
    const { pods, displaces, nodes } = arrival;
    return {
      arrival,
      cpu: demandOf(pods.shape, "cpu"),
      memory: demandOf(pods.shape, "memory"),
      displaces,
      bonus: nodes.bonus,
      spread: this.#spreadOf(arrival.kin),
    };
  }

  #spreadOf(kin: Kin): DefaultSpread | undefined {
    if (this.#manner !== "spreading" || kin.placement.spread.length > 0) return undefined;
    if (this.#wish?.arrival.kin === kin) return this.#wish.spread;
    return new DefaultSpread(this.#nodes, [...(kin.siblings ?? []), ...(this.#chosen.get(kin) ?? [])]);
  }

  #score(node: number, { cpu, memory, displaces, bonus, spread }: Wish): number {
    const chance = this.#random.next();
    if (this.#manner === "any" || this.#manner === "first") return chance;
    const cpuLeft = shareLeft(this.#cpu, node, cpu);
    const memoryLeft = shareLeft(this.#memory, node, memory);
    if (this.#manner === "tightest") return -(cpu && cpuLeft) - (memory && memoryLeft) + TIE * chance;

    const room = (cpuLeft + memoryLeft) / 2 - Math.abs(cpuLeft - memoryLeft) / 2;
    const penalty = (spread?.penalty(node) ?? 0) + (displaces && Math.min(cpuLeft, memoryLeft) < 0 ? DISPLACING : 0);
    return room - penalty + (bonus?.[node] ?? 0) + TIE * chance;
  }
}

function shareLeft({ free, allocatable }: Gauge, node: number, amount: number): number {
  return ((free[node] ?? 0) - amount) / (allocatable[node] || 1);
}
