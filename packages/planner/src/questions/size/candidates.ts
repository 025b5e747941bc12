/** Which nodes could go at all, and which had best go first. */

import { compareText, groupedBy, sumOf } from "@fleetstat/core/model";
import { hourlyOf, type Prices } from "@fleetstat/core/protocol";
import { findStuckPods } from "../../controllers/drain-holds.ts";
import { Evictions } from "../../controllers/eviction.ts";
import { Owners, selectsOneHost, staysWithItsNode } from "../../controllers/owners.ts";
import { machineOf } from "../../objects/machine.ts";
import { isControlPlane } from "../../objects/node-rules.ts";
import { hasUnknownOwner, operatorOf } from "../../objects/operators.ts";
import { SAFE_TO_EVICT } from "../../objects/pod-signs.ts";
import { placesOf } from "../../objects/storage.ts";
import { Caveats } from "../../reasons/caveats.ts";
import { showReason } from "../../reasons/wording.ts";
import { reachesOf } from "../../simulate/causes.ts";
import type { NodeInfo } from "../../snapshot/nodes.ts";
import { type ExistingPod, workloadOf } from "../../snapshot/pods.ts";
import type { Snapshot } from "../../snapshot/snapshot.ts";

export interface Candidate {
  node: NodeInfo;
  pool: string;
  /** What its removal is worth, beside that of others. */
  value: number;
  /** How many pods would have to move. */
  pods: number;
}

/** Why a node must stay, however much room there is. */
export function whyKept(node: NodeInfo, snapshot: Snapshot): string | undefined {
  if (isControlPlane(node)) return "it runs the control plane";
  if (!node.ready) return "it is not ready, so a drain could not end";
  if (node.isUndisruptable) return "it has karpenter.sh/do-not-disrupt";
  if (node.isScaleDownDisabled) return "it has cluster-autoscaler.kubernetes.io/scale-down-disabled";
  const evicted = snapshot.pods.on(node, ({ owner }) => owner?.kind !== "daemonset" && owner?.kind !== "node");
  const owners = new Owners(snapshot, [node]);
  for (const pod of evicted) {
    const reason = whyPodStays(pod, owners, snapshot);
    if (reason) return `${workloadOf(pod)}: ${reason}`;
  }
  const doubts = new Caveats();
  const [stuck] = findStuckPods(snapshot, [node], doubts);
  if (stuck) return `${stuck.subject}: ${showReason(stuck.reason)}`;
  // Budgets that were not read are a doubt about every node alike, which the verdict tells.
  const [held] = snapshot.records.poddisruptionbudgets ? new Evictions(snapshot, evicted, false, doubts).blocked : [];
  if (held) return `${workloadOf(held.pod)}: ${showReason(held.reason)}`;
  return doubts.notModelled[0] && `its drain depends on ${doubts.notModelled[0]}`;
}

function whyPodStays(existing: ExistingPod, owners: Owners, snapshot: Snapshot): string | undefined {
  const { pod } = existing;
  const operator = operatorOf(pod);
  if (staysWithItsNode(pod)) return operator && `${operator.name} keeps data on the node`;
  if (pod.releasedAt !== undefined) return undefined;
  if ((pod.signs?.undisruptedUntil ?? 0) > snapshot.now) return showReason({ code: "DoNotDisrupt" });
  if (pod.signs?.isUnsafeToEvict) return `it has ${SAFE_TO_EVICT}=false`;
  if (pod.signs?.hasHostPath) return "it may keep its data in a hostPath";
  const fate = owners.fateOf(pod);
  const whyLost = fate === "lost" && owners.whyLost(pod);
  if (whyLost) return showReason(whyLost);
  if (fate !== "replaced") return undefined;
  if (hasUnknownOwner(pod)) return "what its operator does about a pod that goes is not known";
  if (owners.nodeNameOf(pod) || selectsOneHost(pod)) return "its template names the node";
  const [field] = pod.shape.placement.notModelled;
  if (field) return `its ${field} is not modelled`;
  const reaches = pod.claims ? reachesOf(owners.groups.of(existing), snapshot) : [];
  const reach = reaches.find((each) => placesOf(each).nodes.length === 1);
  return reach && showReason({ code: "PinnedByVolume", reach });
}

/** With a price for each, that is its value. Otherwise it is its cores, and an average node's for being one node less. */
export function toCandidates(
  nodes: readonly { node: NodeInfo; pool: string }[],
  { pods }: Snapshot,
  prices: Prices | undefined,
): Candidate[] {
  const machines = nodes.map(({ node }) => machineOf(node));
  const hourly = machines.map((machine) => prices && hourlyOf(prices, machine));
  const isPriced = hourly.every((price) => price !== undefined);
  const averageCores = sumOf(machines, ({ cpu }) => cpu) / machines.length;
  return nodes.map((each, place) => ({
    ...each,
    value: (isPriced ? hourly[place] : (machines[place]?.cpu ?? 0) + averageCores) ?? 0,
    pods: pods.on(each.node, (pod) => !staysWithItsNode(pod)).length,
  }));
}

export const worthOf = (candidates: readonly Candidate[]): number => sumOf(candidates, ({ value }) => value);

/** By more than rounding can explain. */
export const isWorthMore = (some: readonly Candidate[], others: readonly Candidate[]): boolean =>
  worthOf(some) > worthOf(others) * (1 + 1e-9);

const cpuOf = ({ allocatable }: NodeInfo): number => Number(allocatable.get("cpu") ?? 0n);

function sortedBy(candidates: readonly Candidate[], worth: (candidate: Candidate) => number): Candidate[] {
  return candidates.toSorted(
    (a, b) =>
      Number(b.node.cordoned) - Number(a.node.cordoned) ||
      worth(b) - worth(a) ||
      a.pods - b.pods ||
      compareText(a.node.name, b.node.name),
  );
}

export const dearestFirst = (candidates: readonly Candidate[]): Candidate[] =>
  sortedBy(candidates, ({ value }) => value);

/** Many small nodes can be worth more than the few large ones whose room they need. */
export const dearestForItsCoresFirst = (candidates: readonly Candidate[]): Candidate[] =>
  sortedBy(candidates, ({ value, node }) => value / Math.max(cpuOf(node), 1));

/** The largest zone decides what a loss takes, so each next node is from the zone that has the most left of `all`. */
export function evenlyOverZones(candidates: readonly Candidate[], all: readonly NodeInfo[]): Candidate[] {
  const allByZone = groupedBy(all, ({ zone }) => zone);
  const ranked = [...groupedBy(candidates, ({ node }) => node.zone)].flatMap(([zone, inZone]) => {
    let left = sumOf(allByZone.get(zone) ?? [], cpuOf);
    return inZone.map((candidate) => {
      left -= cpuOf(candidate.node);
      return { candidate, before: left + cpuOf(candidate.node) };
    });
  });
  return ranked
    .sort((a, b) => b.before - a.before || a.candidate.pods - b.candidate.pods)
    .map(({ candidate }) => candidate);
}
