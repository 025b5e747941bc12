import { SECOND } from "@fleetstat/core/model";
import {
  type Application,
  type ClusterFit,
  type ClusterPeak,
  type ClusterWhatIf,
  FIT_WITHIN_MS,
  type Load,
  type UpgradePlan,
  type UpgradeQuestion,
  WHAT_IF_WITHIN_MS,
  type WhatIf,
} from "@fleetstat/core/protocol";
import { type Pause, planFit, planPeak, planPoolDrains, planWhatIf, Snapshot } from "@fleetstat/planner";
import type { Observer } from "../observe/observer.ts";
import { PlanningQueue } from "./planning-queue.ts";
import { SizeSearches } from "./size-searches.ts";
import { skewBlockers, withBlockers } from "./upgrade.ts";

/** It gives up this much sooner than the hub, so that the reason reaches whoever asked. */
const MARGIN_MS = SECOND;

/** Answers the hub's questions about placing pods, each from a snapshot of the records. */
export class Plans {
  readonly sizes = new SizeSearches(() => this.#snapshot());
  readonly #observer: Observer;
  readonly #queue = new PlanningQueue();

  constructor(observer: Observer) {
    this.#observer = observer;
  }

  fit(application: Application, signal: AbortSignal): Promise<ClusterFit> {
    return this.#queue.run((pause) => planFit(this.#snapshot(), application, pause), FIT_WITHIN_MS - MARGIN_MS, signal);
  }

  whatIf(whatIf: WhatIf, signal: AbortSignal): Promise<ClusterWhatIf> {
    return this.#queue.run(
      (pause) => planWhatIf(this.#snapshot(), whatIf, pause),
      WHAT_IF_WITHIN_MS - MARGIN_MS,
      signal,
    );
  }

  peak(load: Load, signal: AbortSignal): Promise<ClusterPeak> {
    return this.#queue.run((pause) => planPeak(this.#snapshot(), load, pause), WHAT_IF_WITHIN_MS - MARGIN_MS, signal);
  }

  upgrade({ to }: UpgradeQuestion, signal: AbortSignal): Promise<UpgradePlan> {
    const plan = async (pause: Pause): Promise<UpgradePlan> => {
      const snapshot = this.#snapshot();
      const skewed = skewBlockers(this.#observer.cachedObservation().records.nodes.values(), to);
      return withBlockers(await planPoolDrains(snapshot, pause), skewed);
    };
    return this.#queue.run(plan, WHAT_IF_WITHIN_MS - MARGIN_MS, signal);
  }

  #snapshot(): Snapshot {
    const cause = this.#observer.whyNotCurrent;
    if (cause) throw new Error(`its agent ${cause}`);
    return new Snapshot(this.#observer.cachedObservation());
  }
}
