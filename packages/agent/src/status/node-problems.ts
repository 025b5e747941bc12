/** The problems of nodes. Pure. */

import { clipped, showNodeState } from "@fleetstat/core/format";
import { allowedSkewOf, DAY, minorsBehind, type Problem, type ProblemKind } from "@fleetstat/core/model";
import type { NodeDescription } from "@fleetstat/core/protocol";
import type { NodeRecord } from "../observe/node.ts";
import type { Observation } from "../observe/observation.ts";
import type { Records } from "../observe/resources.ts";
import { isGpuDriver } from "./gpu-kinds.ts";
import { type Judgement, sinceText } from "./judgement.ts";
import type { Phases } from "./node-phases.ts";
import { describeNode } from "./nodes.ts";

const MAX_CAUSE_LENGTH = 300;
const STUCK_DELETING_MS = DAY;
/** A new node has its driver to install, so it gets this many times as long. */
const NEW_GPU_NODE_PATIENCE = 3;

export function nodeProblems({ records, cluster, now }: Observation, phases: Phases, critical: boolean): Problem[] {
  const problems: Problem[] = [];
  for (const node of records.nodes.values()) {
    const entry = describeNode(node, phases, now);
    const problem = nodeProblem(node.name, entry, critical);
    if (problem) problems.push({ ...problem, since: sinceText(beganAt(node)) });
    const skew = skewProblem(node.name, entry, cluster.version);
    if (skew) problems.push(skew);
  }
  return problems;
}

/** Those that time alone makes of a node that may be ready. */
export function lingeringNodeProblems(observation: Observation, { problemAfterMs }: Judgement): Problem[] {
  const problems: Problem[] = [];
  const servedByDra = nodesWithGpuSlices(observation.records);
  for (const node of observation.records.nodes.values()) {
    const { name, deletingSince, gpusUnoffered } = node;
    const add = (kind: ProblemKind, message: string, since: number): unknown =>
      problems.push({ severity: "Warning", kind, subject: `node/${name}`, message, since: sinceText(since) });
    if (deletingSince !== undefined && observation.now - deletingSince >= STUCK_DELETING_MS)
      add(
        "NodeStuckDeleting",
        "it has been deleting for over a day; look for a pod that cannot be evicted, or a finalizer",
        deletingSince,
      );
    const since = servedByDra.has(name) ? undefined : whenGpusWentMissing(node, observation);
    const patience = gpusUnoffered?.isNew && since === gpusUnoffered.since ? NEW_GPU_NODE_PATIENCE : 1;
    if (since !== undefined && observation.now - since >= patience * problemAfterMs)
      add(
        "GpusMissing",
        `it has the label ${gpusUnoffered?.label} and offers no GPU; check its driver and device plugin`,
        since,
      );
  }
  return problems;
}

function nodesWithGpuSlices({ resourceslices }: Records): Set<string | undefined> {
  const devices = [...(resourceslices?.values() ?? [])].flatMap((slice) => slice.devices);
  return new Set(devices.filter(({ driver }) => isGpuDriver(driver)).map(({ reach }) => reach?.node));
}

/** Absent too for a node that is not expected to work, and where DRA may serve its GPUs unseen. */
function whenGpusWentMissing(node: NodeRecord, { unavailable, sliceRemovedAt }: Observation): number | undefined {
  const { gpusUnoffered, ready, cordoned, beingRemoved, virtual, becameReadyAt = 0 } = node;
  if (!gpusUnoffered || !ready || cordoned || beingRemoved || virtual || unavailable.resourceslices) return undefined;
  return Math.max(gpusUnoffered.since, becameReadyAt, sliceRemovedAt?.get(node.name) ?? 0);
}

function beganAt({ faults, startupTaint }: NodeRecord): number | undefined {
  if (faults.Ready) return faults.Ready.since;
  const times = Object.values(faults).map((fault) => fault?.since ?? Number.POSITIVE_INFINITY);
  return times.length > 0 ? Math.min(...times) : startupTaint?.since;
}

/** One for each node, however much is wrong with it. `critical` is for when most of the cluster's nodes are not ready. */
function nodeProblem(name: string, node: NodeDescription, critical: boolean): Problem | undefined {
  const subject = `node/${name}`;
  if (node.phase === "Stopped") {
    const message = "its machine is shut down, and it holds no pods that would have to move";
    return { severity: "Notice", kind: "NodeStopped", subject, message };
  }
  if (node.phase === "Joining" || (node.phase && !node.ready)) return undefined;
  if (!node.ready) {
    return {
      severity: critical ? "Critical" : "Warning",
      kind: "NodeNotReady",
      subject,
      message: showNodeCauses(node),
    };
  }
  if (node.problems)
    return {
      severity: node.phase ? "Notice" : "Warning",
      kind: "NodeCondition",
      subject,
      message: showNodeCauses(node),
    };
  if (!node.initializing) return undefined;
  const message = `it still has the start-up taint ${node.initializing}, so it takes no pods`;
  return { severity: "Warning", kind: "NodeNotInitialized", subject, message };
}

function showNodeCauses(node: NodeDescription): string {
  const causes = [...new Set(Object.values(node.problems ?? {}))].join("; ");
  return `${showNodeState(node)}: ${clipped(causes, MAX_CAUSE_LENGTH)}`;
}

/** Kubernetes supports a kubelet that is up to three minor versions behind its API server, and none that is ahead. */
function skewProblem(name: string, node: NodeDescription, server: string | undefined): Problem | undefined {
  const { kubeletVersion: kubelet, virtual } = node;
  const excused = node.phase && !node.ready;
  if (!kubelet || !server || virtual || excused) return undefined;
  const behind = minorsBehind(kubelet, server) ?? 0;
  const allowed = allowedSkewOf(kubelet);
  if (behind >= 0 && behind <= allowed) return undefined;
  const skew =
    behind < 0
      ? `is newer than the API server (${server}), which is not supported`
      : `is ${behind} minor versions behind the API server (${server}), and ${allowed} are supported`;
  return {
    severity: "Warning",
    kind: "VersionSkew",
    subject: `node/${name}`,
    message: `its kubelet ${kubelet} ${skew}`,
  };
}
