/** What a node's price goes by. */

import { groupedBy, NANO, own } from "@fleetstat/core/model";
import type { CountedMachine, Machine } from "@fleetstat/core/protocol";
import type { NodeFacts } from "./records.ts";

const SPOT_LABELS = {
  "karpenter.sh/capacity-type": "spot",
  "eks.amazonaws.com/capacityType": "SPOT",
  "cloud.google.com/gke-spot": "true",
  "cloud.google.com/gke-preemptible": "true",
  "kubernetes.azure.com/scalesetpriority": "spot",
  "node.kubernetes.io/lifecycle": "spot",
};

const SHARES_LABELS = ["cloud.google.com/gke-max-shared-clients-per-gpu", "nvidia.com/gpu.replicas"];

export const isSpot = ({ labels }: Pick<NodeFacts, "labels">): boolean =>
  Object.entries(SPOT_LABELS).some(([key, value]) => labels[key] === value);

export function machineOf(node: NodeFacts): Machine {
  const { labels, capacity, instanceType } = node;
  const units = (name: string): number => Number(capacity.get(name) ?? 0n) / Number(NANO);
  // A card that is sliced or shared offers other than one of its resource, and labels count the cards or the shares.
  const shares = Number(SHARES_LABELS.map((key) => own(labels, key)).find(Boolean)) || 1;
  const cards = Number(own(labels, "nvidia.com/gpu.count"));
  const offered = [...capacity.keys()]
    .filter((name) => name.endsWith("/gpu"))
    .reduce((sum, name) => sum + units(name), 0);
  return {
    type: instanceType?.slice(0, 100),
    region: (
      own(labels, "topology.kubernetes.io/region") ?? own(labels, "failure-domain.beta.kubernetes.io/region")
    )?.slice(0, 100),
    spot: isSpot(node) || undefined,
    cpu: units("cpu"),
    // Machines of one type differ by a few kilobytes.
    memoryGiB: Math.round((units("memory") / 2 ** 30) * 10) / 10,
    gpus: (Number.isSafeInteger(cards) && cards > 0 ? cards : Math.ceil(offered / Math.max(shares, 1))) || undefined,
  };
}

/** The commonest first. */
export function countMachines(nodes: readonly NodeFacts[]): CountedMachine[] {
  return [...groupedBy(nodes, (node) => JSON.stringify(machineOf(node)))]
    .sort(([a, alikeA], [b, alikeB]) => alikeB.length - alikeA.length || (a < b ? -1 : 1))
    .map(([, alike]) => ({ ...machineOf(alike[0] as NodeFacts), count: alike.length }));
}
