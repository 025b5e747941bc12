/** Pods that a cluster already has, as pods to place. */

import { eachInSteps, getOrCreate, trimmed, type Work } from "@fleetstat/core/model";
import type { NewPods } from "../model/arrival.ts";
import { type Cluster, claimKeysOf, workloadOf } from "../model/cluster.ts";
import type { KeyedPod } from "../model/residents.ts";
import type { PodShape } from "../objects/pod-shape.ts";

export interface Batch<Member extends KeyedPod = KeyedPod> {
  pods: NewPods;
  members: Member[];
}

/** Those that the scheduler cannot tell apart are one batch. */
export function* inBatches<Member extends KeyedPod>(cluster: Cluster, all: readonly Member[]): Work<Batch<Member>[]> {
  const batches: Batch<Member>[] = [];
  const byShape = new Map<PodShape, Map<string, Batch<Member>>>();
  yield* eachInSteps(all, (member) => {
    const { shape, labels, claims } = member.pod;
    const alike = getOrCreate(byShape, shape, () => new Map<string, Batch<Member>>());
    const batch = getOrCreate(alike, `${workloadOf(member)} ${labels} ${claims}`, () => ({
      pods: asNewPods(cluster, member),
      members: [],
    }));
    if (batch.members.length === 0) batches.push(batch);
    batch.members.push(member);
  });
  for (const batch of batches) batch.members = trimmed(batch.members);
  return batches;
}

function asNewPods({ records }: Cluster, member: KeyedPod): NewPods {
  const { shape, labels } = member.pod;
  const pods: NewPods = { workload: workloadOf(member), shape, labels, claims: [], caps: [] };
  for (const key of claimKeysOf(member.pod)) {
    const claim = records.persistentvolumeclaims?.get(key);
    // A claim that is named after its pod goes with it, and the pod's replacement gets a new one.
    const isEphemeral = claim?.bound && key.startsWith(`${member.key}-`);
    if (isEphemeral)
      pods.claims.push({ key, claim: { ...claim, bound: false, volume: undefined }, isNew: true, sharing: "own" });
    else if (claim) pods.claims.push({ key, claim, isNew: false, sharing: "sole" });
    else if (records.persistentvolumeclaims) pods.caps.push({ replicas: 0, reason: `its claim ${key} does not exist` });
  }
  return pods;
}
