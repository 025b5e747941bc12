import { DAY, dayOf, estimateTrend, inBatches } from "@fleetstat/core/model";
import type { StatusSummary, VolumeStatus } from "@fleetstat/core/protocol";
import { entryId } from "../db/entries.ts";
import { ROWS_AT_ONCE } from "../db/slices.ts";
import { type Database, fromExcluded, type SampleRow } from "../db/tables.ts";
import { notDeleted } from "./deletion.ts";
import {
  CLUSTER_FIGURES,
  clusterFigures,
  DAY_TIER,
  type Figures,
  FORECAST_TIER,
  TIERS,
  tierOf,
  volumeFigures,
  withPeaks,
} from "./samples.ts";

const CLUSTERS_AT_ONCE = 25;
const SERIES_AT_ONCE = 20;
const SAMPLES_AT_ONCE = 250;

/** Which figure of a series each of its trends follows. */
const CLUSTER_TRENDS = Object.fromEntries(
  ["cpu", "memory"].map((name) => [
    name,
    CLUSTER_FIGURES.findIndex(({ resource, figure }) => resource === name && figure === "requested"),
  ]),
);
const VOLUME_TRENDS = { bytes: 0 };

/** A cluster whose figures are current. */
export interface Subject extends Pick<StatusSummary, "resources" | "gpus"> {
  name: string;
  /** Tells a cluster from an earlier one of its name, whose history has been deleted. */
  identity: string;
  /** By name, a slice at a time. */
  readVolumes(): AsyncIterable<Record<string, VolumeStatus>> | Iterable<Record<string, VolumeStatus>>;
}

const identityOf = ({ name, identity }: Subject): string => `${name} ${identity}`;

/** Samples the fleet, a few clusters at a time. A series is named by a cluster, or by a volume's entry. */
export class Recorder {
  readonly #db: Database;
  /** The clusters that are known to have a sample in the present period. */
  #period = { at: 0, sampled: new Set<string>() };

  constructor(db: Database) {
    this.#db = db;
  }

  isNewPeriod(now: number): boolean {
    return tierOf(now, this.#period.at) >= 0;
  }

  /** Gives each cluster its sample for this period, unless it has one. */
  async record(subjects: readonly Subject[], now: number, signal?: AbortSignal): Promise<void> {
    if (this.isNewPeriod(now)) this.#period = { at: now, sampled: new Set() };
    const { sampled } = this.#period;

    const due = subjects.filter((subject) => !sampled.has(identityOf(subject)));
    for (const some of inBatches(due, CLUSTERS_AT_ONCE)) {
      if (signal?.aborted) return;
      await this.#sample(some, now);
      for (const subject of some) sampled.add(identityOf(subject));
    }
  }

  async #sample(subjects: readonly Subject[], at: number): Promise<void> {
    let rows: SampleRow[] = [];
    const add = (id: string, tier: number, figures: Figures): unknown =>
      rows.push({ id, at, tier, expiresAt: at + (TIERS[tier]?.keptMs ?? 0), figures: JSON.stringify(figures) });
    const ofDay = await this.#samplesOfDay(subjects, at);
    const raised: SampleRow[] = [];
    for (const subject of subjects) {
      const { name, readVolumes } = subject;
      const tier = tierOf(at, await this.#lastSampledAt(name, at));
      if (tier < 0) continue;
      const figures = clusterFigures(subject);
      add(name, tier, figures);
      const first = ofDay.find(({ id }) => id === name);
      const peaked = first && JSON.stringify(withPeaks(JSON.parse(first.figures), figures));
      if (first && peaked && peaked !== first.figures) raised.push({ ...first, figures: peaked });
      for await (const volumes of readVolumes()) {
        for (const [claim, volume] of Object.entries(volumes)) {
          const figures = volumeFigures(volume);
          if (figures) add(entryId(name, "volumes", claim), Math.min(tier, FORECAST_TIER), figures);
        }
        if (rows.length < ROWS_AT_ONCE) continue;
        await this.#save(rows, at);
        rows = [];
      }
    }
    await this.#save(rows, at);
    if (raised.length === 0) return;
    await this.#db
      .insertInto("samples")
      .values(raised)
      .onConflict((conflict) => conflict.columns(["id", "at"]).doUpdateSet(fromExcluded(["figures"])))
      .execute();
  }

  #samplesOfDay(subjects: readonly Subject[], now: number): Promise<SampleRow[]> {
    const names = subjects.map(({ name }) => name);
    const query = this.#db.selectFrom("samples").selectAll().where("id", "in", names).where("tier", "=", DAY_TIER);
    return query
      .where("at", ">=", dayOf(now) * DAY)
      .where("at", "<=", now)
      .execute();
  }

  async #lastSampledAt(name: string, now: number): Promise<number> {
    const last = await this.#db
      .selectFrom("samples")
      .select("at")
      .where("id", "=", name)
      // A sample from the future was taken by a wrong clock, and must not hold up the rest.
      .where("at", "<=", now)
      .orderBy("at", "desc")
      .limit(1)
      .executeTakeFirst();
    return last?.at ?? 0;
  }

  async #save(rows: readonly SampleRow[], at: number): Promise<void> {
    for (const some of inBatches(rows, SAMPLES_AT_ONCE)) {
      await this.#db
        .insertInto("samples")
        .values(some)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
    const ids = rows.filter(({ tier }) => tier >= FORECAST_TIER).map(({ id }) => id);
    for (const some of inBatches(ids, SERIES_AT_ONCE)) {
      await this.#refit(some, at);
    }
  }

  async #refit(ids: string[], now: number): Promise<void> {
    const { keptMs, stepMs } = TIERS[FORECAST_TIER];
    const query = this.#db
      .selectFrom("samples")
      .select(["id", "at", "figures"])
      .where("id", "in", ids)
      .where("at", ">", now - keptMs)
      .where("at", "<=", now)
      .where("tier", ">=", FORECAST_TIER);
    const samples = (await query.orderBy("at").execute()).filter(await notDeleted(this.#db));
    const rows = ids.flatMap((id) => {
      const series = samples
        .filter((sample) => sample.id === id)
        .map(({ at, figures }) => ({ at, figures: JSON.parse(figures) as Figures }));
      // So little tells nothing, and may be all that a wrong clock lets us see.
      if (series.length < 2) return [];
      const trends = Object.entries(id.includes(" ") ? VOLUME_TRENDS : CLUSTER_TRENDS).map(([name, index]) => [
        name,
        estimateTrend(series.map(({ at, figures }) => ({ at, value: figures[index] ?? 0 }))),
      ]);
      return { id, trends: JSON.stringify(Object.fromEntries(trends)), expiresAt: now + 2 * stepMs };
    });
    if (rows.length === 0) return;
    await this.#db
      .insertInto("trends")
      .values(rows)
      .onConflict((conflict) => conflict.column("id").doUpdateSet(fromExcluded(["trends", "expiresAt"])))
      .execute();
  }
}
