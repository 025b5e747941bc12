import { toUnits } from "./amounts.ts";
import type { Cluster } from "./api.ts";
import { plural, showAmount } from "./display.ts";
import { formatAge } from "./duration.ts";
import { isCutOff, MOST_NODES_NOT_READY, NODE_CONDITIONS } from "./health.ts";
import { compareText } from "./json.ts";
import type { ClusterStatus, NodeStatus, StatusSummary } from "./status.ts";

const SEVERITIES = ["Critical", "Warning", "Notice"] as const;

/** Something that whoever is on call should know. */
export interface Problem {
  severity: (typeof SEVERITIES)[number];
  subject: string;
  message: string;
}

/** A summary gives the cluster's own problems. With the per-object maps, the objects at fault follow. */
type Status = StatusSummary & Partial<ClusterStatus>;

/** What is wrong with a cluster, worst first. */
export function clusterProblems(cluster: Omit<Cluster, "status"> & { status?: Status }, now: number): Problem[] {
  const problems: Problem[] = [];
  if (cluster.health === "Offline") {
    const silence = `nothing heard for ${formatAge(now - Date.parse(cluster.lastSeen))}`;
    const message = cluster.status ? `${silence}; the figures are the last known ones` : silence;
    problems.push({ severity: "Critical", subject: "agent", message });
  } else if (!cluster.status) {
    problems.push({ severity: "Notice", subject: "agent", message: "enrolled, and has not reported yet" });
  }
  return worstFirst([...problems, ...(cluster.status ? statusProblems(cluster.status) : [])]);
}

export function statusProblems(status: Status): Problem[] {
  return worstFirst([...conditionProblems(status), ...nodeProblems(status.nodes ?? {}), ...pendingProblems(status)]);
}

function worstFirst(problems: Problem[]): Problem[] {
  return problems.sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

function conditionProblems({ conditions }: Status): Problem[] {
  return Object.entries(conditions)
    .filter(([, { status }]) => status !== "True")
    .sort(([a], [b]) => Number(b === "NodesReady") - Number(a === "NodesReady") || compareText(a, b))
    .map(([subject, { status, reason, message }]): Problem => {
      const critical = reason === MOST_NODES_NOT_READY || (subject === "ApiServerReachable" && isCutOff(conditions));
      const warning = status === "False" || NODE_CONDITIONS.includes(subject);
      return { severity: critical ? "Critical" : warning ? "Warning" : "Notice", subject, message };
    });
}

/** 0 for a node that is well. One that is joining or leaving is expected to be unwell, and counts for less. */
export function nodeSeverity(node: NodeStatus): number {
  if (node.ready && !node.problems) return 0;
  if (node.phase) return 1;
  return node.ready ? 2 : 3;
}

/** As kubectl has it, with the node's other problems: `NotReady,DiskPressure,SchedulingDisabled`. */
export function showNodeState(node: NodeStatus): string {
  const failures = Object.keys(node.problems ?? {}).filter((type) => type !== "Ready");
  const phase = node.cordoned ? "SchedulingDisabled" : node.phase;
  return [node.ready ? "Ready" : "NotReady", ...failures, ...(phase ? [phase] : [])].join(",");
}

function nodeProblems(nodes: ClusterStatus["nodes"]): Problem[] {
  return Object.entries(nodes)
    .filter(([, node]) => nodeSeverity(node) > 0)
    .sort(([a, first], [b, second]) => nodeSeverity(second) - nodeSeverity(first) || compareText(a, b))
    .map(([name, node]): Problem => {
      const causes = [...new Set(Object.values(node.problems ?? {}))].join("; ");
      return {
        severity: node.phase ? "Notice" : "Warning",
        subject: `node/${name}`,
        message: `${showNodeState(node)}: ${causes}`,
      };
    });
}

function pendingProblems({ resources: { pending } }: Status): Problem[] {
  const pods = toUnits(pending.pods);
  if (!pods) return [];
  const asked = `${showAmount("cpu", pending.cpu ?? "0")} CPU and ${showAmount("memory", pending.memory ?? "0")} of memory`;
  return [
    { severity: "Notice", subject: "pods", message: `${plural(pods, "pod")} without a node, asking for ${asked}` },
  ];
}
