import { plural } from "@fleetstat/core/format";
import { compareText } from "@fleetstat/core/model";
import { GONE, NOT_SELECTED } from "../filters/node-rules.ts";
import type { Arrival } from "../model/arrival.ts";
import { demandsOf } from "../model/demands.ts";
import { remarks } from "../model/findings.ts";
import type { Nodes } from "../model/nodes.ts";

export const MOST_REASONS = 8;

/**
 * What stops a pod on each of some nodes, as `3 nodes short of cpu`, the commonest first. `reasonOf` is asked of the nodes
 * that are open to it. A resource that a node does not have at all says more than the taint or the shortage beside it.
 */
export function showReasons(
  arrival: Arrival,
  nodes: Nodes,
  reasonOf: (node: number) => string | undefined,
  among: readonly number[] = nodes.all,
): string[] {
  // What DRA serves is in no node's allocatable.
  const resources = arrival.needsDra ? [] : demandsOf(arrival.pods.shape).map(({ resource }) => resource);
  const counts = new Map<string, number>();
  for (const node of among) {
    const closed = arrival.nodes.objections[node];
    if (closed === GONE) continue;
    const lacking = closed === NOT_SELECTED ? [] : resources.filter((name) => !nodes.allocatable(name)[node]);
    const reason = lacking.length > 0 ? `without ${lacking.join(" or ")}` : (closed ?? reasonOf(node));
    if (reason && reason !== GONE) counts.set(reason, (counts.get(reason) ?? 0) + 1);
  }
  const missing = resources.filter((name) => !nodes.resources.has(name));
  const isFirst = (reason: string): number =>
    Number(reason.startsWith("without ") && missing.some((name) => reason.includes(name)));
  const sorted = [...counts].sort(
    ([a, countA], [b, countB]) => isFirst(b) - isFirst(a) || countB - countA || compareText(a, b),
  );
  if (nodes.all.length === 0) return ["no nodes"];
  return remarks(
    sorted.map(([reason, count]) => `${plural(count, "node")} ${reason}`),
    MOST_REASONS,
  );
}
