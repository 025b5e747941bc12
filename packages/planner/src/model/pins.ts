/** A DaemonSet's pod is made for one node, and tied to it by a term of node affinity that names it. */

import type { PodFacts } from "../objects/records.ts";

const NAME = "metadata.name";

export function pinOf({ shape }: PodFacts): string | undefined {
  const [term] = shape.placement.nodeRules.terms ?? [];
  return term?.matchFields?.find(({ key, operator }) => key === NAME && operator === "In")?.values?.[0];
}

/** The pod that its DaemonSet would make for another node. */
export function pinnedTo(pod: PodFacts, node: string): PodFacts {
  const { placement } = pod.shape;
  const terms = [{ matchFields: [{ key: NAME, operator: "In" as const, values: [node] }] }];
  return { ...pod, shape: { ...pod.shape, placement: { ...placement, nodeRules: { ...placement.nodeRules, terms } } } };
}
