/** Disruption budgets, as the Eviction API applies them. */

import { plural } from "@fleetstat/core/format";
import { getOrCreate, type Work } from "@fleetstat/core/model";
import { type Cluster, isPlaceholder } from "../model/cluster.ts";
import type { Findings } from "../model/findings.ts";
import type { Resident } from "../model/residents.ts";
import type { BudgetRecord } from "../objects/budget.ts";
import { matchesPacked } from "../objects/pod-labels.ts";
import { AffectedList } from "./affected.ts";

const nameOf = ({ namespace, name }: BudgetRecord): string => `${namespace}/${name}`;

function awaitsNode({ pending }: Cluster, { namespace, selector }: BudgetRecord): boolean {
  return pending.some(
    ({ pod }) => pod.shape.namespace === namespace && selector && matchesPacked(selector, pod.labels),
  );
}

export class Evictions {
  readonly blocked = new AffectedList();
  readonly inRounds = new AffectedList();
  readonly #stuck = new Set<Resident>();
  /** The pods that each budget lets go, a few at a time. */
  readonly #spending = new Map<BudgetRecord, Resident[]>();
  /** Budgets that are used up, and have a pending pod that a new node might take. */
  readonly #mayRecover = new Set<BudgetRecord>();

  /** `newNodes` are those that an upgrade brings. */
  static *of(
    cluster: Cluster,
    pods: readonly Resident[],
    newNodes: readonly number[],
    findings: Findings,
  ): Work<Evictions> {
    const evictions = new Evictions();
    const budgets = cluster.records.poddisruptionbudgets;
    if (!budgets && pods.length > 0) findings.doubtUnread("fewer", "disruption budgets");
    // A pod that has not started, or is on its way out, goes with no check.
    const checked = new Set(
      pods.filter(({ pod }) => pod.unready !== "pending" && pod.releasedAt === undefined && pod.node),
    );
    const budgetsOf = new Map<Resident, BudgetRecord[]>();
    for (const budget of [...(budgets?.values() ?? [])]) {
      const selected = budget.selector ? cluster.residents.select(budget.selector, budget.namespace) : [];
      for (const resident of selected)
        if (checked.has(resident)) getOrCreate(budgetsOf, resident, () => []).push(budget);
      if (newNodes.length > 0 && budget.allowed === 0 && awaitsNode(cluster, budget)) evictions.#mayRecover.add(budget);
      yield;
    }
    for (const [resident, [budget, another]] of budgetsOf) {
      if (budget && another)
        evictions.#block(
          resident,
          `never drains: both ${nameOf(budget)} and ${nameOf(another)} select it, and an eviction takes only one budget`,
        );
      else if (budget) evictions.#check(resident, budget, findings);
    }
    for (const [budget, spenders] of evictions.#spending)
      if (spenders.filter(isPlaceholder).length > budget.allowed)
        findings.doubt(
          "fewer",
          `the budget ${nameOf(budget)}, which stalls unless its pods of negative priority find room`,
        );
    return evictions;
  }

  goes(resident: Resident): boolean {
    return !this.#stuck.has(resident);
  }

  /**
   * A budget comes back only as replacements become ready. So with more pods that get none than it allows, the drain stalls,
   * and the rest stay where they are. `atOnce` tells the pods that are evicted together.
   */
  settle(unreplaced: ReadonlySet<Resident>, atOnce: (resident: Resident) => unknown): void {
    for (const [budget, pods] of this.#spending) {
      const allows = `the budget ${nameOf(budget)} allows ${budget.allowed}`;
      for (const resident of pods.filter((each) => unreplaced.has(each)).slice(budget.allowed))
        this.#block(resident, `stalls: ${allows} to be missing, and no replacement comes for those`);
      const batches = new Map<unknown, number>();
      for (const resident of pods) batches.set(atOnce(resident), (batches.get(atOnce(resident)) ?? 0) + 1);
      const rounds = Math.ceil(Math.max(...batches.values()) / budget.allowed);
      if (rounds < 2 || pods.some((resident) => !this.goes(resident))) continue;
      for (const resident of pods)
        this.inRounds.add([resident], `${allows} at a time, so it drains in ${plural(rounds, "round")}`);
    }
  }

  #check(resident: Resident, budget: BudgetRecord, findings: Findings): void {
    const { allowed, healthy, desired, expected, alwaysEvictsUnready, isCounted } = budget;
    const name = `the budget ${nameOf(budget)}`;
    if (resident.pod.unready && (alwaysEvictsUnready || (healthy >= desired && desired > 0))) return;
    if (!isCounted) findings.doubt("fewer", `${name}, which Kubernetes has not counted since it changed`);
    else if (allowed > 0) getOrCreate(this.#spending, budget, () => []).push(resident);
    else if (expected > 0 && desired >= expected)
      this.#block(resident, `never drains: ${name} needs ${desired} of its ${plural(expected, "pod")} to stay`);
    else if (this.#mayRecover.has(budget))
      findings.doubt("fewer", `${name}, which blocks the drain unless a new node takes its pending pods`);
    else if (expected > 0)
      this.#block(resident, `blocked now: ${name} needs ${desired} ready, and has ${healthy} of ${expected}`);
    else this.#block(resident, `blocked now: ${name} allows no disruption, and expects no pod; see its conditions`);
  }

  #block(resident: Resident, reason: string): void {
    this.#stuck.add(resident);
    this.blocked.add([resident], reason);
  }
}
