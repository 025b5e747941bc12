/** Required pod affinity also pulls the other way: the scheduler puts a pod near those that must be near it. */

import type { Tally } from "../model/tally.ts";

/** Beside 1 for free room, and 1 for balanced room. */
const WEIGHT = 2;

/** What it adds to the score of each node that would do: all of its weight where most followers are, and none where fewest. */
export function pullsOf(followers: readonly Tally[], nodes: readonly number[]): number[] {
  const counts = nodes.map((node) => followers.reduce((sum, tally) => sum + tally.around(node), 0));
  const fewest = Math.min(...counts);
  const range = Math.max(...counts) - fewest;
  return counts.map((count) => (WEIGHT * (count - fewest)) / (range || 1));
}
