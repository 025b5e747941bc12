/** Pending pods that the scheduler would place before any new ones. */

import { plural, showSome } from "@fleetstat/core/format";
import type { Work } from "@fleetstat/core/model";
import { prepare } from "../filters/prepare.ts";
import { type Arrival, tightest } from "../model/arrival.ts";
import { isPlaceholder } from "../model/cluster.ts";
import { Findings } from "../model/findings.ts";
import type { Layout } from "../model/layout.ts";
import type { KeyedPod } from "../model/residents.ts";
import { sum } from "./count.ts";
import { type Batch, inBatches } from "./existing-pods.ts";
import type { Ticket } from "./trial.ts";

const MOST_BATCHES = 200;
const MOST_PODS = 5000;

export interface Rival extends Batch {
  /** Those that take one of its pods, before anything else is placed. */
  nodes: number[];
}

const isQueued = (pending: KeyedPod): boolean =>
  !isPlaceholder(pending) &&
  pending.pod.releasedAt === undefined &&
  !pending.pod.shape.placement.notModelled.some((field) => field === "schedulingGates" || field === "schedulerName");

/** Most pending pods are pending because no node takes them, and those take no room. */
export function* findRivals(layout: Layout, findings: Findings): Work<Rival[]> {
  const batches = yield* inBatches(layout.cluster, layout.cluster.pending.filter(isQueued));
  const tried = batches.slice(0, MOST_BATCHES);
  const arrivals = yield* prepare(
    layout,
    tried.map(({ pods }) => pods),
    new Findings(),
  );
  const rivals: Rival[] = [];
  for (const [place, batch] of tried.entries()) {
    const arrival = arrivals[place];
    const isAdmitted = arrival && tightest(arrival.caps).replicas > 0;
    const nodes = isAdmitted ? arrival.nodes.open.filter((node) => !arrival.objection(node)) : [];
    if (nodes.length > 0) rivals.push({ ...batch, nodes });
    yield;
  }
  const untried = sum(batches.slice(MOST_BATCHES).map(({ members }) => members.length));
  if (untried > 0) findings.doubt("fewer", `${plural(untried, "more pending pod")}, which may be placed first`);
  return rivals;
}

/** The pods of those rivals that could take a node which the others want. `arrivals` are the rivals', in their order. */
export function rivalTickets(
  rivals: readonly Rival[],
  arrivals: readonly Arrival[],
  others: readonly Arrival[],
  findings: Findings,
): Ticket[] {
  const wanted = new Set([...new Set(others.map(({ nodes }) => nodes))].flatMap(({ open }) => open));
  const counted = new Set(others.flatMap(({ kin }) => kin.helpers));
  const tickets = arrivals.flatMap((arrival, place) => {
    const isNamed = arrival.kin.tallies.some((tally) => counted.has(tally));
    if (isNamed)
      findings.doubt("either", `the pending pods of ${arrival.pods.workload}, which its affinity or spread counts`);
    const { members = [], nodes = [] } = rivals[place] ?? {};
    return isNamed || nodes.some((node) => wanted.has(node)) ? members.map(() => ({ arrival })) : [];
  });
  if (tickets.length === 0) return [];
  const workloads = [...new Set(tickets.map(({ arrival }) => arrival.pods.workload))];
  const what = `${plural(tickets.length, "pending pod")} that would be placed first (${showSome(workloads)})`;
  if (tickets.length > MOST_PODS) findings.doubt("fewer", what);
  else findings.doubtCount("fewer", what);
  return tickets.slice(0, MOST_PODS);
}
