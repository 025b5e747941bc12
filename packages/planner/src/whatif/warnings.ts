/** What a person would want to know of a loss or a drain, though it does not change the verdict. */

import { plural, showSome } from "@fleetstat/core/format";
import { eachInSteps, type Work } from "@fleetstat/core/model";
import { isPlaceholder, priorityOf, workloadOf } from "../model/cluster.ts";
import type { Outcome } from "./outcome.ts";

export function* warningsOf(outcome: Outcome): Work<string[]> {
  const outage = outcome.evictions ? undefined : yield* outageIn(outcome);
  return [...outcome.findings.warnings, outage, placeholdersIn(outcome), preemptionIn(outcome)].filter(
    (warning) => warning !== undefined,
  );
}

/** Workloads whose every pod is on the lost nodes. One that has a single pod expects that. */
function* outageIn({ departing, relocation }: Outcome): Work<string | undefined> {
  const { nodes, workloads } = relocation.layout.cluster;
  const lost = new Map<string, number>();
  yield* eachInSteps(departing.replaced, (resident) => {
    if (nodes.at(resident.node).ready) lost.set(workloadOf(resident), (lost.get(workloadOf(resident)) ?? 0) + 1);
  });
  const down: string[] = [];
  yield* eachInSteps(lost, ([name, pods]) => {
    if (pods > 1 && pods >= (workloads.get(name) ?? 0)) down.push(name);
  });
  return down.length > 0 ? `every pod of ${showSome(down)} would be down until a replacement starts` : undefined;
}

function placeholdersIn({ departing }: Outcome): string | undefined {
  const pods = departing.unmissed.filter(isPlaceholder);
  if (pods.length === 0) return undefined;
  const names = showSome([...new Set(pods.map(workloadOf))]);
  return `${plural(pods.length, "pod")} of negative priority (${names}) would go too, and return only if there is room to spare`;
}

function preemptionIn({ strandings, relocation, placement }: Outcome): string | undefined {
  if (placement !== "no") return undefined;
  const lowest = relocation.layout.cluster.lowestOrdinaryPriority;
  const names = strandings.flatMap(({ members: [first] }) =>
    first?.pod.shape.placement.preempts && priorityOf(first) > lowest ? workloadOf(first) : [],
  );
  if (names.length === 0) return undefined;
  return `${showSome([...new Set(names)])} may preempt pods of lower priority, which would be stranded instead`;
}
