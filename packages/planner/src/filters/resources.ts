import { compareText } from "@fleetstat/core/model";
import { type Filter, tightest } from "../model/arrival.ts";
import { add, type Layout } from "../model/layout.ts";
import { inSchedulerUnits } from "../model/nodes.ts";
import type { PodShape } from "../objects/pod-shape.ts";

export interface Demand {
  resource: string;
  amount: number;
}

/** In one order, however the pod was written. What it does not ask for cannot stop it. */
export function demandsOf({ requests }: PodShape): Demand[] {
  return [...requests]
    .filter(([, nanos]) => nanos > 0n)
    .sort(([a], [b]) => Number(a === "pods") - Number(b === "pods") || compareText(a, b))
    .map(([resource, nanos]) => ({ resource, amount: inSchedulerUnits(resource, nanos) }));
}

/** A resource that DRA serves is no limit here on the nodes that list none of it. */
export function resourceFilter(
  layout: Layout,
  shape: PodShape,
  displaces: boolean,
  servedByDra: readonly string[],
): Filter {
  const demands = demandsOf(shape).map(({ resource, amount }) => ({
    amount,
    free: layout.free(resource),
    held: displaces ? layout.heldByPlaceholders(resource) : undefined,
    listed: servedByDra.includes(resource) ? layout.nodes.allocatable(resource) : undefined,
    reason: resource === "pods" ? "out of pod slots" : `short of ${resource}`,
  }));
  const leftOn = (node: number, { free, held, listed }: (typeof demands)[number]): number =>
    listed?.[node] === 0 ? Number.POSITIVE_INFINITY : (free[node] ?? 0) + (held?.[node] ?? 0);
  return {
    objection: (node) => {
      for (const demand of demands) if (leftOn(node, demand) < demand.amount) return demand.reason;
      return undefined;
    },
    room: (node) =>
      tightest(
        demands.map((demand) => ({
          replicas: Math.max(0, Math.floor(leftOn(node, demand) / demand.amount)),
          reason: demand.reason,
        })),
      ),
    place: (node, change) => {
      for (const { free, amount, listed } of demands) if (listed?.[node] !== 0) add(free, node, -change * amount);
    },
  };
}
