import type { Usage } from "../protocol/usage.ts";
import { showLabelsUnknown } from "./namespaces.ts";
import { showSome } from "./text.ts";

/** Rounded down, so that a gap never reads as 100%. */
export const showCovered = (share: number): string => `${Math.floor(share * 1000) / 10}%`;

/** `1,234`, or `0.25` while there is little. */
export const showHours = (hours: number): string =>
  hours.toLocaleString("en-US", { maximumFractionDigits: hours < 100 ? 2 : 0 });

export function showChange(share: number): string {
  const percent = Math.round(share * 100);
  return `${percent > 0 ? "+" : ""}${percent || 0}%`;
}

/** All that a reader must know of the figures. */
export function usageNotes(usage: Usage): string[] {
  const { since, until, coverage, gaps, recordedSince, unpriced, labelsUnknownIn } = usage;
  const causes = [
    recordedSince && `the first of these clusters joined on ${recordedSince}`,
    gaps.length > 0 &&
      `there are gaps in ${showSome(gaps.map((gap) => `${gap.cluster} (${showCovered(gap.coverage)})`))}`,
  ].filter(Boolean);
  const notes = [
    `From ${since} to ${until}, in UTC. Hours are those requested, unless they say used. This is an estimate from check-ins, which miss short Jobs.`,
    coverage < 1 &&
      `It covers ${showCovered(coverage)} of that time, and the rest is in no figure${causes.length > 0 ? `: ${causes.join(", and ")}` : ""}.`,
    coverage > 0 &&
      [usage.total, ...usage.items].some(({ growth }) => !growth) &&
      "Growth is unknown where too little is on record of these days, or of as many days before them.",
    labelsUnknownIn && showLabelsUnknown(labelsUnknownIn),
    usage.items.some(({ labelUnknown, gpuHours }) => labelUnknown && gpuHours > 0) &&
      "Reports do not say whose a DRA claim is, so its GPUs count where the labels are not known.",
    unpriced && `Costs are too low, with no price for ${showSome(unpriced)}.`,
  ];
  return notes.filter((note) => typeof note === "string");
}
