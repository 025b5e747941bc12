/** Places an admitted application on one layout. */

import type { Work } from "@fleetstat/core/model";
import { type ClusterFit, MAX_PODS } from "@fleetstat/core/protocol";
import type { AdmittedWorkload } from "../admission/admission.ts";
import { prepare } from "../filters/prepare.ts";
import { type Arrival, tightest } from "../model/arrival.ts";
import { workloadOf } from "../model/cluster.ts";
import { demandOf, demandsOf } from "../model/demands.ts";
import { type Findings, remarks } from "../model/findings.ts";
import type { Layout } from "../model/layout.ts";
import { countRoom, sum } from "./count.ts";
import { MOST_REASONS, showReasons } from "./reasons.ts";
import { type Rival, rivalTickets } from "./rivals.ts";
import { type Ticket, type Trial, withPlaced } from "./trial.ts";
import { Trials } from "./trials.ts";

export type Placed = Pick<ClusterFit, "verdict" | "replicas" | "room" | "limitedBy" | "workloads" | "displaces">;

export const BY_ORDER = "the order in which pods arrive, and the nodes that the scheduler gives them";

interface Entry extends AdmittedWorkload {
  arrival: Arrival;
}

export class Placing {
  readonly entries: Entry[];
  readonly #layout: Layout;
  readonly #rivals: Ticket[];
  readonly #findings: Findings;

  static *of(
    layout: Layout,
    workloads: readonly AdmittedWorkload[],
    rivals: readonly Rival[],
    findings: Findings,
  ): Work<Placing> {
    const arrivals = yield* prepare(
      layout,
      [...workloads, ...rivals].map(({ pods }) => pods),
      findings,
    );
    const own = arrivals.splice(0, workloads.length);
    const entries = workloads.map((workload, place) => ({ ...workload, arrival: own[place] as Arrival }));
    return new Placing(layout, entries, rivalTickets(rivals, arrivals, own, findings), findings);
  }

  private constructor(layout: Layout, entries: Entry[], rivals: Ticket[], findings: Findings) {
    this.#layout = layout;
    this.entries = entries;
    this.#rivals = rivals;
    this.#findings = findings;
  }

  place(): Work<Placed> {
    const [only, another] = this.entries;
    return only && !another && !only.nodes ? this.#countOne(only) : this.#placeAll();
  }

  frugalNodes(): Work<Set<number>> {
    return new Trials(this.#layout, this.#tickets()).frugalNodes();
  }

  /** Of the pods that admission lets through. */
  #tickets(): Ticket[] {
    return this.entries.flatMap(({ arrival, wanted, nodes }) => {
      const admitted = Math.min(wanted, tightest(arrival.caps).replicas, MAX_PODS);
      return Array.from({ length: admitted }, (_, place): Ticket => ({ arrival, node: nodes?.[place] }));
    });
  }

  /** Arithmetic gives the count, and most often the verdict. */
  *#countOne({ arrival, wanted }: Entry): Work<Placed> {
    const count = yield* countRoom(arrival, this.#layout.nodes);
    const cap = tightest(arrival.caps).replicas;
    const least = Math.min(count.least, cap);
    let replicas = Math.min(count.most, cap, Number.MAX_SAFE_INTEGER);
    if (least < replicas) for (const cause of count.dependsOn) this.#findings.doubtCount("fewer", cause);
    const capReasons = arrival.caps.filter((each) => each.replicas === replicas).map(({ reason }) => reason);
    let limitedBy = remarks([...capReasons, ...(count.most === replicas ? count.limitedBy() : [])], MOST_REASONS);

    let verdict: Placed["verdict"] = replicas < wanted ? "no" : "yes";
    let placed = Math.min(wanted, replicas);
    let displaces: string[] = [];
    const isOpen = verdict === "yes" && (least < wanted || this.#rivals.length > 0);
    if (placed > MAX_PODS) {
      if (isOpen) verdict = "maybe";
    } else if (isOpen || arrival.displaces) {
      const tickets = Array.from({ length: placed }, () => ({ arrival }));
      const outcome = yield* new Trials(this.#layout, tickets, this.#rivals).judge();
      const { left } = outcome.shown;
      const described = yield* withPlaced(outcome.shown, this.#describe(outcome.shown));
      displaces = described.displaces;
      if (isOpen && left.length > 0) {
        // Where the least is known, so is the most: some choice of nodes reaches it, though no trial did.
        verdict = least > 0 ? "maybe" : outcome.verdict;
        placed -= left.length;
        limitedBy = described.workloads[0]?.limitedBy ?? [];
        if (verdict === "no") replicas = placed;
      }
    }
    const workloads = [{ name: arrival.pods.workload, wanted, placed, limitedBy: placed < wanted ? limitedBy : [] }];
    return { verdict, replicas, room: replicas / Math.max(wanted, 1), limitedBy, workloads, displaces };
  }

  *#placeAll(): Work<Placed> {
    const tickets = this.#tickets();
    const wanted = sum(this.entries.map((entry) => entry.wanted));
    const trials = new Trials(this.#layout, tickets, this.#rivals);
    const outcome = yield* trials.judge();
    const verdict = tickets.length < wanted ? "no" : outcome.verdict;
    const { workloads, displaces } = yield* withPlaced(outcome.shown, this.#describe(outcome.shown));
    const replicas = tickets.length - outcome.shown.left.length;

    const isLone = this.entries.filter((entry) => entry.wanted > 0).length === 1 && this.#isSimple();
    const isSure = isLone || (verdict === "no" ? replicas === 0 : verdict === "yes" && (yield* trials.areSafe()));
    if (!isSure) this.#findings.doubtCount(verdict === "yes" ? "fewer" : "either", BY_ORDER);
    const stopped = workloads.filter(({ limitedBy }) => limitedBy.length > 0);
    return {
      verdict,
      replicas,
      room: verdict === "yes" ? yield* this.#room() : replicas / Math.max(wanted, 1),
      limitedBy: remarks(
        this.entries.length > 1
          ? stopped.map(({ name, limitedBy }) => `${name}: ${limitedBy.join(", ")}`)
          : (stopped[0]?.limitedBy ?? []),
        MOST_REASONS,
      ),
      workloads,
      displaces,
    };
  }

  /** Whether each pod is a DaemonSet's, that has no bearing on the next. */
  #isSimple(): boolean {
    return this.entries.every(
      ({ wanted, nodes, arrival }) =>
        wanted === 0 || (nodes && arrival.kin.tallies.length + arrival.caps.length + arrival.couplings.length === 0),
    );
  }

  /** Of a trial whose pods are in place. */
  *#describe({ placed, left }: Trial): Work<Pick<Placed, "workloads" | "displaces">> {
    const workloads: Placed["workloads"] = [];
    for (const { arrival, wanted, nodes } of this.entries) {
      const own = left.filter((ticket) => ticket.arrival === arrival);
      const cap = tightest(arrival.caps);
      const among = nodes && own.flatMap(({ node }) => node ?? []);
      const onNodes =
        own.length > 0 ? showReasons(arrival, this.#layout.nodes, (node) => arrival.objection(node), among) : [];
      workloads.push({
        name: arrival.pods.workload,
        wanted,
        placed: Math.min(wanted, cap.replicas) - own.length,
        limitedBy: remarks([...(cap.replicas < wanted ? [cap.reason] : []), ...onNodes]),
      });
      yield;
    }
    const isOverfull = ({ arrival, node }: Trial["placed"][number]): boolean =>
      arrival.displaces &&
      demandsOf(arrival.pods.shape).some(({ resource }) => (this.#layout.free(resource)[node] ?? 0) < 0);
    const crowded = new Set(placed.filter(isOverfull).map(({ node }) => node));
    return {
      workloads,
      displaces: remarks(this.#layout.cluster.placeholders.filter(({ node }) => crowded.has(node)).map(workloadOf)),
    };
  }

  /** The least of how often each workload fits alone, and of how often the free resources cover them all. */
  *#room(): Work<number> {
    const replicated = this.entries.filter(({ nodes, wanted }) => !nodes && wanted > 0);
    const shares: number[] = [];
    for (const { arrival, wanted } of replicated) {
      const { most } = yield* countRoom(arrival, this.#layout.nodes);
      shares.push(Math.min(most, tightest(arrival.caps).replicas) / wanted);
    }
    const open = [
      ...new Set([...new Set(this.entries.map(({ arrival }) => arrival.nodes))].flatMap((nodes) => nodes.open)),
    ];
    for (const resource of ["cpu", "memory", "pods"]) {
      const amountOf = ({ pods, wanted }: Entry): number => wanted * demandOf(pods.shape, resource);
      const [free, needed] = [this.#layout.free(resource), sum(this.entries.map(amountOf))];
      if (needed > 0) shares.push(sum(open.map((node) => Math.max(0, free[node] ?? 0))) / needed);
    }
    return shares.length > 0 ? Math.max(1, Math.min(...shares)) : 1;
  }
}
