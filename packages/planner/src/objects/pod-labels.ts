/** A pod's labels as one string, which is the smallest way to keep them. */

import { Interner, type Labels, meets, type Selector } from "@fleetstat/core/model";

/** These differ between replicas, so keeping them would cost memory for every pod. */
export const PER_POD_LABELS = [
  "statefulset.kubernetes.io/pod-name",
  "apps.kubernetes.io/pod-index",
  "batch.kubernetes.io/job-completion-index",
];

export function packLabels(labels: Labels | null | undefined): string {
  const hasOwn = labels && PER_POD_LABELS.some((key) => key in labels);
  const shared = hasOwn
    ? Object.fromEntries(Object.entries(labels).filter(([key]) => !PER_POD_LABELS.includes(key)))
    : labels;
  return JSON.stringify(shared ?? {});
}

const openings = new Interner<string>();

/** No valid label has a quote in it, so one can be read without parsing them all. */
export function labelIn(packed: string, key: string): string | undefined {
  const opening = openings.get(key, () => `"${key}":"`);
  const at = packed.indexOf(opening);
  if (at < 0) return undefined;
  const start = at + opening.length;
  return packed.slice(start, packed.indexOf('"', start));
}

export function matchesPacked(selector: Selector, packed: string): boolean {
  for (const requirement of selector) if (!meets(requirement, labelIn(packed, requirement.key))) return false;
  return true;
}
