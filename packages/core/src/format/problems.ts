/** Words the problems that a document's entries show. An agent lists them; for an older one, the hub does. */

import type { Conditions } from "../model/health.ts";
import { MAX_PROBLEMS, type Problem, type ProblemCounts } from "../model/problems.ts";
import { tightestKey } from "../model/storage.ts";
import { isOlderVersion, minorsBehind } from "../model/version.ts";
import type { ClusterStatus, NodeDescription, QuotaStatus } from "../protocol/status.ts";
import { showNodeState, showQuotaKey, showVolumeUse } from "./entries.ts";
import { showShare } from "./figures.ts";
import { clipped, plural, showSome } from "./text.ts";

const MAX_CAUSE_LENGTH = 300;

type Full = Pick<ClusterStatus, "quotas" | "volumes" | "ephemeralVolumes">;

/** One for each node, however much is wrong with it. `critical` is for when most of the cluster's nodes are not ready. */
export function nodeProblem(name: string, node: NodeDescription, critical: boolean): Problem | undefined {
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

export function showNodeCauses(node: NodeDescription): string {
  const causes = [...new Set(Object.values(node.problems ?? {}))].join("; ");
  return `${showNodeState(node)}: ${clipped(causes, MAX_CAUSE_LENGTH)}`;
}

export function roomProblems({ quotas, volumes, ephemeralVolumes }: Full): Problem[] {
  const problems: Problem[] = [];
  const addVolume = (name: string, message: string): unknown =>
    problems.push({ severity: "Warning", kind: "VolumeFull", subject: `volume/${name}`, message });
  for (const [name, volume] of Object.entries(volumes)) if (volume.full) addVolume(name, showVolumeUse(volume));
  for (const [name, { full, used, limit }] of Object.entries(ephemeralVolumes))
    if (full) addVolume(name, `${showShare("storage", used, limit)} of its sizeLimit, at which the pod is evicted`);
  return [...problems, ...Object.entries(quotas).flatMap(([name, quota]) => quotaProblem(name, quota) ?? [])];
}

/** Only a Notice, since quotas are often sized to be used up. */
function quotaProblem(name: string, quota: QuotaStatus): Problem | undefined {
  const subject = `quota/${name}`;
  const lag =
    quota.outOfSync && `its status is out of sync for ${showSome(quota.outOfSync)}; check the quota controller`;
  const tightest = quota.full ? tightestKey(quota) : undefined;
  // An older agent calls a quota full for a key that Kubernetes does not enforce.
  if (tightest && (tightest.percent ?? 0) >= Math.min(Math.floor(quota.percent ?? 0), 100)) {
    const message = [showQuotaKey(tightest), lag].filter(Boolean).join("; ");
    return { severity: "Notice", kind: "QuotaFull", subject, message };
  }
  return lag ? { severity: "Notice", kind: "QuotaOutOfSync", subject, message: lag } : undefined;
}

export function lostClaimProblem(name: string): Problem {
  const message = "Lost: the volume that it was bound to is gone";
  return { severity: "Warning", kind: "ClaimUnbound", subject: `volume/${name}`, message };
}

/** Kubernetes supports a kubelet that is up to three minor versions behind its API server, and none that is ahead. */
export function skewProblem(name: string, node: NodeDescription, server: string | undefined): Problem | undefined {
  const { kubeletVersion: kubelet, virtual } = node;
  const excused = node.phase && !node.ready;
  if (!kubelet || !server || virtual || excused) return undefined;
  const behind = minorsBehind(kubelet, server) ?? 0;
  const allowed = isOlderVersion(kubelet, "1.25") ? 2 : 3;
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

/** What keeps the agent from seeing all that it should. Not asking the kubelets is a choice, and no problem. */
export function blindSpotProblems(conditions: Conditions): Problem[] {
  const { KubeletStatsAvailable: kubelets, QuotasHaveRoom: quotas, VolumesHaveRoom: claims } = conditions;
  const problems: Problem[] = [];
  if (kubelets?.status === "False")
    problems.push({ severity: "Notice", kind: "KubeletsNotMeasured", subject: "kubelets", message: kubelets.message });
  for (const [subject, condition] of Object.entries({ quotas, claims })) {
    if (condition?.reason === "NotRead")
      problems.push({ severity: "Notice", kind: "CollectionNotRead", subject, message: condition.message });
  }
  return problems;
}

/** `1 critical, 3 warnings` */
export function showProblemCounts({ critical, warning, notice }: ProblemCounts): string {
  const parts = [
    critical && `${critical} critical`,
    warning && plural(warning, "warning"),
    notice && plural(notice, "notice"),
  ];
  return parts.filter(Boolean).join(", ");
}

export function showUnlisted(count: number): string {
  return `${plural(count, "more problem")} not listed: a cluster reports its ${MAX_PROBLEMS} worst, and counts the rest.`;
}
