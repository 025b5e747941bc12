/**
 * Shares what a cluster's nodes cost in one day among its namespaces, by what they requested of each resource. Reports
 * do not say which nodes a namespace is on, so a cluster has one rate for each resource. The rest is idle. Pure.
 */

import { getOrCreate, sumOf } from "@fleetstat/core/model";
import { hourlyPartsOf, machineName, type PriceParts, type Prices } from "@fleetstat/core/protocol";
import { SLOTS_PER_HOUR } from "./calendar.ts";
import type { Day } from "./day.ts";
import type { Keys } from "./keys.ts";
import { type Figures, MICROS } from "./sums.ts";

const RESOURCES = ["cpu", "memory", "gpu"] as const;

export interface Allocation {
  /** For each of the day's namespaces. */
  micros: number[];
  idle: Figures;
  idleMicros: number;
  /** The names of the machines that have no price. */
  unpriced: string[];
}

export class Allocator {
  readonly #prices?: Prices;
  readonly #parts = new WeakMap<Keys, (PriceParts | string)[]>();

  constructor(prices: Prices | undefined) {
    this.#prices = prices;
  }

  allocate(day: Day, keys: Keys): Allocation {
    const { nodes, namespaces } = day;
    const { costs, unpriced } = this.#costOf(day, keys);
    const left = RESOURCES.map((resource) => nodes[resource] - sumOf(namespaces, (each) => each[resource]));
    // Where more is requested than there is, as while nodes go, each share is scaled down and nothing is idle.
    const [cpuRate = 0, memoryRate = 0, gpuRate = 0] = RESOURCES.map(
      (resource, place) => (costs[place] ?? 0) / (nodes[resource] - Math.min(left[place] ?? 0, 0) || 1),
    );
    const micros = namespaces.map(({ cpu, memory, gpu }) =>
      Math.floor(cpu * cpuRate + memory * memoryRate + gpu * gpuRate),
    );
    const [cpu = 0, memory = 0, gpu = 0] = left.map((amount) => Math.max(amount, 0));
    return {
      micros,
      idle: { cpu, memory, gpu, usedCpu: 0, usedMemory: 0, unmeasuredCpu: 0, idleCpu: cpu },
      idleMicros: sumOf(costs, (cost) => cost) - sumOf(micros, (cost) => cost),
      unpriced,
    };
  }

  /** In millionths, for each resource. */
  #costOf({ machines }: Day, keys: Keys): { costs: number[]; unpriced: string[] } {
    const prices = this.#prices;
    if (!prices) return { costs: [0, 0, 0], unpriced: [] };
    const parts = getOrCreate(this.#parts, keys, () =>
      keys.machines.map((key) => (typeof key === "string" ? key : (hourlyPartsOf(prices, key) ?? machineName(key)))),
    );
    const hourly = (key: number, place: number): number => {
      const known = parts[key];
      return typeof known === "object" ? (known[place] ?? 0) : 0;
    };
    return {
      costs: RESOURCES.map((_resource, place) =>
        Math.round((sumOf(machines, ({ key, nodes }) => hourly(key, place) * nodes) * MICROS) / SLOTS_PER_HOUR),
      ),
      unpriced: machines.map(({ key }) => parts[key]).filter((known) => typeof known === "string"),
    };
  }
}
