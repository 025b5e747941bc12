/** An agent of the first release counts one kind of pod, and drops the fields that it does not know without a word. */

import {
  type Application,
  type ClusterFit,
  hardSpreadOf,
  type NamedWorkload,
  PodCountSchema,
  type Workload,
  workloadName,
} from "@fleetstat/core/protocol";
import { type Answer, UNREADABLE } from "./questions.ts";

const TOO_OLD: Answer = { kind: "unanswered", why: "its agent is too old to plan a whole application; upgrade it" };

/** Those that can only take room. */
function narrowingFields({ spec, claims }: NamedWorkload, { skipped, charges = [] }: Application): string[] {
  const present = {
    topologySpreadConstraints: hardSpreadOf(spec).length,
    volumes: spec.volumes?.length,
    volumeClaimTemplates: claims?.length,
    resourceClaims: spec.resourceClaims?.length,
    schedulingGates: spec.schedulingGates?.length,
    schedulerName: spec.schedulerName && spec.schedulerName !== "default-scheduler",
    os: spec.os,
    "the quotas of its Services": charges.some(({ key }) => key.startsWith("services")),
    "the objects that were skipped": skipped?.length,
  };
  return Object.entries(present).flatMap(([field, value]) => (value ? [field] : []));
}

/** Those that may let it go where the agent thinks it cannot, or the reverse. */
function otherFields({ spec, kind }: NamedWorkload, limitedBy: readonly string[]): string[] {
  const resources = spec.containers.flatMap((each) =>
    Object.keys({ ...each.resources?.requests, ...each.resources?.limits }),
  );
  const present = {
    runtimeClassName: spec.runtimeClassName,
    priorityClassName: spec.priorityClassName,
    "the tolerations that come with extended resources":
      resources.some((name) => name.includes("/")) && limitedBy.some((limit) => limit.includes("tainted")),
    "the labels that a Job gives its pods": kind.endsWith("job") && spec.affinity?.podAntiAffinity,
  };
  return Object.entries(present).flatMap(([field, value]) => (value ? [field] : []));
}

export async function fitOnOlderAgent(
  application: Application,
  askFit: (workload: Workload) => Promise<Answer>,
): Promise<Answer> {
  const [workload, another] = application.workloads;
  if (!workload || another || workload.kind === "daemonset") return TOO_OLD;
  const { kind: _kind, name: _name, replicas: wanted, ...pod } = workload;
  const answer = await askFit(pod);
  if (answer.kind === "unanswered") return answer;
  const count = PodCountSchema.safeParse(answer.result).data;
  if (!count) return UNREADABLE;

  const { replicas, limitedBy } = count;
  const others = otherFields(workload, limitedBy);
  const unknown = [...narrowingFields(workload, application), ...others];
  const notModelled = [...count.notModelled, ...unknown.map((field) => `${field}, for which its agent is too old`)];
  const exact = count.exact && unknown.length === 0;
  const isShort = replicas < wanted;
  const isSure = isShort ? others.length === 0 : exact;
  const result: ClusterFit = {
    verdict: isSure ? (isShort ? "no" : "yes") : "maybe",
    replicas,
    exact,
    bound: exact || others.length > 0 ? undefined : "upper",
    room: replicas / Math.max(wanted, 1),
    limitedBy,
    notModelled,
    warnings: [],
    running: [],
    displaces: [],
    workloads: [
      { name: workloadName(workload), wanted, placed: Math.min(wanted, replicas), limitedBy: isShort ? limitedBy : [] },
    ],
  };
  return { kind: "answered", result };
}
