/** Prices the machines that agents report. Nothing is stored, so a corrected price holds at once. */

import { getOrCreate, mapValues, sumOf } from "@fleetstat/core/model";
import {
  type Cost,
  costOf,
  type PoolStatus,
  type Prices,
  type Remedy,
  type StatusSummary,
  sumCosts,
  unknownCost,
} from "@fleetstat/core/protocol";
import type { Member } from "./member.ts";

export class Costs {
  readonly prices: Prices;
  readonly #ofSummaries = new WeakMap<StatusSummary, Cost>();

  constructor(prices: Prices) {
    this.prices = prices;
  }

  ofPool(pool: PoolStatus): Cost {
    return this.#sum([costOf(this.prices, pool.machines ?? [])], unlistedInPool(pool));
  }

  ofPools(summary: StatusSummary | null): Record<string, Cost> {
    return mapValues(summary?.pools ?? {}, (pool) => this.ofPool(pool));
  }

  ofCluster({ summary }: Member): Cost {
    const sum = (): Cost => this.#sum(Object.values(this.ofPools(summary)), unlistedMachines(summary));
    return summary ? getOrCreate(this.#ofSummaries, summary, sum) : sum();
  }

  /** As with every total, of the clusters whose figures are current. */
  ofClusters(members: readonly Member[]): Cost {
    const current = members.filter(({ stale, summary }) => summary && !stale);
    return sumCosts(
      this.prices.currency,
      current.map((member) => this.ofCluster(member)),
    );
  }

  /** The same answer, whose remedy says what its nodes would cost. */
  withRemedy<Answer extends { remedy?: Remedy }>(answer: Answer): Answer {
    const { remedy } = answer;
    if (!remedy?.nodes.length) return answer;
    const machines = remedy.nodes.map(({ machine = { cpu: 0, memoryGiB: 0 }, count }) => ({ ...machine, count }));
    return { ...answer, remedy: { ...remedy, cost: costOf(this.prices, machines) } };
  }

  /** The part of the prices that an agent needs for its own machines. */
  pricesFor({ summary }: Member): Prices {
    const pools = Object.values(summary?.pools ?? {});
    const types = new Set(pools.flatMap(({ machines = [] }) => machines.map(({ type }) => type)));
    const isAllKnown =
      !summary?.omitted?.pools &&
      pools.every(({ nodes, machines = [] }) => sumOf(machines, ({ count }) => count) === nodes);
    return { ...this.prices, machines: this.prices.machines.filter(({ type }) => !isAllKnown || types.has(type)) };
  }

  #sum(costs: readonly Cost[], unlisted: readonly string[]): Cost {
    const { currency } = this.prices;
    return sumCosts(currency, [...costs, ...unlisted.map((what) => unknownCost(currency, what))]);
  }
}

function unlistedInPool({ nodes, machines }: PoolStatus): string[] {
  if (sumOf(machines ?? [], ({ count }) => count) >= nodes) return [];
  return [machines ? "the rarest machines of a pool with many kinds" : "the nodes of an agent that must be upgraded"];
}

/** What a cluster pays for, and its report lists no machine of. */
export function unlistedMachines(summary: StatusSummary | null): string[] {
  if (!summary?.pools) return ["a cluster that has not reported its pools"];
  return [
    ...Object.values(summary.pools).flatMap(unlistedInPool),
    ...(summary.omitted?.pools ? ["the pools that a report leaves out"] : []),
    ...(summary.nodeSummary.virtual ? ["the pods on virtual nodes"] : []),
  ];
}

const byPrices = new WeakMap<Prices, Costs>();

/** Absent with no prices. */
export function costsBy(prices: Prices | undefined): Costs | undefined {
  if (prices && !byPrices.has(prices)) byPrices.set(prices, new Costs(prices));
  return prices && byPrices.get(prices);
}
