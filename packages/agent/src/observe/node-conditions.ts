/** Which of a node's conditions say that something is wrong. */

import { compareText, NODE_FAILURES } from "@fleetstat/core/model";
import { type ConditionsField, timeOf } from "@fleetstat/core/protocol";
import type * as z from "zod";

/** What node-problem-detector sets to True. */
const DETECTED =
  /^(?:KernelDeadlock|ReadonlyFilesystem|CorruptDockerOverlay2|Frequent\w+Restart|KubeletUnhealthy|ContainerRuntimeUnhealthy)$/;
const MAX_CONDITIONS = 12;
const MAX_CAUSE_LENGTH = 200;

export interface NodeFault {
  /** False when the condition is Unknown or missing: the node has stopped saying. */
  certain: boolean;
  cause: string;
  since?: number;
}

/** By condition type, `Ready` among them. */
export type NodeFaults = Partial<Record<string, NodeFault>>;

export function faultsOf(conditions: NonNullable<z.infer<typeof ConditionsField>>, previous?: NodeFaults): NodeFaults {
  const faults: NodeFaults = {};
  if (!conditions.some(({ type }) => type === "Ready"))
    faults.Ready = { certain: false, cause: "the node has no Ready condition" };
  const unwell = conditions.filter(({ type, status }) => isUnwell(type, status));
  unwell.sort((a, b) => placeOf(a.type) - placeOf(b.type) || compareText(a.type, b.type));
  for (const { type, status, reason, message, lastTransitionTime } of unwell.slice(0, MAX_CONDITIONS)) {
    const changedAt = timeOf(lastTransitionTime);
    faults[type] = {
      certain: status !== "Unknown",
      cause: (message || reason || `${type} is ${status}`).slice(0, MAX_CAUSE_LENGTH),
      // Going from False to Unknown is a transition, and no new fault.
      since: changedAt && Math.min(changedAt, previous?.[type]?.since ?? changedAt),
    };
  }
  return faults;
}

export function isFailure(type: string): boolean {
  return Object.hasOwn(NODE_FAILURES, type);
}

/** A condition that we do not know changes nothing. */
function isUnwell(type: string, status: string): boolean {
  if (type === "Ready") return status !== "True";
  if (isFailure(type)) return status !== "False";
  if (type.length > 100) return false;
  return DETECTED.test(type) ? status === "True" : type.endsWith("Ready") && status === "False";
}

const placeOf = (type: string): number => (type === "Ready" ? 0 : isFailure(type) ? 1 : 2);
