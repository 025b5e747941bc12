/** Days until full, from the stored trends and today's figures. */

import { showDays } from "@fleetstat/core/format";
import {
  daysUntilFull,
  FILLING_DAYS,
  FILLING_SOON_DAYS,
  inBatches,
  type Problem,
  toUnits,
} from "@fleetstat/core/model";
import type { ClusterStatus, Forecast, Placed, PlacedVolume, VolumeStatus } from "@fleetstat/core/protocol";
import { entryId } from "../db/entries.ts";
import type { Database } from "../db/tables.ts";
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

/**
 * How high requests can go before an ordinary pod finds no room, with what placeholders hold and what autoscalers may add.
 * Infinite when a pool that takes such pods has no limit.
 */
export function ceilingOf(
  { resources, pools = {} }: Pick<ClusterStatus, "resources" | "pools">,
  name: string,
): number | undefined {
  // An older agent knows of neither taints nor autoscalers.
  if (!resources.untainted) return toUnits(resources.allocatable[name]);
  let ceiling = toUnits(resources.requested[name] ?? "0") + toUnits(resources.untainted[name] ?? "0");
  for (const { taints, placeholders, scaling, nodes } of Object.values(pools)) {
    if (taints) continue;
    ceiling += toUnits(placeholders?.[name] ?? "0");
    // Nothing says whether the nodes of an empty group would be tainted.
    if (!scaling || scaling.blocked || (nodes === 0 && scaling.by !== "karpenter")) continue;
    const isAtLimit = ["nodes", "cpu", "memory"].some((key) => toUnits(scaling.headroom[key]) === 0);
    if (!isAtLimit) ceiling += toUnits(scaling.headroom[name]) ?? Number.POSITIVE_INFINITY;
  }
  return ceiling;
}

export async function forecastOf(
  db: Database,
  cluster: string,
  { volumes, ...capacity }: Pick<ClusterStatus, "resources" | "pools" | "volumes">,
  now: number,
): Promise<Forecast> {
  const trends = await readTrends(
    db,
    [cluster, ...Object.keys(volumes).map((name) => entryId(cluster, "volumes", name))],
    now,
  );
  const days = (name: string): number | undefined =>
    daysUntilFull(trends.get(cluster)?.[name], toUnits(capacity.resources.requested[name]), ceilingOf(capacity, name));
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
      message: `${kind === "VolumeFilling" ? "full" : "all requested"} in ${showDays(days)} at the recent rate`,
    }));
}
