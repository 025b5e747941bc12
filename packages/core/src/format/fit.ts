import { getOrCreate } from "../model/collections.ts";
import { own } from "../model/json.ts";
import type { Application, ClusterFit, Fit, Scaled, Verdict } from "../protocol/fit.ts";
import { plural, showSome } from "./text.ts";

export interface FitRow {
  name: string;
  verdict: Verdict | "unanswered";
  /** Absent for a cluster that did not answer, which is not the same as one with no room. */
  fit?: ClusterFit;
  why?: string;
}

export type WorkloadRow = ClusterFit["workloads"][number] & { cluster: string };

export function fitRows({ clusters, unanswered, whyUnanswered }: Fit): FitRow[] {
  return [
    ...clusters.map((fit) => ({ name: fit.name, verdict: fit.verdict, fit })),
    ...unanswered.map((name) => ({ name, verdict: "unanswered" as const, why: own(whyUnanswered, name) })),
  ];
}

export function workloadRows({ clusters }: Fit): WorkloadRow[] {
  return clusters.flatMap(({ name, workloads }) => workloads.map((workload) => ({ cluster: name, ...workload })));
}

/** Whether an answer counts how many more of one pod fit, rather than how many of an application's are placed. */
export function isCount({ workloads }: ClusterFit): boolean {
  return workloads.length === 1 && !workloads[0]?.name.startsWith("daemonset/");
}

export function showFitReplicas(fit: ClusterFit): string {
  const { exact, bound, replicas, workloads } = fit;
  if (!isCount(fit)) return `${replicas}/${workloads.reduce((sum, { wanted }) => sum + wanted, 0)}`;
  if (exact || (replicas === 0 && bound === "upper")) return String(replicas);
  return `${bound ? { upper: "at most", lower: "at least" }[bound] : "about"} ${replicas}`;
}

/** The reasons of several workloads are left to their own rows. */
export function showFitLimits({ fit, why = "" }: FitRow): string {
  if (!fit) return why;
  const { limitedBy, workloads, notModelled } = fit;
  const short = workloads.filter(({ placed, wanted }) => placed < wanted).map(({ name }) => name);
  const others = limitedBy.filter(
    (reason) => !short.some((name) => reason.startsWith(`${name}: `)) && !/^and \d+ more$/.test(reason),
  );
  const reasons =
    workloads.length === 1
      ? limitedBy
      : [...others, ...(short.length > 0 ? [`no room for all of ${showSome(short, 2)}`] : [])];
  // For several workloads a no is the answer, and no doubt is left that could change it.
  const isInDoubt = notModelled.length > 0 && (isCount(fit) || fit.verdict !== "no");
  return [reasons.join(", "), isInDoubt && `not modelled: ${notModelled.join("; ")}`].filter(Boolean).join("; ");
}

/** `yes, with 2 more nodes in general`. Empty where no autoscaler is known. */
export function showScaling({ withScaling, addedNodes = {} }: Scaled): string {
  const added = Object.entries(addedNodes).map(([pool, nodes]) => `${plural(nodes, "more node")} in ${pool}`);
  return [withScaling, added.length > 0 && `with ${added.join(" and ")}`].filter(Boolean).join(", ");
}

/** `3 replicas`, or `4 workloads` */
export function showWanted({ workloads }: Application): string {
  const [only, another] = workloads;
  if (!only || another) return workloads.length === 2 ? "both workloads" : `all ${workloads.length} workloads`;
  return only.kind === "daemonset" ? "its pod on every node" : plural(only.replicas, "replica");
}

/** One sentence for the whole answer. */
export function showFitSummary({ clusters, unanswered }: Fit, application: Application): string {
  if (clusters.length === 0)
    return unanswered.length > 0 ? "No agent answered, so nothing is known." : "No cluster matches.";
  const [yes, maybe] = (["yes", "maybe"] as const).map(
    (each) => clusters.filter(({ verdict }) => verdict === each).length,
  );
  const room = `room for ${showWanted(application)}`;
  const sure = yes
    ? `${plural(yes, "cluster")} ${yes === 1 ? "has" : "have"} ${room}${maybe ? `, and ${maybe} more may` : ""}`
    : undefined;
  const none = unanswered.length > 0 ? "No cluster that answered" : "No cluster";
  const summary = sure ?? (maybe ? `${plural(maybe, "cluster")} may have ${room}` : `${none} has ${room}`);
  const scaled = clusters.filter(({ verdict, withScaling }) => verdict !== "yes" && withScaling === "yes").length;
  if (scaled > 0) return `${summary} on today's nodes. With autoscaling, ${scaled}${yes ? " more" : ""} would.`;
  const isKnown = clusters.every(({ withScaling }) => withScaling);
  return `${summary}. This counts today's nodes${isKnown ? "" : "; an autoscaler may add more"}.`;
}

/** What the clusters' answers warn of. Each remark is made once, with the clusters that it is about. */
export function fitRemarks({ clusters }: Fit): string[] {
  const where = new Map<string, string[]>();
  for (const { name, warnings, running, displaces, scalingNotes = [] } of clusters) {
    const remarks = [
      ...warnings,
      ...scalingNotes,
      running.length > 0 &&
        `${showSome(running)} already ${running.length === 1 ? "runs" : "run"} there, so the answer is for a second copy`,
      displaces.length > 0 && `it would preempt pods of ${showSome(displaces)}`,
    ];
    for (const remark of remarks) if (remark) getOrCreate(where, remark, () => []).push(name);
  }
  return [...where].map(([remark, names]) => `${showSome(names)}: ${remark}`);
}

export function showSkippedWorkloads(skipped: readonly string[]): string {
  return `${showSome(skipped, 8)} ${skipped.length === 1 ? "holds" : "hold"} pods in a way that cannot be counted`;
}
