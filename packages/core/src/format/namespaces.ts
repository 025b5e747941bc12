/** What namespaces request and do not use, and the groups that they are totalled in. */

import type { NamespaceFigures, NamespaceGroup } from "../protocol/namespace-groups.ts";
import { showMeasuredShare, UNKNOWN } from "./figures.ts";
import { plural, showSome } from "./text.ts";

/** `80% measured`, where `unused` covers only that much of what is requested. */
export function showUnusedCoverage(resource: string, figures: NamespaceFigures): string | undefined {
  return showMeasuredShare(figures.measuredRequests?.[resource], figures.requested[resource]);
}

/** Tells a group from every other: no label's value has angle brackets. */
export function showGroupName({ group, labelUnknown }: Pick<NamespaceGroup, "group" | "labelUnknown">): string {
  if (labelUnknown) return UNKNOWN;
  return group === "" ? "<empty>" : (group ?? "<none>");
}

export function showOmittedNamespaces(omitted: number): string {
  return `These totals lack ${plural(omitted, "namespace")} that agents left out to keep their reports small.`;
}

export function showLabelsUnknown(clusters: readonly string[]): string {
  return `Namespaces whose labels are not known are left out, in ${showSome(clusters)}.`;
}
