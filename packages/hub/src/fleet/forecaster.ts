import { isDeepStrictEqual } from "node:util";
import { MINUTE, NOT_YET_POLLED, type SupportEnds } from "@fleetstat/core/model";
import type { StatusSummary } from "@fleetstat/core/protocol";
import { readVolumes } from "../clusters/reading.ts";
import type { ClusterWriter } from "../clusters/writer.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import { forecastOf, forecastProblems, supportProblems } from "../history/forecasts.ts";
import type { ClusterCache } from "./cluster-cache.ts";

/** A cluster that keeps changing has its forecasts looked at no more often than this. */
const REST_MS = MINUTE;

/** Keeps each cluster's list of problems in step with what its trends, its present figures and the calendar show coming. */
export class Forecaster {
  readonly #db: Database;
  readonly #writer: ClusterWriter;
  readonly #cache: ClusterCache;
  readonly #supportEnds: () => SupportEnds | undefined;
  /** The dates that the clusters were last looked at with. */
  #lastSupportEnds?: SupportEnds;
  readonly #marked = new Set<string>();
  /** When each was last looked at, the longest ago first, and whether it has been marked since. */
  readonly #resting = new Map<string, { lookedAt: number; isMarked: boolean }>();

  constructor(db: Database, writer: ClusterWriter, cache: ClusterCache, supportEnds: () => SupportEnds | undefined) {
    this.#supportEnds = supportEnds;
    this.#db = db;
    this.#writer = writer;
    this.#cache = cache;
  }

  /** Notes that some clusters' figures or trends may have changed. */
  mark(names: readonly string[]): void {
    for (const name of names) {
      const rest = this.#resting.get(name);
      if (rest && this.#cache.get(name)?.summary) rest.isMarked = true;
      else this.#marked.add(name);
    }
  }

  async update(now: number): Promise<void> {
    if (!isDeepStrictEqual(this.#lastSupportEnds, this.#supportEnds()))
      for (const { name } of this.#cache.select()) this.#marked.add(name);
    this.#lastSupportEnds = this.#supportEnds();
    for (const [name, { lookedAt, isMarked }] of this.#resting) {
      if (Math.abs(now - lookedAt) < REST_MS) break;
      this.#resting.delete(name);
      if (isMarked) this.#marked.add(name);
    }
    for (const name of [...this.#marked]) {
      const member = this.#cache.get(name);
      this.#marked.delete(name);
      this.#resting.delete(name);
      if (!member?.summary || member.stale) continue;
      // Its next report will bring the volumes' figures, and mark it again.
      if (member.summary.conditions.KubeletStatsAvailable?.reason === NOT_YET_POLLED) continue;
      this.#resting.set(name, { lookedAt: now, isMarked: false });
      await this.#look(member.stored, member.summary, now);
    }
  }

  async #look(
    { name, clusterId, forecasts: stored }: StoredCluster,
    summary: StatusSummary,
    now: number,
  ): Promise<void> {
    const volumes = summary.storage?.claims ? readVolumes(this.#db, name) : [];
    const forecasts = [
      ...forecastProblems(await forecastOf(this.#db, name, summary, volumes, now)),
      ...supportProblems(summary, this.#lastSupportEnds, now),
    ];
    if (isDeepStrictEqual(forecasts, stored ?? [])) return;
    await this.#writer.updateAll([name], (cluster) =>
      cluster.clusterId === clusterId ? { ...cluster, forecasts } : cluster,
    );
  }
}
