import { type Conditions, mapValues, plural, showSome } from "@fleetstat/core";
import type { Observation } from "../observe/observation.ts";
import { nodeConditions, phaseOf } from "./nodes.ts";

export function computeConditions({ cutOff, unreadable, nodes, now }: Observation): Conditions {
  const conditions: Conditions = {
    ApiServerReachable:
      cutOff === undefined
        ? { status: "True", reason: "Reachable", message: "the agent can read the cluster" }
        : {
            status: "False",
            reason: "Unreachable",
            message: `the agent cannot read the cluster, so its figures are old: ${cutOff}`,
          },
    ...nodeConditions([...nodes.values()], now),
  };
  if (unreadable.length > 0) {
    const message = `${plural(unreadable.length, "object")} in no figure: ${showSome(unreadable.toSorted())}`;
    conditions.ObjectsReadable = { status: "False", reason: "UnreadableObjects", message };
  }
  return conditions;
}

/** Text that changes exactly when a report should not wait for the check-in. It costs nothing per pod. */
export function computeAlarms(observation: Observation): string {
  const conditions = mapValues(computeConditions(observation), ({ status, reason }) => `${status} ${reason}`);
  const unwell = [...observation.nodes.values()]
    .filter(({ problems }) => Object.keys(problems).length > 0)
    .map((node) => `${node.name} ${Object.keys(node.problems)} ${phaseOf(node, observation.now)}`);
  return JSON.stringify([conditions, unwell.sort()]);
}
