/** What namespaces request and do not use, and the groups that they are totalled in. */

import { percentOf } from "../model/amounts.ts";
import type { NamespaceFigures, NamespaceGroup } from "../protocol/namespace-groups.ts";
import type { NamespaceStatus } from "../protocol/status.ts";
import { showPercent, UNKNOWN } from "./figures.ts";
import { plural } from "./text.ts";

/** Whether a label that is not among its `labels` is one that it does not have. */
export function hasAllLabels({ labels, omittedLabels }: NamespaceStatus): boolean {
  return labels !== undefined && !omittedLabels;
}

/** `80% measured`, where `unused` covers only that much of what is requested. */
export function showUnusedCoverage(resource: string, figures: NamespaceFigures): string | undefined {
  const percent = percentOf(figures.measuredRequests?.[resource], figures.requested[resource]);
  return percent !== undefined && percent < 100 - 1e-9 ? `${showPercent(percent)} measured` : undefined;
}

/** Tells a group from every other: no label's value has angle brackets. */
export function showGroupName({ group, labelUnknown }: Pick<NamespaceGroup, "group" | "labelUnknown">): string {
  if (labelUnknown) return UNKNOWN;
  return group === "" ? "<empty>" : (group ?? "<none>");
}

export function showOmittedNamespaces(omitted: number): string {
  return `These totals lack ${plural(omitted, "namespace")} that agents left out to keep their reports small.`;
}
