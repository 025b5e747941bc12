import { setImmediate as nextTurn } from "node:timers/promises";
import {
  type ClusterStatus,
  daysUntilFull,
  type Forecast,
  type History,
  type HistoryPoint,
  NANO,
  type Placed,
  SECOND,
  toUnits,
  type VolumeStatus,
  writeAmount,
} from "@fleetstat/core";
import { entryId } from "../store/entries.ts";
import { type Database, inBatches } from "../store/tables.ts";
import type { Trends } from "./recorder.ts";
import { CLUSTER_FIGURES, type Figures, TIERS, volumeFigures } from "./samples.ts";

const VOLUME_FIGURES = [
  { resource: "storage", figure: "used" },
  { resource: "storage", figure: "capacity" },
] as const;

/** The sum of some series, at the finest step that is kept for the whole time. A step with no sample has no point. */
export async function readHistory(
  db: Database,
  clusters: readonly string[],
  volume: string | undefined,
  sinceMs: number,
  now: number,
): Promise<History> {
  const tiers = TIERS.slice(0, volume ? 2 : undefined);
  const { stepMs } = tiers.find(({ keptMs }) => keptMs >= sinceMs) ?? tiers.at(-1) ?? TIERS[0];
  const tier = tiers.findIndex((each) => each.stepMs === stepMs);
  const steps = new Map<number, { clusters: number; sums: Figures }>();
  for (const ids of inBatches(
    clusters.map((name) => (volume ? entryId(name, "volumes", volume) : name)),
    50,
  )) {
    const query = db
      .selectFrom("samples")
      .select(["at", "figures"])
      .where("id", "in", ids)
      .where("at", ">=", Math.floor((now - sinceMs) / stepMs) * stepMs);
    for (const { at, figures } of await query.where("tier", ">=", tier).execute()) {
      const start = at - (at % stepMs);
      const step = steps.get(start) ?? { clusters: 0, sums: [] };
      steps.set(start, step);
      step.clusters++;
      for (const [index, value] of (JSON.parse(figures) as Figures).entries())
        if (value !== null) step.sums[index] = (step.sums[index] ?? 0) + value;
    }
    await nextTurn();
  }
  const items = [...steps]
    .sort(([a], [b]) => a - b)
    .map(([start, { clusters: count, sums }]) => {
      const point: HistoryPoint = {
        time: new Date(start).toISOString(),
        clusters: count,
        capacity: {},
        allocatable: {},
        requested: {},
        used: {},
      };
      for (const [index, { resource, figure }] of (volume ? VOLUME_FIGURES : CLUSTER_FIGURES).entries()) {
        const units = sums[index];
        if (typeof units === "number")
          point[figure][resource] = writeAmount(resource, (BigInt(Math.round(units * 1000)) * NANO) / 1000n);
      }
      return point;
    });
  return { stepSeconds: stepMs / SECOND, items };
}

async function readTrends(db: Database, ids: readonly string[]): Promise<Map<string, Trends>> {
  const found = new Map<string, Trends>();
  for (const some of inBatches(ids)) {
    const query = db
      .selectFrom("trends")
      .select(["id", "trends"])
      .where("id", "in", some)
      .where("expiresAt", ">", Date.now());
    for (const { id, trends } of await query.execute()) found.set(id, JSON.parse(trends));
  }
  return found;
}

function volumeDays(trends: Trends | undefined, volume: VolumeStatus): number | undefined {
  const [used, usable] = (trends?.bytes && volumeFigures(volume)) ?? [];
  return daysUntilFull(trends?.bytes, used, usable);
}

/** A stale figure gets no estimate. */
export async function withForecasts(
  db: Database,
  volumes: Placed<"volumes">[],
): Promise<(Placed<"volumes"> & { daysUntilFull?: number })[]> {
  const idOf = ({ cluster, name }: Placed<"volumes">): string => entryId(cluster, "volumes", name);
  const trends = await readTrends(db, volumes.filter(({ stale }) => !stale).map(idOf));
  return volumes.map((volume) => ({ ...volume, daysUntilFull: volumeDays(trends.get(idOf(volume)), volume) }));
}

export async function forecastOf(
  db: Database,
  cluster: string,
  { resources, volumes }: ClusterStatus,
): Promise<Forecast> {
  const trends = await readTrends(db, [
    cluster,
    ...Object.keys(volumes).map((name) => entryId(cluster, "volumes", name)),
  ]);
  const days = (name: string): number | undefined =>
    daysUntilFull(
      trends.get(cluster)?.[name],
      toUnits(resources.requested[name]),
      toUnits(resources.allocatable[name]),
    );
  const filling = Object.entries(volumes).map(([name, volume]) => [
    name,
    volumeDays(trends.get(entryId(cluster, "volumes", name)), volume),
  ]);
  return {
    cpu: days("cpu"),
    memory: days("memory"),
    volumes: Object.fromEntries(filling.filter(([, value]) => value !== undefined)),
  };
}
