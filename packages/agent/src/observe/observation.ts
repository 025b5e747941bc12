import type { ClusterStatus } from "@fleetstat/core";
import type { NodeRecord } from "./node.ts";
import type { PodRecord } from "./pod.ts";

/** Everything that a status is computed from. Records are keyed by `namespace/name`. */
export interface Observation {
  cluster: ClusterStatus["cluster"];
  agent: ClusterStatus["agent"];
  /** By the API server's clock. */
  now: number;
  /** Why the records are no longer current. Absent while they are. */
  cutOff?: string;
  /** Objects that are in no figure because they could not be read, with the cause. */
  unreadable: string[];
  nodes: ReadonlyMap<string, NodeRecord>;
  pods: ReadonlyMap<string, PodRecord>;
}
