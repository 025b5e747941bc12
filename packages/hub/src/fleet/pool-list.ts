import { type AnswerOf, POOLS, type QueryOf } from "@fleetstat/core/lists";
import { compareText } from "@fleetstat/core/model";
import type { Places } from "./listing.ts";
import type { Member } from "./member.ts";
import { hasWords, isNumbered, ordersOf, Window } from "./window.ts";

/** The fleet's pools, by cluster and name. */
export function pageOfPools(
  members: readonly Member[],
  places: Places,
  query: QueryOf<typeof POOLS>,
): AnswerOf<typeof POOLS> {
  const window = new Window(query, ordersOf(POOLS, query.sortBy));
  for (const { name: cluster, summary } of members) {
    if (window.isFull && !isNumbered(query)) break;
    const freshness = places.freshnessOf(cluster);
    for (const [name, pool] of Object.entries(summary?.pools ?? {}).sort(([a], [b]) => compareText(a, b))) {
      // The place comes first for readers, and again last so that no field from an agent can stand in for it.
      const placed = Object.assign({ cluster, name }, pool, { cluster, name, ...freshness });
      if ((query.name ?? name) === name && hasWords(POOLS, placed, query.search)) window.add(placed);
    }
  }
  const incomplete = members.filter(({ summary }) => summary?.omitted?.pools).length;
  const { total, ...page } = window.read();
  return { ...page, total: isNumbered(query) ? total : undefined, incomplete: incomplete || undefined };
}
