/** A pool in a few words, the same in the terminal and on the page. */

import { type ResourceList, toUnits } from "../model/amounts.ts";
import { own } from "../model/json.ts";
import { isAtLimit } from "../model/pools.ts";
import type { PoolStatus } from "../protocol/pools.ts";
import { resourceNames, showAmount, showUnits } from "./figures.ts";
import { plural } from "./text.ts";

/** `3.5 cpu, 12Gi, 1 nvidia.com/gpu` */
export const showRoom = (room: ResourceList): string => showRoomByResource(room).join(", ");

/** Rounded down, so that what it shows does fit. Empty when there is none of anything. */
export function showRoomByResource(room: ResourceList): string[] {
  if (!Object.values(room).some((quantity) => toUnits(quantity) > 0)) return [];
  return resourceNames(room)
    .filter((name) => name !== "pods" && own(room, name) !== undefined)
    .map((name) => `${showUnits(name, toUnits(room[name] ?? "0"), "down")}${name === "memory" ? "" : ` ${name}`}`);
}

/** Absent for a pool with no node to tell by. */
export function showSpot({ nodes, spotNodes = 0 }: PoolStatus): string | undefined {
  if (nodes === 0) return undefined;
  if (spotNodes === 0) return "no";
  return spotNodes === nodes ? "yes" : `${spotNodes} of ${nodes}`;
}

/** What its limits allow is no headline while it is blocked. */
export function showGrowth(pool: PoolStatus): string {
  return pool.scaling?.blocked && !isAtLimit(pool.scaling.headroom) ? "cannot grow now" : showLimits(pool);
}

function showLimits({ scaling }: PoolStatus): string {
  if (!scaling) return "no autoscaler seen";
  const { by, headroom } = scaling;
  if (isAtLimit(headroom)) return "at its limit";
  const { nodes, ...resources } = headroom;
  const limits = [
    ...(nodes === undefined ? [] : [plural(toUnits(nodes), "more node")]),
    // The cluster-autoscaler's other figures only follow from its nodes.
    ...Object.entries(by === "cluster-autoscaler" ? {} : resources).map(
      ([name, left]) => `${showAmount(name, left)} more ${name}`,
    ),
  ];
  return limits.length > 0 ? `up to ${limits.join(", ")}` : "no limit set";
}

/** Why its figures are not the whole story. Empty when they are. */
export function showPoolNote(pool: PoolStatus): string {
  const { blocked, unmatchedNodes, asOf } = pool.scaling ?? {};
  const notes = [
    blocked && `blocked: ${blocked}`,
    showGrowth(pool) !== showLimits(pool) && `otherwise ${showLimits(pool)}`,
    unmatchedNodes && `the autoscaler counts ${plural(unmatchedNodes, "node")} that could not be matched to it`,
    asOf && `the autoscaler last wrote at ${asOf}`,
  ];
  return notes.filter(Boolean).join("; ");
}

export function showIncompletePools(clusters: number): string {
  return `Some pools of ${plural(clusters, "cluster")} are missing, to keep the reports small.`;
}

/** What a forecast of requests is against. */
export const CEILING = "what pods with no tolerations can use, with known autoscaler headroom";
