/** The clusters that a report is of: those that are enrolled, and those that have gone and left their usage. */

import { matches, type Selector } from "@fleetstat/core/model";
import type { Scope } from "@fleetstat/core/protocol";
import { type AccessScope, reachIn } from "../auth/scope.ts";
import { type Database, effectiveLabels, type StoredCluster } from "../db/tables.ts";
import { type Slots, slotOf } from "./calendar.ts";
import { recordedClusters } from "./ledger.ts";

export interface UsageCluster {
  name: string;
  /** In the ledger. Absent for one that has recorded nothing. */
  number?: number;
  isEnrolled: boolean;
  /** From when it enrolled until now, or until its last record if it has gone. */
  life: Slots;
  reach: "all" | Selector[];
}

/** Each is selected by the labels that it has now, or had last. */
export async function usageClusters(
  db: Database,
  enrolled: readonly StoredCluster[],
  scopes: readonly AccessScope[] | undefined,
  { labelSelector = [], cluster: only, clusters }: Scope,
  now: number,
): Promise<UsageCluster[]> {
  const names = clusters && new Set(clusters);
  const found: UsageCluster[] = [];
  const consider = (labels: StoredCluster["labels"], cluster: Omit<UsageCluster, "reach">): void => {
    const { name } = cluster;
    if ((only ?? name) !== name || names?.has(name) === false || !matches(labelSelector, effectiveLabels(labels)))
      return;
    const reach = reachIn(scopes, labels);
    if (reach === "all" || reach.length > 0) found.push({ ...cluster, reach });
  };
  const unrecorded = new Map(enrolled.map((cluster) => [`${cluster.name} ${cluster.clusterId}`, cluster]));
  for await (const rows of recordedClusters(db)) {
    for (const { number, name, clusterId, labels, firstSlot, lastSlot } of rows) {
      const live = unrecorded.get(`${name} ${clusterId}`);
      unrecorded.delete(`${name} ${clusterId}`);
      // A slot that has only begun is no gap.
      const life = { from: firstSlot, until: Math.max(lastSlot + 1, live ? slotOf(now) : 0) };
      consider(live?.labels ?? JSON.parse(labels), { name, number, isEnrolled: live !== undefined, life });
    }
  }
  for (const { name, labels, enrolledAt } of unrecorded.values())
    consider(labels, { name, isEnrolled: true, life: { from: slotOf(enrolledAt), until: slotOf(now) } });
  return found;
}
