/** Places the replacements of some pods, each with its own constraints and volumes. */

import { eachInSteps, mapInSteps, type Work } from "@fleetstat/core/model";
import type { Verdict } from "@fleetstat/core/protocol";
import { prepare } from "../filters/prepare.ts";
import { type Arrival, tightest } from "../model/arrival.ts";
import { priorityOf } from "../model/cluster.ts";
import { demandOf } from "../model/demands.ts";
import { Findings } from "../model/findings.ts";
import type { Layout } from "../model/layout.ts";
import type { Resident } from "../model/residents.ts";
import { sum } from "../scenarios/count.ts";
import { inBatches } from "../scenarios/existing-pods.ts";
import { findRivals, rivalTickets } from "../scenarios/rivals.ts";
import type { Play, Ticket, Trial } from "../scenarios/trial.ts";
import { Trials } from "../scenarios/trials.ts";
import { Causes } from "./causes.ts";
import { type Departure, layoutAfter, removeAll } from "./departure.ts";
import { findSiblings } from "./siblings.ts";

export interface Stranding {
  arrival: Arrival;
  members: Resident[];
}

export function* membersOf(strandings: readonly Stranding[]): Work<Set<Resident>> {
  const all = new Set<Resident>();
  yield* eachInSteps(strandings, ({ members }) => {
    for (const member of members) all.add(member);
  });
  return all;
}

export class Relocation {
  readonly layout: Layout;
  readonly causes: Causes;
  /** The pods that each arrival replaces. */
  readonly members = new Map<Arrival, Resident[]>();
  /** One for each pod, in the order of `members`. */
  readonly tickets: Ticket[] = [];
  /** Pending pods that want the same room. */
  rivals: Ticket[] = [];

  /** `start` is the cluster in which pending pods first look for a node. */
  static *of(layout: Layout, moving: readonly Resident[], findings: Findings, start = layout): Work<Relocation> {
    const relocation = new Relocation(layout);
    const batches = yield* inBatches(layout.cluster, moving);
    const rivals = moving.length > 0 ? yield* findRivals(start, findings) : [];
    const arrivals = yield* prepare(
      layout,
      [...batches, ...rivals].map(({ pods }) => pods),
      findings,
    );
    const own = arrivals.splice(0, batches.length);
    yield* eachInSteps(own.entries(), ([place, arrival]) =>
      relocation.#add(arrival, batches[place]?.members ?? [], findings),
    );
    yield* findSiblings(layout.cluster.residents, own, moving);
    relocation.rivals = rivalTickets(rivals, arrivals, own, findings);
    return relocation;
  }

  private constructor(layout: Layout) {
    this.layout = layout;
    this.causes = new Causes(layout);
  }

  trials(play?: Play): Trials {
    return new Trials(this.layout, this.tickets, this.rivals, play);
  }

  *strandedIn({ left }: Trial): Work<Stranding[]> {
    const counts = new Map<Arrival, number>();
    yield* eachInSteps(left, ({ arrival }) => counts.set(arrival, (counts.get(arrival) ?? 0) + 1));
    return yield* mapInSteps(counts, ([arrival, count]) => ({
      arrival,
      members: this.members.get(arrival)?.slice(-count) ?? [],
    }));
  }

  /** Whether they ask for more than all the nodes have left. No preemption mends that, since its victims need room too. */
  get exceedsAllRoom(): boolean {
    const { nodes } = this.layout;
    const usable = nodes.all.filter((node) => !nodes.at(node).cordoned && !nodes.at(node).isGone);
    return ["cpu", "memory"].some((resource) => {
      const [free, held] = [this.layout.free(resource), this.layout.heldByPlaceholders(resource)];
      const amountOf = ([{ pods }, members]: [Arrival, Resident[]]): number =>
        members.length * demandOf(pods.shape, resource);
      return (
        sum([...this.members].map(amountOf)) >
        sum(usable.map((node) => Math.max(0, (free[node] ?? 0) + (held[node] ?? 0))))
      );
    });
  }

  #add(arrival: Arrival, members: Resident[], findings: Findings): void {
    const { replicas, reason } = tightest(arrival.caps);
    if (replicas === 0) arrival.filters.push({ objection: () => reason });
    for (const field of arrival.kin.placement.notModelled)
      findings.doubt("fewer", `${field} of ${arrival.pods.workload}`);
    this.members.set(arrival, members);
    const ticket = { arrival };
    for (const _member of members) this.tickets.push(ticket);
  }
}

/**
 * A replacement that outranks other pods may preempt them, and they may then find room that it could not. So a `no` stands
 * only if there is too little room in all, or the others are stranded by themselves, or not even preempting helps.
 */
export function* doubtPreemption(departure: Departure, relocation: Relocation, findings: Findings): Work {
  const { cluster, moving } = departure;
  yield;
  const outranks = (resident: Resident): boolean =>
    resident.pod.shape.placement.preempts && priorityOf(resident) > cluster.lowestOrdinaryPriority;
  const outranking = moving.filter(outranks);
  yield;
  if (outranking.length === 0 || relocation.exceedsAllRoom) return;

  const verdictOf = function* (layout: Layout, pods: readonly Resident[]): Work<Verdict> {
    return (yield* (yield* Relocation.of(layout, pods, new Findings())).trials().judge()).verdict;
  };
  const others = moving.filter((resident) => !outranks(resident));
  if ((yield* verdictOf(yield* layoutAfter(departure), others)) === "no") return;
  const hopeful = yield* layoutAfter(departure, true);
  const highest = outranking.reduce((most, resident) => Math.max(most, priorityOf(resident)), 0);
  yield* removeAll(hopeful, yield* cluster.residents.below(highest));
  if ((yield* verdictOf(hopeful, outranking)) !== "no")
    findings.doubt("more", "pods of lower priority that the replacements could preempt");
}
