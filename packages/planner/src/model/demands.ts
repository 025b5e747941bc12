import { type Amounts, compareText, Interner } from "@fleetstat/core/model";
import type { PodShape } from "../objects/pod-shape.ts";
import { inSchedulerUnits } from "./nodes.ts";

export interface Demand {
  resource: string;
  amount: number;
}

/** Thousands of workloads ask for the same few amounts. */
const known = new Interner<readonly Demand[], Amounts>();

/** In one order, however the pod was written. What it does not ask for cannot stop it. */
export function demandsOf({ requests }: PodShape): readonly Demand[] {
  return known.get(requests, demandsIn);
}

function demandsIn(requests: Amounts): Demand[] {
  const demands: Demand[] = [];
  requests.forEach((nanos, resource) => {
    if (nanos > 0n) demands.push({ resource, amount: inSchedulerUnits(resource, nanos) });
  });
  return demands.sort(
    ({ resource: a }, { resource: b }) => Number(a === "pods") - Number(b === "pods") || compareText(a, b),
  );
}

export function demandOf(shape: PodShape, resource: string): number {
  for (const demand of demandsOf(shape)) if (demand.resource === resource) return demand.amount;
  return 0;
}
