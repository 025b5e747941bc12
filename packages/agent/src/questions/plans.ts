import { SECOND } from "@fleetstat/core/model";
import type { Application, ClusterFit } from "@fleetstat/core/protocol";
import { planFit } from "@fleetstat/planner";
import type { Observation } from "../observe/observation.ts";
import type { Observer } from "../observe/observer.ts";
import { PlanningQueue } from "./planning-queue.ts";

/** Less than the hub waits, so that the reason reaches whoever asked. */
const FIT_WITHIN_MS = 4 * SECOND;

/** Answers the hub's questions about placing pods, from the live records. */
export class Plans {
  readonly #observer: Observer;
  readonly #queue = new PlanningQueue();

  constructor(observer: Observer) {
    this.#observer = observer;
  }

  fit(application: Application, signal: AbortSignal): Promise<ClusterFit> {
    return this.#queue.run(() => planFit(this.#current(), application), FIT_WITHIN_MS, signal);
  }

  /** Old or partial records would give an answer that looks as good as a true one. */
  #current(): Observation {
    if (!this.#observer.caches.synced) throw new Error("its agent is still reading the cluster");
    const observation = this.#observer.cachedObservation();
    if (observation.cutOff || this.#observer.caches.inDoubt) throw new Error("its agent cannot reach the API server");
    return observation;
  }
}
