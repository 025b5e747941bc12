/** Figures and text as people read them, the same in the terminal, in kubectl and on the page. */

import { isBytes, percentOf, toUnits } from "../model/amounts.ts";
import { SECOND } from "../model/duration.ts";
import { own } from "../model/json.ts";
import type { VolumeTotals } from "../model/storage.ts";
import type { Cluster } from "../protocol/api.ts";
import type { ClusterStatus, NodeCounts, Resources } from "../protocol/status.ts";
import { plural } from "./text.ts";

export const UNKNOWN = "<unknown>";

/** Figures that are younger than this are as fresh as the agent's last ping. */
export const FIGURES_LAG_SHOWN_MS = 15 * SECOND;
const BYTE_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

type Rounding = "nearest" | "down";

function rounded(value: number, rounding: Rounding): string {
  const digits = value >= 100 ? 0 : value >= 1 ? 1 : 3;
  const kept = rounding === "down" ? Math.floor(value * 10 ** digits + 1e-9) / 10 ** digits : value;
  return String(Number(kept.toFixed(digits)));
}

/** Whole units of a resource, rounded: cores and counts as plain numbers, bytes with a binary suffix. */
export function showUnits(resource: string, units: number, rounding: Rounding = "nearest"): string {
  if (!isBytes(resource)) return rounded(units, rounding);
  const step = Math.min(Math.floor(Math.log2(Math.max(units, 1)) / 10), BYTE_UNITS.length - 1);
  return `${rounded(units / 1024 ** step, rounding)}${BYTE_UNITS[step]}`;
}

export function showAmount(resource: string, quantity: string | undefined): string {
  return quantity === undefined ? UNKNOWN : showUnits(resource, toUnits(quantity));
}

/** Rounds down, so that 100% means full. */
export function showPercent(percent: number | undefined): string {
  return percent === undefined ? UNKNOWN : `${Math.floor(percent + 1e-9)}%`;
}

/** A part of a whole: `5.6/20 (28%)`. */
export function showShare(resource: string, part: string | undefined, whole: string | undefined): string {
  if (part === undefined && whole === undefined) return UNKNOWN;
  const percent = percentOf(part, whole);
  const share = `${showAmount(resource, part)}/${showAmount(resource, whole)}`;
  return percent === undefined ? share : `${share} (${showPercent(percent)})`;
}

/** `12 claims of 1.2Ti; 9 measured, using 410Gi/900Gi (45%); 1 on shared filesystems` */
export function showVolumeTotals({
  claims,
  measured,
  shared,
  requested,
  used,
  capacity,
  ephemeral,
}: VolumeTotals): string {
  const parts = [
    claims > 0 && `${plural(claims, "claim")} of ${showAmount("storage", requested)}`,
    claims > 0 &&
      (measured > 0 ? `${measured} measured, using ${showShare("storage", used, capacity)}` : "none measured"),
    shared > 0 && `${shared} on shared filesystems`,
    ephemeral && `${showAmount("storage", ephemeral)} in ephemeral volumes`,
  ];
  return parts.filter(Boolean).join("; ");
}

export function showNodeCounts({ total, ready, notReady, excused, failed, cordoned, virtual }: NodeCounts): string {
  const counts = { [`not ready${showExcused(excused)}`]: notReady, failed, cordoned, virtual };
  const rest = Object.entries(counts).filter(([, count]) => count > 0);
  return [`${ready} of ${total} ready`, ...rest.map(([what, count]) => `${count} ${what}`)].join(", ");
}

/** `7/9 (1 excused)` */
export function showReadyNodes({ ready, total, excused }: NodeCounts): string {
  return `${ready}/${total}${showExcused(excused)}`;
}

const showExcused = (count: number | undefined): string => (count ? ` (${count} excused)` : "");

/** The resources among these that are worth a line, the usual ones first. */
export function resourceNames(...lists: (Record<string, string> | undefined)[]): string[] {
  const present = lists.flatMap((list) => Object.entries(list ?? {})).filter(([, quantity]) => toUnits(quantity) > 0);
  return [...new Set(["cpu", "memory", "pods", ...present.map(([name]) => name).sort()])];
}

export function showDays(days: number): string {
  return days < 1 ? "<1d" : `${Math.round(days)}d`;
}

export function showCoverage({ measuredNodes, totalNodes }: NonNullable<ClusterStatus["coverage"]>): string {
  return `${measuredNodes} of ${plural(totalNodes, "kubelet")} measured`;
}

export type Use = Partial<Pick<Resources, "used" | "measured" | "allocatable">>;

/** `80% measured`, where `used` covers only that much of what is allocatable. */
export function showUseCoverage(resource: string, use: Use | undefined): string | undefined {
  return showMeasuredShare(own(use?.measured, resource), own(use?.allocatable, resource));
}

/** Absent when all of it was measured, or nothing is known of that. */
export function showMeasuredShare(measured: string | undefined, whole: string | undefined): string | undefined {
  const percent = percentOf(measured, whole);
  return percent !== undefined && percent < 100 - 1e-9 ? `${showPercent(percent)} measured` : undefined;
}

/** Says what a history's `used` leaves out, where at some time it does not cover all that is allocatable. */
export function showHistoryCoverage(resource: string, points: readonly Use[]): string | undefined {
  const shareOf = ({ measured, allocatable }: Use): number =>
    percentOf(own(measured, resource), own(allocatable, resource)) ?? 100;
  const least = Math.min(...points.map(shareOf));
  return least < 100 - 1e-9 ? `used covers as little as ${showPercent(least)} of what is allocatable` : undefined;
}

/** How old a cluster's figures are, where that is not about when its agent was last heard. */
export function figuresAgeMs(
  { lastSeen, lastConfirmed }: Pick<Cluster, "lastSeen" | "lastConfirmed">,
  now: number,
): number | undefined {
  const confirmedAt = Date.parse(lastConfirmed ?? "");
  return Date.parse(lastSeen ?? "") - confirmedAt >= FIGURES_LAG_SHOWN_MS ? now - confirmedAt : undefined;
}
