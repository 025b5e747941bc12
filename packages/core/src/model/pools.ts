import { type ResourceList, toUnits } from "./amounts.ts";

/** Every machine has some of each of these, so a pool that has run out of one can add no node. */
export function isAtLimit(headroom: ResourceList): boolean {
  return ["nodes", "cpu", "memory"].some((name) => toUnits(headroom[name]) === 0);
}
