import { setImmediate as nextTurn } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { MINUTE, NOT_YET_POLLED } from "@fleetstat/core/model";
import type { StatusSummary } from "@fleetstat/core/protocol";
import { readVolumes } from "../clusters/reading.ts";
import type { ClusterWriter } from "../clusters/writer.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import { forecastOf, forecastProblems } from "../history/forecasts.ts";
import type { Roster } from "./roster.ts";

/** A cluster that keeps changing has its forecasts looked at no more often than this. */
const REST_MS = MINUTE;

/** Keeps each cluster's list of problems in step with what its trends and its present figures show coming. */
export class Forecaster {
  readonly #db: Database;
  readonly #writer: ClusterWriter;
  readonly #roster: Roster;
  readonly #marked = new Set<string>();
  readonly #lookedAt = new Map<string, number>();

  constructor(db: Database, writer: ClusterWriter, roster: Roster) {
    this.#db = db;
    this.#writer = writer;
    this.#roster = roster;
  }

  /** Notes that some clusters' figures or trends may have changed. */
  mark(names: readonly string[]): void {
    for (const name of names) this.#marked.add(name);
  }

  async update(now: number): Promise<void> {
    for (const name of [...this.#marked]) {
      const member = this.#roster.get(name);
      if (!member) this.#lookedAt.delete(name);
      if (Math.abs(now - (this.#lookedAt.get(name) ?? 0)) < REST_MS) continue;
      this.#marked.delete(name);
      if (!member?.summary || member.stale) continue;
      // Its next report will bring the volumes' figures, and mark it again.
      if (member.summary.conditions.KubeletStatsAvailable?.reason === NOT_YET_POLLED) continue;
      this.#lookedAt.set(name, now);
      await this.#look(member.stored, member.summary, now);
      await nextTurn();
    }
  }

  async #look(
    { name, clusterId, forecasts: stored }: StoredCluster,
    summary: StatusSummary,
    now: number,
  ): Promise<void> {
    const volumes = summary.storage?.claims ? await readVolumes(this.#db, name) : {};
    const forecasts = forecastProblems(
      await forecastOf(this.#db, name, { ...summary, volumes }, now),
      summary.resources,
    );
    if (isDeepStrictEqual(forecasts, stored ?? [])) return;
    await this.#writer.updateAll([name], (cluster) =>
      cluster.clusterId === clusterId ? { ...cluster, forecasts } : cluster,
    );
  }
}
