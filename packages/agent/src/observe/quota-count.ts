/** Counts a quota's use as the quota controller would. Pure. */

import { type Amounts, eachInSteps, getOrCreate, NANO, type Requirement, type Work } from "@fleetstat/core/model";
import { claimCharge, countsClaims, countsPods, podCharge, podIsInScope } from "@fleetstat/planner";
import type { RecordOf, Records, Resource } from "./resources.ts";

const COUNTED = ["services", "replicationcontrollers", "resourcequotas", "persistentvolumeclaims"] as const;

/** The collection that a quota's key is counted from. Absent for a key that the agent does not count. */
export function sourceOf(key: string): Resource | undefined {
  if (countsPods(key)) return "pods";
  if (countsClaims(key)) return "persistentvolumeclaims";
  if (key === "services.loadbalancers" || key === "services.nodeports") return "services";
  return COUNTED.find((name) => key === name || key === `count/${name}`);
}

/** One quota's use of the keys that are counted from one collection. */
interface Count {
  scopes: readonly Requirement[];
  keys: string[];
  observed: Map<string, bigint>;
}

/** For each quota, the use of each of its keys whose collection is known. */
export function* countQuotas(records: Records, now: number): Work<Map<string, Amounts>> {
  const uses = new Map<string, Amounts>();
  /** By collection, and then by namespace. */
  const counts = new Map<Resource, Map<string, Count[]>>();
  yield* eachInSteps(records.resourcequotas ?? [], ([name, { namespace, hard, scopes }]) => {
    const observed = new Map<string, bigint>();
    const keysOf = new Map<Resource, string[]>();
    for (const key of hard.keys()) {
      const source = sourceOf(key);
      if (!source || !records[source]) continue;
      observed.set(key, 0n);
      getOrCreate(keysOf, source, () => []).push(key);
    }
    for (const [source, keys] of keysOf) {
      const byNamespace = getOrCreate(counts, source, () => new Map<string, Count[]>());
      getOrCreate(byNamespace, namespace, () => []).push({ scopes, keys, observed });
    }
    uses.set(name, observed);
  });

  const ofPods = counts.get("pods");
  yield* eachInSteps(ofPods ? records.pods.values() : [], ({ shape, finished, releasedAt = now }) => {
    const isLive = !finished && releasedAt >= now;
    for (const count of ofPods?.get(shape.namespace) ?? [])
      if (podIsInScope(count.scopes, shape))
        charge(count, (key) => (isLive || key === "count/pods" ? podCharge(key, shape) : 0n));
  });
  for (const source of COUNTED) {
    const byNamespace = counts.get(source);
    yield* eachInSteps<Counted>((byNamespace && records[source]?.values()) ?? [], (record) => {
      for (const count of byNamespace?.get(record.namespace) ?? [])
        charge(count, (key) => chargeOf(key, count.scopes, record));
    });
  }
  return uses;
}

function charge({ keys, observed }: Count, amountOf: (key: string) => bigint): void {
  for (const key of keys) observed.set(key, (observed.get(key) ?? 0n) + amountOf(key));
}

type Counted = RecordOf<(typeof COUNTED)[number]>;

function chargeOf(key: string, scopes: readonly Requirement[], record: Counted): bigint {
  if ("chargedNanos" in record) return claimCharge(key, scopes, record);
  if (scopes.length > 0) return 0n;
  if ("nodePorts" in record && key === "services.nodeports") return BigInt(record.nodePorts) * NANO;
  return "loadBalancer" in record && key === "services.loadbalancers" && !record.loadBalancer ? 0n : NANO;
}
