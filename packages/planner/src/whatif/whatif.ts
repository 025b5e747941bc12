/** What would happen to a cluster's pods if some of its nodes were lost or drained. */

import { eachInSteps, getOrCreate, type Work } from "@fleetstat/core/model";
import { type ClusterWhatIf, MAX_AFFECTED, MAX_DESTINATIONS, type WhatIf } from "@fleetstat/core/protocol";
import { Cluster } from "../model/cluster.ts";
import { remarks } from "../model/findings.ts";
import type { Resident } from "../model/residents.ts";
import type { KnownCluster } from "../objects/records.ts";
import { withPlaced } from "../scenarios/trial.ts";
import { AffectedList } from "./affected.ts";
import { doubtSurge } from "./doubts.ts";
import { isUpgrade, type Outcome, playScenario, scaleFor } from "./outcome.ts";
import { membersOf } from "./relocation.ts";
import { findTargets } from "./targets.ts";
import { findWaiting } from "./waiting.ts";
import { warningsOf } from "./warnings.ts";

export function* planWhatIf(known: KnownCluster, whatIf: WhatIf): Work<ClusterWhatIf> {
  const cluster = yield* Cluster.of(known.records);
  const { matched, nodes } = findTargets(cluster, known, whatIf);
  const scenario = { ...whatIf, nodes };
  const outcome = yield* playScenario(cluster, scenario);
  const { findings, departing, relocation, trial, evictions, placement } = outcome;
  findings.doubtMissingObjects(known);
  if (isUpgrade(whatIf) && whatIf.surge !== 0) doubtSurge(cluster, known.autoscaler, matched, findings);
  const goes = (resident: Resident): boolean => evictions?.goes(resident) ?? true;

  const homeless = yield* listStranded(outcome);
  const lost = new AffectedList();
  const bareFate = evictions ? "no controller replaces it, so the drain needs --force" : "no controller replaces it";
  for (const resident of departing.bare.filter(goes)) lost.add([resident], bareFate);
  const localData = new AffectedList();
  for (const resident of evictions ? [...departing.replaced, ...departing.bare] : [])
    if (resident.pod.shape.hasEmptyDir && goes(resident))
      localData.add([resident], "its emptyDir is lost, so the drain needs --delete-emptydir-data");
  const strandedPods = yield* membersOf(outcome.strandings);
  const waiting = evictions ? new AffectedList() : yield* findWaiting(cluster, nodes, departing, strandedPods);
  const lists = [homeless, lost, localData, waiting, evictions?.blocked, evictions?.inRounds];
  const omitted = lists.reduce((sum, list) => sum + Math.max(0, (list?.workloads ?? 0) - MAX_AFFECTED), 0);

  const unplaced = yield* withPlaced(trial, homeless.read(cluster));
  const verdict = outcome.verdict === "no" ? "no" : findings.temper(outcome.verdict);
  const scaled = yield* scaleFor(cluster, known, scenario, outcome);
  const warnings = yield* warningsOf(outcome);
  return {
    verdict,
    ...scaled,
    // A doubt that came after the trials holds with more nodes too.
    ...(verdict !== outcome.verdict && scaled.withScaling && { withScaling: verdict }),
    matched,
    nodes: nodes.length,
    moved: relocation.tickets.length - trial.left.length,
    stranded: placement === "no" ? unplaced : [],
    atRisk: placement === "no" ? [] : unplaced,
    blocked: evictions ? yield* evictions.blocked.read(cluster) : [],
    waiting: yield* waiting.read(cluster, { alsoDown: homeless }),
    lost: yield* lost.read(cluster),
    inRounds: evictions ? yield* evictions.inRounds.read(cluster) : [],
    localData: yield* localData.read(cluster),
    omitted: omitted || undefined,
    destinations: yield* destinationsOf(outcome),
    notModelled: findings.notModelled,
    warnings: warnings.length > 0 ? remarks(warnings) : undefined,
  };
}

/** A pod whose eviction stalls is not stranded, since it stays where it is. */
export function* listStranded({ strandings, relocation, upgrade, evictions }: Outcome): Work<AffectedList> {
  const list = new AffectedList();
  yield* eachInSteps(strandings, ({ arrival, members: all }) => {
    const members = all.filter((member) => evictions?.goes(member) ?? true);
    list.add(members, () => upgrade?.reasons.get(arrival) ?? relocation.causes.describe(arrival, members.length));
  });
  return list;
}

function* destinationsOf({ trial, relocation }: Outcome): Work<ClusterWhatIf["destinations"]> {
  const workloads = new Map<number, string[]>();
  yield* eachInSteps(trial.placed, ({ arrival, node }) => {
    if (relocation.members.has(arrival)) getOrCreate(workloads, node, () => []).push(arrival.pods.workload);
  });
  return [...workloads]
    .sort(([a, onA], [b, onB]) => onB.length - onA.length || a - b)
    .slice(0, MAX_DESTINATIONS)
    .map(([node, names]) => ({
      node: relocation.layout.nodes.at(node).name,
      pods: names.length,
      workloads: remarks(names, 4),
    }));
}
