/** Counts a quota's use as the quota controller would. Pure. */

import { type Amounts, getOrCreate, NANO, type Requirement } from "@fleetstat/core/model";
import {
  claimCharge,
  countsClaims,
  countsPods,
  type PodShape,
  podCharge,
  podIsInScope,
  type QuotaRecord,
} from "@fleetstat/planner";
import type { RecordOf, Records, Resource } from "./resources.ts";

const COUNTED = ["services", "replicationcontrollers", "resourcequotas", "persistentvolumeclaims"] as const;

/** The collection that a quota's key is counted from. Absent for a key that the agent does not count. */
export function sourceOf(key: string): Resource | undefined {
  if (countsPods(key)) return "pods";
  if (countsClaims(key)) return "persistentvolumeclaims";
  if (key === "services.loadbalancers" || key === "services.nodeports") return "services";
  return COUNTED.find((name) => key === name || key === `count/${name}`);
}

/** What one namespace holds. */
class Contents {
  readonly pods = new Map<PodShape, { all: number; live: number }>();
  readonly others = new Map<Resource, RecordOf<(typeof COUNTED)[number]>[]>();

  use(key: string, source: Resource, scopes: readonly Requirement[]): bigint {
    let total = 0n;
    if (source === "pods") {
      for (const [shape, { all, live }] of this.pods) {
        if (podIsInScope(scopes, shape)) total += podCharge(key, shape) * BigInt(key === "count/pods" ? all : live);
      }
    }
    for (const record of this.others.get(source) ?? []) {
      if ("chargedNanos" in record) total += claimCharge(key, scopes, record);
      else if (scopes.length > 0) break;
      else if ("nodePorts" in record && key === "services.nodeports") total += BigInt(record.nodePorts) * NANO;
      else if (!("loadBalancer" in record && key === "services.loadbalancers") || record.loadBalancer) total += NANO;
    }
    return total;
  }
}

/** For each quota, the use of each of its keys whose collection is known. */
export function countQuotas(records: Records, now: number): Map<string, Amounts> {
  const quotas = [...(records.resourcequotas ?? [])];
  if (quotas.length === 0) return new Map();
  const contents = new Map(quotas.map(([, { namespace }]) => [namespace, new Contents()]));

  for (const { shape, finished, releasedAt = now } of records.pods.values()) {
    const pods = contents.get(shape.namespace)?.pods;
    if (!pods) continue;
    const count = pods.get(shape) ?? { all: 0, live: 0 };
    if (count.all++ === 0) pods.set(shape, count);
    if (!finished && releasedAt >= now) count.live++;
  }
  for (const source of COUNTED) {
    for (const record of records[source]?.values() ?? []) {
      const others = contents.get(record.namespace)?.others;
      if (others) getOrCreate(others, source, () => []).push(record);
    }
  }

  const count = ({ namespace, hard, scopes }: QuotaRecord): Amounts => {
    const observed = new Map<string, bigint>();
    for (const key of hard.keys()) {
      const source = sourceOf(key);
      if (source && records[source]) observed.set(key, contents.get(namespace)?.use(key, source, scopes) ?? 0n);
    }
    return observed;
  };
  return new Map(quotas.map(([name, quota]) => [name, count(quota)]));
}
