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

export function resourceFilter(layout: Layout, shape: PodShape, displaces: boolean): Filter {
  const demands = demandsOf(shape).map(({ resource, amount }) => ({
    amount,
    free: layout.free(resource),
    held: displaces ? layout.heldByPlaceholders(resource) : undefined,
    reason: resource === "pods" ? "out of pod slots" : `short of ${resource}`,
  }));
  const leftOn = (node: number, { free, held }: (typeof demands)[number]): number =>
    (free[node] ?? 0) + (held?.[node] ?? 0);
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
      for (const { free, amount } of demands) add(free, node, -change * amount);
    },
  };
}
