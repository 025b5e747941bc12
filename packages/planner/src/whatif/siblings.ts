import { addTo, eachInSteps, getOrCreate, type Work } from "@fleetstat/core/model";
import type { Arrival, Kin } from "../model/arrival.ts";
import type { Resident, Residents } from "../model/residents.ts";

/** Tells the replacements where their workloads' other pods stay. The replicas of one revision have equal labels. */
export function* findSiblings(
  residents: Residents,
  replacements: readonly Arrival[],
  moving: readonly Resident[],
): Work {
  const vacated = new Set<number>();
  yield* eachInSteps(moving, ({ node }) => vacated.add(node));
  const byNamespace = new Map<string, Set<Kin>>();
  yield* eachInSteps(replacements, ({ kin }) => getOrCreate(byNamespace, kin.namespace, () => new Set()).add(kin));

  for (const [namespace, kins] of byNamespace) {
    const byLabels = new Map<string, Kin[]>();
    yield* eachInSteps(kins, (kin) => addTo(byLabels, kin.labels, kin));
    yield* residents.eachIn(namespace, (labels, node) => {
      if (vacated.has(node)) return;
      for (const kin of byLabels.get(labels) ?? []) {
        kin.siblings ??= [];
        kin.siblings.push(node);
      }
    });
    yield;
  }
}
