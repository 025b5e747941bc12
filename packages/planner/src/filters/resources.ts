import { getOrCreate } from "@fleetstat/core/model";
import type { Filter } from "../model/arrival.ts";
import { type Demand, demandsOf } from "../model/demands.ts";
import { add, type Layout } from "../model/layout.ts";
import type { PodShape } from "../objects/pod-shape.ts";

/** One resource on every node. */
interface Supply {
  free: Float64Array;
  held?: Float64Array;
  listed?: Float64Array;
}

function leftOn(node: number, { free, held, listed }: Supply): number {
  if (listed && listed[node] === 0) return Number.POSITIVE_INFINITY;
  return held ? (free[node] ?? 0) + (held[node] ?? 0) : (free[node] ?? 0);
}

export class Resources {
  readonly #layout: Layout;
  /** Thousands of workloads ask for the same few amounts, and share a filter. */
  readonly #filters = new Map<readonly Demand[], Filter>();

  constructor(layout: Layout) {
    this.#layout = layout;
  }

  /** A resource that DRA serves is no limit here on the nodes that list none of it. */
  filterFor(shape: PodShape, displaces: boolean, servedByDra: readonly string[]): Filter {
    const demands = demandsOf(shape);
    const make = (): Filter => resourceFilter(this.#layout, demands, displaces, servedByDra);
    return displaces || servedByDra.length > 0 ? make() : getOrCreate(this.#filters, demands, make);
  }
}

function resourceFilter(
  layout: Layout,
  wanted: readonly Demand[],
  displaces: boolean,
  servedByDra: readonly string[],
): Filter {
  const demands = wanted.map(({ resource, amount }) => ({
    amount,
    free: layout.free(resource),
    held: displaces ? layout.heldByPlaceholders(resource) : undefined,
    listed: servedByDra.includes(resource) ? layout.nodes.allocatable(resource) : undefined,
    reason: resource === "pods" ? "out of pod slots" : `short of ${resource}`,
  }));
  return {
    objection: (node) => {
      for (const demand of demands) if (leftOn(node, demand) < demand.amount) return demand.reason;
      return undefined;
    },
    room: (node) => {
      const least = { replicas: Number.POSITIVE_INFINITY, reason: "" };
      for (const demand of demands) {
        const replicas = Math.max(0, Math.floor(leftOn(node, demand) / demand.amount));
        if (replicas >= least.replicas) continue;
        least.replicas = replicas;
        least.reason = demand.reason;
      }
      return least;
    },
    place: (node, change) => {
      for (const { free, amount, listed } of demands) if (listed?.[node] !== 0) add(free, node, -change * amount);
    },
  };
}
