import { type Labels, MAX_LABELS } from "@fleetstat/core/model";
import { Refusal } from "@fleetstat/core/protocol";
import { effectiveLabels, type StoredCluster } from "../db/tables.ts";

/** Replaces the labels of one source. */
export function withLabels(
  cluster: StoredCluster,
  source: keyof StoredCluster["labels"],
  given: Labels,
): StoredCluster {
  const labels = { ...cluster.labels, [source]: given };
  const count = Object.keys(effectiveLabels(labels)).length;
  if (count > MAX_LABELS)
    throw new Refusal("Invalid", `the cluster would have ${count} labels, over the limit of ${MAX_LABELS}`);
  return { ...cluster, labels };
}
