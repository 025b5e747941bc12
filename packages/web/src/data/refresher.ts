/** Reads again what has changed, without letting a busy fleet or a slow read pile requests up. */

import { getOrCreate, MINUTE, SECOND } from "@fleetstat/core/model";
import type { Query } from "@tanstack/react-query";
import { queries } from "./queries.ts";

/** History and forecasts move with no change to any cluster. */
const SWEEP_MS = MINUTE;
const LONGEST_REST_MS = 5 * SECOND;

interface Progress {
  /** The time of the first change that no read has begun after. */
  unreadSince?: number;
  /** The same, of the changes that the read under way will bring. */
  readingSince?: number;
  restUntil: number;
}

const shown = (): Query[] =>
  queries.getQueryCache().findAll({ type: "active", predicate: ({ meta }) => !meta?.isAskedOnce });

export class Refresher {
  readonly #progress = new Map<Query, Progress>();

  /** Without names, any cluster may have changed. */
  markChanged(since: number, clusters?: string[]): void {
    for (const query of shown()) {
      const cluster = query.meta?.cluster;
      const isConcerned = !clusters || (cluster ? clusters.includes(String(cluster)) : clusters.length > 0);
      if (isConcerned) this.#progressOf(query).unreadSince ??= since;
    }
  }

  readWhatIsDue(now: number): void {
    const active = new Set(shown());
    for (const query of this.#progress.keys()) if (!active.has(query)) this.#progress.delete(query);
    for (const query of active) {
      const { unreadSince, restUntil } = this.#progressOf(query);
      const { fetchStatus, dataUpdatedAt, errorUpdatedAt } = query.state;
      const isDue = unreadSince !== undefined || now - Math.max(dataUpdatedAt, errorUpdatedAt) >= SWEEP_MS;
      if (isDue && fetchStatus === "idle" && now >= restUntil) void this.#read(query, now);
    }
  }

  /** The time of the oldest change that the page does not show yet. Infinite when there is none. */
  get behindSince(): number {
    const times = [...this.#progress.values()].flatMap(
      ({ readingSince, unreadSince }) => readingSince ?? unreadSince ?? [],
    );
    return Math.min(...times);
  }

  /** Why a read is being tried again. */
  get failure(): Error | undefined {
    const retried = shown().find(({ state }) => state.fetchStatus !== "idle" && state.fetchFailureReason);
    return retried?.state.fetchFailureReason ?? undefined;
  }

  async #read(query: Query, startedAt: number): Promise<void> {
    const progress = this.#progressOf(query);
    progress.readingSince = progress.unreadSince ?? startedAt;
    progress.unreadSince = undefined;
    await queries.refetchQueries({ queryKey: query.queryKey, exact: true });
    progress.readingSince = undefined;
    // A read that costs the hub much is repeated less often.
    const restMs = Math.min(Math.max(SECOND, 4 * (Date.now() - startedAt)), LONGEST_REST_MS);
    progress.restUntil = Date.now() + restMs;
  }

  #progressOf(query: Query): Progress {
    return getOrCreate(this.#progress, query, () => ({ restUntil: 0 }));
  }
}
