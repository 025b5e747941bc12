/** What a workload's controller, and then the API server, add to its template. */

import { type Labels, own } from "@fleetstat/core/model";
import type { NamedWorkload, SchedulingSpec, Toleration } from "@fleetstat/core/protocol";

/** Each gets a value that no pod has yet, as for a new revision. */
const REVISION_LABELS: Record<string, string[]> = {
  deployment: ["pod-template-hash"],
  rollout: ["rollouts-pod-template-hash"],
  statefulset: ["controller-revision-hash"],
  daemonset: ["controller-revision-hash", "pod-template-generation"],
  job: ["controller-uid", "batch.kubernetes.io/controller-uid"],
  cronjob: ["controller-uid", "batch.kubernetes.io/controller-uid", "job-name", "batch.kubernetes.io/job-name"],
};

const tolerating = (effect: Toleration["effect"], ...states: string[]): Toleration[] =>
  states.map((state) => ({ key: `node.kubernetes.io/${state}`, operator: "Exists", effect }));

/** `place` tells the workload from the others of its application. */
export function labelsOf({ kind, name, labels }: NamedWorkload, place: number): Labels {
  const revision = (own(REVISION_LABELS, kind) ?? []).map((key) => [key, `not-yet-made-${place}`]);
  const named = kind === "job" ? { "job-name": name, "batch.kubernetes.io/job-name": name } : {};
  return { ...named, ...labels, ...Object.fromEntries(revision) };
}

export function withDefaultTolerations(kind: string, spec: SchedulingSpec): SchedulingSpec {
  const tolerations = [...(spec.tolerations ?? []), ...tolerating("NoExecute", "not-ready", "unreachable")];
  if (kind === "daemonset") {
    tolerations.push(...tolerating("NoSchedule", "disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"));
    if (spec.hostNetwork) tolerations.push(...tolerating("NoSchedule", "network-unavailable"));
  }
  return { ...spec, tolerations };
}

/** Such a pod goes to its node without the scheduler, and only that node's kubelet can turn it away. */
export function pinnedToItsNode(spec: SchedulingSpec): SchedulingSpec {
  if (!spec.nodeName) return spec;
  const matchFields = [{ key: "metadata.name", operator: "In" as const, values: [spec.nodeName] }];
  return {
    ...spec,
    tolerations: [...(spec.tolerations ?? []), { operator: "Exists", effect: "NoSchedule" }],
    affinity: {
      nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchFields }] } },
    },
    topologySpreadConstraints: undefined,
  };
}
