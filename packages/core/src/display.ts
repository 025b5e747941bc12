/** Figures and text as people read them, the same in the terminal, in kubectl and on the page. */

import { isBytes, percentOf, toUnits } from "./amounts.ts";
import type { NodeCounts, Storage } from "./status.ts";

export const UNKNOWN = "<unknown>";

const BYTE_UNITS = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

function rounded(value: number): string {
  return String(Number(value.toFixed(value >= 100 ? 0 : value >= 1 ? 1 : 3)));
}

/** Whole units of a resource, rounded: cores and counts as plain numbers, bytes with a binary suffix. */
export function showUnits(resource: string, units: number): string {
  if (!isBytes(resource)) return rounded(units);
  const step = Math.min(Math.floor(Math.log2(Math.max(units, 1)) / 10), BYTE_UNITS.length - 1);
  return `${rounded(units / 1024 ** step)}${BYTE_UNITS[step]}`;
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
export function showStorage({ claims, measured, shared, requested, used, capacity, ephemeral }: Storage): string {
  const parts = [
    claims > 0 && `${plural(claims, "claim")} of ${showAmount("storage", requested)}`,
    claims > 0 &&
      (measured > 0 ? `${measured} measured, using ${showShare("storage", used, capacity)}` : "none measured"),
    shared > 0 && `${shared} on shared filesystems`,
    ephemeral && `${showAmount("storage", ephemeral)} in ephemeral volumes`,
  ];
  return parts.filter(Boolean).join("; ");
}

export function showNodeCounts({ total, ready, notReady, failed, cordoned, virtual }: NodeCounts): string {
  const rest = Object.entries({ "not ready": notReady, failed, cordoned, virtual }).filter(([, count]) => count > 0);
  return [`${ready} of ${total} ready`, ...rest.map(([what, count]) => `${count} ${what}`)].join(", ");
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** `a, b, c and 4 more` */
export function showSome(names: readonly string[], most = 3): string {
  const shown = names.slice(0, most).join(", ");
  return names.length > most ? `${shown} and ${names.length - most} more` : shown;
}

/** Spells out the characters that could move a terminal's cursor, change its colours or reorder its text. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The resources among these that are worth a line, the usual ones first. */
export function resourceNames(...lists: (Record<string, string> | undefined)[]): string[] {
  const present = lists.flatMap((list) => Object.entries(list ?? {})).filter(([, quantity]) => toUnits(quantity) > 0);
  return [...new Set(["cpu", "memory", "pods", ...present.map(([name]) => name).sort()])];
}
