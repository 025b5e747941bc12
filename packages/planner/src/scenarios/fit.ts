/** Does this application fit this cluster? */

import { plural, showSome } from "@fleetstat/core/format";
import { eachInSteps, own, type Work } from "@fleetstat/core/model";
import type { Application, ClusterFit } from "@fleetstat/core/protocol";
import { type AdmittedWorkload, admit } from "../admission/admission.ts";
import { withCompanions } from "../admission/companions.ts";
import { tightest } from "../model/arrival.ts";
import { Cluster, workloadOf } from "../model/cluster.ts";
import { Findings, remarks } from "../model/findings.ts";
import { Layout } from "../model/layout.ts";
import type { KnownCluster } from "../objects/records.ts";
import { BY_ORDER, type Placed, Placing } from "./placing.ts";
import { MOST_REASONS } from "./reasons.ts";
import { findRivals } from "./rivals.ts";
import { type Attempt, judgeWithScaling, type Shortfall } from "./scaling.ts";

export function* planFit(known: KnownCluster, application: Application): Work<ClusterFit> {
  const cluster = yield* Cluster.of(withCompanions(known.records, application));
  const { fit, placing, ...today } = yield* fitOn(cluster, known, application);
  const scaled = yield* judgeWithScaling(cluster, known, {
    today,
    wanted: placing.entries
      .filter(({ nodes }) => !nodes)
      .map(({ pods, wanted }) => ({ shape: pods.shape, pods: wanted })),
    *retry(grown) {
      const retried = yield* fitOn(grown, known, application);
      return { ...retried, usedNodes: () => retried.placing.frugalNodes() };
    },
  });
  return { ...fit, ...scaled };
}

function* fitOn(
  cluster: Cluster,
  known: KnownCluster,
  application: Application,
): Work<Attempt & { fit: ClusterFit; placing: Placing }> {
  const findings = new Findings();
  const { workloads, refusals } = yield* admit(application, cluster, known, findings);
  const layout = new Layout(cluster);
  const placing = yield* Placing.of(layout, workloads, yield* findRivals(layout, findings), findings);
  noteOtherSystems(placing, layout, findings);
  notePlaceholders(placing, cluster, findings);
  const placed = yield* placing.place();
  yield* notePreemption(cluster, workloads, placed, findings);

  if (application.skipped?.length) findings.doubt("fewer", `the pods of ${showSome(application.skipped)}`);
  findings.doubtMissingObjects(known);
  if (placed.verdict === "maybe") findings.doubtCount("fewer", BY_ORDER);
  // Nothing can make a count of none smaller.
  const isNone = placed.replicas === 0 && findings.bound === "upper" && placed.verdict === "no";
  const { notModelled, bound } = isNone ? new Findings() : findings;
  const isOnlyRefused = refusals.length > 0 && placed.verdict === "yes";
  const exists = (name: string): boolean =>
    cluster.workloads.has(name) || (name.startsWith("pod/") && known.records.pods.has(name.slice(4)));
  const fit: ClusterFit = {
    verdict: refusals.length > 0 ? "no" : findings.temper(placed.verdict),
    replicas: placed.replicas,
    exact: notModelled.length === 0,
    bound,
    room: refusals.length > 0 ? 0 : Math.round(placed.room * 100) / 100,
    limitedBy: remarks([...refusals, ...(isOnlyRefused ? [] : placed.limitedBy)], MOST_REASONS),
    notModelled,
    warnings: remarks(findings.warnings),
    running: remarks(workloads.map(({ pods }) => pods.workload).filter(exists)),
    displaces: placed.displaces,
    workloads: placed.workloads,
  };
  return {
    fit,
    placing,
    verdict: fit.verdict,
    shortfalls: shortfallsOf(placing, placed),
    isRefused: refusals.length > 0,
  };
}

/** A new node helps neither a pod that admission refuses, nor a DaemonSet's pod for a node that is there. */
function shortfallsOf({ entries }: Placing, { workloads }: Placed): Shortfall[] {
  return entries.flatMap(({ arrival, pods, wanted, nodes }, place) => {
    const short = wanted - (workloads[place]?.placed ?? 0);
    const isFinal = tightest(arrival.caps).replicas < wanted || nodes !== undefined;
    return short > 0
      ? { workload: pods.workload, shape: pods.shape, pods: short, isFinal, needsDra: arrival.needsDra }
      : [];
  });
}

/** The scheduler does not read `os`. It is the kubelet that turns such a pod away. */
function noteOtherSystems({ entries }: Placing, { nodes }: Layout, findings: Findings): void {
  const { key: label, nodesWith } = nodes.topology("kubernetes.io/os");
  for (const { arrival, os } of entries) {
    if ([...nodesWith.keys()].every((system) => system === (os ?? "linux"))) continue;
    const selects = (key: string): boolean => /kubernetes\.io\/os$/.test(key);
    const { selector, terms = [] } = arrival.kin.placement.nodeRules;
    const hasChosen = [...selector, ...terms.flatMap(({ matchExpressions = [] }) => matchExpressions)].some(({ key }) =>
      selects(key),
    );
    const systemOf = (node: number): string | undefined => own(nodes.at(node).labels, label);
    const others = arrival.nodes.open.filter(
      (node) => (systemOf(node) ?? os ?? "linux") !== (os ?? "linux") && !arrival.objection(node),
    );
    const [first] = others;
    if (first === undefined || (hasChosen && !os)) continue;
    const where = `${arrival.pods.workload} can land on ${plural(others.length, `${systemOf(first)} node`)}`;
    const advice = os ? `, where a ${os} pod cannot run;` : "; if it is for Linux,";
    findings.warnings.add(`${where}${advice} select kubernetes.io/os=${os ?? "linux"}`);
    if (os) findings.doubt("fewer", `${os} pods that land on ${systemOf(first)} nodes`);
  }
}

function notePlaceholders({ entries }: Placing, { placeholders }: Cluster, findings: Findings): void {
  const counted = placeholders.filter(({ node }) =>
    entries.some(({ arrival }) => arrival.displaces && !arrival.nodes.objections[node]),
  );
  if (counted.length === 0) return;
  const workloads = showSome([...new Set(counted.map(workloadOf))]);
  findings.warnings.add(
    `the room of ${plural(counted.length, "pod")} of negative priority is counted as free (${workloads})`,
  );
}

/** Whether more would fit if every pod of lower priority gave way. */
function* notePreemption(cluster: Cluster, workloads: AdmittedWorkload[], placed: Placed, findings: Findings): Work {
  const priorities = workloads
    .map(({ pods }) => pods.shape.placement)
    .flatMap(({ preempts, priority }) => (preempts ? priority : []));
  const highest = Math.max(...priorities);
  const isCounted = workloads.length === 1;
  if (highest <= cluster.lowestPriority || (placed.verdict === "yes" && !isCounted)) return;

  const layout = new Layout(cluster, { isHopeful: true });
  yield* eachInSteps(yield* cluster.residents.below(highest), (resident) => layout.remove(resident));
  const hoped = yield* (yield* Placing.of(layout, workloads, [], new Findings())).place();
  const what = "pods of lower priority that it could preempt";
  if (placed.verdict === "no" && hoped.verdict !== "no") findings.doubt("more", what);
  else if (hoped.replicas > placed.replicas) findings.doubtCount("more", what);
}
