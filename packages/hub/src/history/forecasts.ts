/** Days until full, from the stored trends and today's figures. */

import { CEILING, showDays } from "@fleetstat/core/format";
import {
  daysUntilFull,
  FILLING_DAYS,
  FILLING_SOON_DAYS,
  inBatches,
  minorOf,
  type Problem,
  type SupportEnds,
  supportOf,
  supportStage,
  toUnits,
} from "@fleetstat/core/model";
import type {
  ClusterStatus,
  Forecast,
  Placed,
  PlacedVolume,
  StatusSummary,
  VolumeStatus,
} from "@fleetstat/core/protocol";
import { entryId } from "../db/entries.ts";
import type { Database } from "../db/tables.ts";
import { type Capacity, ceilingOf } from "./ceiling.ts";
import { type Trends, volumeFigures } from "./samples.ts";

const MOST_FORECAST_PROBLEMS = 50;

async function readTrends(db: Database, ids: readonly string[], now: number): Promise<Map<string, Trends>> {
  const found = new Map<string, Trends>();
  for (const some of inBatches(ids)) {
    const query = db.selectFrom("trends").select(["id", "trends"]).where("id", "in", some).where("expiresAt", ">", now);
    for (const { id, trends } of await query.execute()) found.set(id, JSON.parse(trends));
  }
  return found;
}

function volumeDays(trends: Trends | undefined, volume: VolumeStatus): number | undefined {
  const [used, usable] = (trends?.bytes && !volume.readOnly && volumeFigures(volume)) || [];
  return daysUntilFull(trends?.bytes, used, usable);
}

/** A stale figure gets no estimate. */
export async function withForecasts(db: Database, volumes: Placed<"volumes">[], now: number): Promise<PlacedVolume[]> {
  const idOf = ({ cluster, name }: Placed<"volumes">): string => entryId(cluster, "volumes", name);
  const trends = await readTrends(db, volumes.filter(({ stale }) => !stale).map(idOf), now);
  return volumes.map((volume) => ({ ...volume, daysUntilFull: volumeDays(trends.get(idOf(volume)), volume) }));
}

/** `volumes` come by name, a slice at a time. */
export async function forecastOf(
  db: Database,
  cluster: string,
  capacity: Capacity,
  volumes: AsyncIterable<ClusterStatus["volumes"]> | Iterable<ClusterStatus["volumes"]>,
  now: number,
): Promise<Forecast> {
  const filling: Forecast["volumes"] = {};
  for await (const slice of volumes) {
    const idOf = (name: string): string => entryId(cluster, "volumes", name);
    for (const some of inBatches(Object.entries(slice))) {
      const trends = await readTrends(
        db,
        some.map(([name]) => idOf(name)),
        now,
      );
      for (const [name, volume] of some) {
        const days = volumeDays(trends.get(idOf(name)), volume);
        if (days !== undefined) filling[name] = days;
      }
    }
  }
  const trends = (await readTrends(db, [cluster], now)).get(cluster);
  const days = (name: "cpu" | "memory"): number | undefined =>
    daysUntilFull(trends?.[name], toUnits(capacity.resources.requested[name]), ceilingOf(capacity, name));
  const limits = { cpu: ceilingOf(capacity, "cpu"), memory: ceilingOf(capacity, "memory") };
  return { cpu: days("cpu"), memory: days("memory"), volumes: filling, limits };
}

/** The end of support is a date that comes too. */
export function supportProblems(
  { cluster }: StatusSummary,
  overrides: SupportEnds | undefined,
  now: number,
): Problem[] {
  const { provider, supportEnds } = supportOf(cluster, overrides);
  const stage = supportEnds ? supportStage(supportEnds, now) : "supported";
  if (stage === "supported") return [];
  const what = `standard support for Kubernetes ${minorOf(cluster.version ?? "")} (${provider})`;
  const message = `${what} ${stage === "ended" ? "ended" : "ends"} on ${supportEnds}`;
  return [{ severity: "Notice", kind: "SupportEnding", subject: "kubernetes", message }];
}

/** What a forecast shows running out soon enough to act on, the soonest first. */
export function forecastProblems({ cpu, memory, volumes }: Forecast): Problem[] {
  const estimates = [
    ...Object.entries({ cpu, memory }).map(([subject, days]) => ({ kind: "CapacityRunningOut", subject, days })),
    ...Object.entries(volumes).map(([name, days]) => ({ kind: "VolumeFilling", subject: `volume/${name}`, days })),
  ];
  return estimates
    .flatMap(({ days, ...problem }) => (days === undefined || days > FILLING_DAYS ? [] : { ...problem, days }))
    .sort((a, b) => a.days - b.days)
    .slice(0, MOST_FORECAST_PROBLEMS)
    .map(({ kind, subject, days }) => ({
      severity: days <= FILLING_SOON_DAYS ? "Warning" : "Notice",
      kind,
      subject,
      message: `${kind === "VolumeFilling" ? "full" : `requests reach ${CEILING},`} in ${showDays(days)} at the recent rate`,
    }));
}
