import { showGrowth, showPoolNote } from "@fleetstat/core/format";
import { compareText, toUnits } from "@fleetstat/core/model";
import type { PlacedPool, PoolsPage, PoolsQuery, SortKey } from "@fleetstat/core/protocol";
import { loadKeys, PLACE_KEYS, placeOf } from "./entry-lists.ts";
import type { Places } from "./listing.ts";
import type { Member } from "./member.ts";
import { type Browsable, hasWords, isNumbered, ordersOf, Window } from "./window.ts";

const LIST: Browsable<PlacedPool, SortKey<"pools">> = {
  words: (pool) => [
    placeOf(pool),
    pool.spotNodes ? "spot" : undefined,
    pool.scaling?.by,
    showGrowth(pool),
    showPoolNote(pool),
    ...[pool.taints, pool.instanceTypes, pool.zones].flat(),
  ],
  keys: {
    ...PLACE_KEYS,
    ...loadKeys<PlacedPool>((pool) => pool),
    nodes: ({ nodes }) => nodes,
    available: ({ available }) => toUnits(available.cpu),
    largestPod: ({ largestPod }) => toUnits(largestPod?.cpu),
  },
};

/** The fleet's pools, by cluster and name. */
export function pageOfPools(members: readonly Member[], places: Places, query: PoolsQuery): PoolsPage {
  const window = new Window(query, ordersOf(LIST, query.sortBy));
  for (const { name: cluster, summary } of members) {
    if (window.isFull && !isNumbered(query)) break;
    const freshness = places.freshnessOf(cluster);
    for (const [name, pool] of Object.entries(summary?.pools ?? {}).sort(([a], [b]) => compareText(a, b))) {
      // The place comes first for readers, and again last so that no field from an agent can stand in for it.
      const placed = Object.assign({ cluster, name }, pool, { cluster, name, ...freshness });
      if ((query.name ?? name) === name && hasWords(LIST, placed, query.search)) window.add(placed);
    }
  }
  const incomplete = members.filter(({ summary }) => summary && (!summary.pools || summary.omitted?.pools)).length;
  const { total, ...page } = window.read();
  return { ...page, total: isNumbered(query) ? total : undefined, incomplete: incomplete || undefined };
}
