/** A pod's RuntimeClass and PriorityClass. Each function returns the spec as admitted, or why it is refused. */

import { mapValues, own, parseQuantity } from "@fleetstat/core/model";
import type { PriorityClass, SchedulingSpec } from "@fleetstat/core/protocol";
import type { Findings } from "../model/findings.ts";
import type { ClusterRecords } from "../objects/records.ts";

/** Every cluster has these, though a dump may not. */
const BUILT_IN_PRIORITIES: Record<string, number> = {
  "system-cluster-critical": 2_000_000_000,
  "system-node-critical": 2_000_001_000,
};

export function withRuntimeClass(
  spec: SchedulingSpec,
  { runtimeclasses }: ClusterRecords,
  findings: Findings,
): SchedulingSpec | string {
  const { runtimeClassName: name } = spec;
  if (!name) return spec;
  if (!runtimeclasses) {
    findings.doubtUnread("either", "RuntimeClasses");
    return spec;
  }
  const runtimeClass = runtimeclasses.get(name);
  if (!runtimeClass) return `the RuntimeClass ${name} does not exist`;
  const { nodeSelector = {}, tolerations = [] } = runtimeClass.scheduling ?? {};
  const overhead = runtimeClass.overhead?.podFixed;
  if (spec.overhead && showAmounts(spec.overhead) !== showAmounts(overhead ?? {}))
    return `its overhead is not that of the RuntimeClass ${name}`;
  const clash = Object.entries(nodeSelector).find(([key, value]) => (own(spec.nodeSelector, key) ?? value) !== value);
  if (clash) return `its node selector and that of the RuntimeClass ${name} differ on ${clash[0]}`;
  return {
    ...spec,
    overhead,
    nodeSelector: { ...spec.nodeSelector, ...nodeSelector },
    tolerations: [...(spec.tolerations ?? []), ...tolerations],
  };
}

const showAmounts = (amounts: Record<string, string>): string =>
  Object.entries(mapValues(amounts, parseQuantity)).sort().join();

export function withPriorityClass(
  spec: SchedulingSpec,
  { priorityclasses }: ClusterRecords,
  findings: Findings,
): SchedulingSpec | string {
  const { priorityClassName: name } = spec;
  const [lowestDefault] = [...(priorityclasses?.values() ?? [])]
    .filter(({ globalDefault }) => globalDefault)
    .sort((a, b) => a.value - b.value);
  const priorityClass = name ? (priorityclasses?.get(name) ?? builtIn(name)) : lowestDefault;
  if (name && !priorityClass) {
    if (priorityclasses) return `the PriorityClass ${name} does not exist`;
    findings.doubtUnread("either", "PriorityClasses");
    return spec;
  }
  const { value = 0, preemptionPolicy = "PreemptLowerPriority" } = priorityClass ?? {};
  if ((spec.priority ?? value) !== value) return `its priority is not ${value}, which admission gives it`;
  if ((spec.preemptionPolicy ?? preemptionPolicy) !== preemptionPolicy)
    return `its preemptionPolicy is not ${preemptionPolicy}, which admission gives it`;
  // The default's name is written into the pod, where a quota's scope sees it.
  return { ...spec, priorityClassName: priorityClass?.metadata.name, priority: value, preemptionPolicy };
}

function builtIn(name: string): PriorityClass | undefined {
  const value = own(BUILT_IN_PRIORITIES, name);
  return value === undefined ? undefined : { metadata: { name }, value };
}
