/**
 * History is thinned as it is written. The first sample of each longer period belongs to that period's tier and is kept
 * for longer, so nothing is ever averaged, and a time without a sample stays without one. A day's sample also
 * keeps the day's peaks.
 */

import { DAY, HOUR, MINUTE, sumOf, type Trend, toUnits } from "@fleetstat/core/model";
import type { StatusSummary, VolumeStatus } from "@fleetstat/core/protocol";

export const TIERS = [
  { stepMs: 15 * MINUTE, keptMs: DAY },
  { stepMs: 2 * HOUR, keptMs: 14 * DAY },
  { stepMs: DAY, keptMs: 365 * DAY },
] as const;

/** Forecasts use this tier. Volumes, which are many, have no longer one. */
export const FORECAST_TIER = 1;

/** The tier of a sample taken now. -1 when this period already has one. */
export function tierOf(now: number, lastAt: number): number {
  return TIERS.findLastIndex(({ stepMs }) => Math.floor(now / stepMs) !== Math.floor(lastAt / stepMs));
}

/** What each number of a cluster's sample is, in whole units. The order is a stored format: only ever add at the end. */
export const CLUSTER_FIGURES = [
  ...(["cpu", "memory", "pods"] as const).flatMap((resource) =>
    (["capacity", "allocatable", "requested", "used"] as const).map((figure) => ({ resource, figure })),
  ),
  ...(["cpu", "memory"] as const).map((resource) => ({ resource, figure: "measured" as const })),
  ...(["allocatable", "requested"] as const).map((figure) => ({ resource: "gpus" as const, figure })),
  ...(["cpu", "memory", "gpus"] as const).map((resource) => ({ resource, figure: "peakRequested" as const })),
  ...(["cpu", "memory"] as const).map((resource) => ({ resource, figure: "peakUsed" as const })),
];

export const DAY_TIER = 2;
const PEAKS_OF = { peakRequested: "requested", peakUsed: "used" } as const;

export const isPeak = (figure: string): figure is keyof typeof PEAKS_OF => figure in PEAKS_OF;

/** Of one series, by the figure that each follows. */
export type Trends = Partial<Record<string, Trend>>;

export type Figures = (number | null)[];

/** GPUs are the whole ones alone, since shares and slices do not add up with them. */
export function clusterFigures({ resources, gpus = {} }: Pick<StatusSummary, "resources" | "gpus">): Figures {
  const whole = Object.values(gpus).filter(({ mode }) => mode === "whole");
  return CLUSTER_FIGURES.map(({ resource, figure: stored }) => {
    const figure = isPeak(stored) ? PEAKS_OF[stored] : stored;
    if (resource !== "gpus") return toUnits(resources[figure]?.[resource]) ?? null;
    if (whole.length === 0) return null;
    return sumOf(whole, ({ total, unhealthy, allocated }) => (figure === "requested" ? allocated : total - unhealthy));
  });
}

/** The first sample of a day, with the peaks that a later one has raised. One from before there were peaks gets none. */
export function withPeaks(ofDay: Figures, later: Figures): Figures {
  return ofDay.map((value, place) => {
    const now = later[place] ?? null;
    return isPeak(CLUSTER_FIGURES[place]?.figure ?? "") && now !== null ? Math.max(value ?? 0, now) : value;
  });
}

/** Bytes used, and the most that could be. Absent for a volume whose use is not known. */
export function volumeFigures({ used, available, capacity }: VolumeStatus): [used: number, usable: number] | undefined {
  if (used === undefined) return undefined;
  return [toUnits(used), available === undefined ? (toUnits(capacity) ?? 0) : toUnits(used) + toUnits(available)];
}
