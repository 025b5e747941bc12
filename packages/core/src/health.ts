import type { Conditions } from "./status.ts";

/** Worst first. */
export const HEALTHS = ["Critical", "Offline", "Degraded", "Pending", "Healthy"] as const;
export type Health = (typeof HEALTHS)[number];

/** Each node condition that marks a failed node, and the cluster condition that sums it up. */
export const NODE_FAILURES = {
  DiskPressure: "NoDiskPressure",
  MemoryPressure: "NoMemoryPressure",
  PIDPressure: "NoPIDPressure",
  NetworkUnavailable: "NetworkAvailable",
} as const;

/** The conditions that sum up the nodes. Any of them makes a cluster Degraded. */
export const NODE_CONDITIONS: readonly string[] = ["NodesReady", ...Object.values(NODE_FAILURES)];

/** The reason of `NodesReady` that makes a cluster Critical. */
export const MOST_NODES_NOT_READY = "MostNodesNotReady";

export function isCutOff(conditions: Conditions): boolean {
  return conditions.ApiServerReachable?.status === "False";
}

/** Health as the agent sees it. Offline and Pending are the hub's to tell. */
export function reportedHealth(conditions: Conditions): "Critical" | "Degraded" | "Healthy" {
  if (isCutOff(conditions) || conditions.NodesReady?.reason === MOST_NODES_NOT_READY) return "Critical";
  return NODE_CONDITIONS.some((type) => (conditions[type]?.status ?? "True") !== "True") ? "Degraded" : "Healthy";
}

export function judgeHealth(offline: boolean, conditions: Conditions | undefined): { health: Health; stale: boolean } {
  if (offline) return { health: "Offline", stale: true };
  if (!conditions) return { health: "Pending", stale: false };
  return { health: reportedHealth(conditions), stale: isCutOff(conditions) };
}
