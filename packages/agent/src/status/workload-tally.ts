/** Adds up the pods by workload. */

import { addAmounts, compareText, getOrCreate } from "@fleetstat/core/model";
import type { Observation } from "../observe/observation.ts";
import { type PodRecord, workloadOf } from "../observe/pod.ts";

/** The unfinished pods of each workload. A static pod is part of its node, and in none. */
export function podsByWorkload({ records }: Observation): Map<string, PodRecord[]> {
  const workloads = new Map<string, PodRecord[]>();
  records.pods.forEach((pod, key) => {
    if (!pod.finished && pod.owner?.kind !== "node") getOrCreate(workloads, workloadOf(key, pod), () => []).push(pod);
  });
  return workloads;
}

export function requestsOf(pods: readonly PodRecord[]): Map<string, bigint> {
  const sum = new Map([
    ["cpu", 0n],
    ["memory", 0n],
    ["pods", 0n],
  ]);
  for (const { shape } of pods) addAmounts(sum, shape.requests);
  return sum;
}

/** Each value once, the commonest first. */
export function byFrequency(values: readonly string[]): string[] {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts].sort(([a, ofA], [b, ofB]) => ofB - ofA || compareText(a, b)).map(([value]) => value);
}
