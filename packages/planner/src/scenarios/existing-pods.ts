/** Pods that a cluster already has, as pods to place. */

import { getOrCreate } from "@fleetstat/core/model";
import type { NewPods } from "../model/arrival.ts";
import { type Cluster, claimKeysOf, type KeyedPod, workloadOf } from "../model/cluster.ts";
import type { PodShape } from "../objects/pod-shape.ts";

export interface Batch {
  pods: NewPods;
  members: KeyedPod[];
}

/** Those that the scheduler cannot tell apart are one batch. */
export function inBatches(cluster: Cluster, all: readonly KeyedPod[]): Batch[] {
  const batches: Batch[] = [];
  const byShape = new Map<PodShape, Map<string, Batch>>();
  for (const member of all) {
    const { shape, labels, claims } = member.pod;
    const alike = getOrCreate(byShape, shape, () => new Map<string, Batch>());
    const batch = getOrCreate(alike, `${workloadOf(member)} ${labels} ${claims}`, () => ({
      pods: asNewPods(cluster, member),
      members: [],
    }));
    if (batch.members.length === 0) batches.push(batch);
    batch.members.push(member);
  }
  return batches;
}

function asNewPods({ records }: Cluster, member: KeyedPod): NewPods {
  const { shape, labels } = member.pod;
  const pods: NewPods = { workload: workloadOf(member), shape, labels, claims: [], caps: [] };
  for (const key of claimKeysOf(member.pod)) {
    const claim = records.persistentvolumeclaims?.get(key);
    if (claim) pods.claims.push({ key, claim, isNew: false, sharing: "sole" });
    else if (records.persistentvolumeclaims) pods.caps.push({ replicas: 0, reason: `its claim ${key} does not exist` });
  }
  return pods;
}
