import { type QueryOf, RESILIENCE } from "@fleetstat/core/lists";
import { resilienceTime } from "@fleetstat/core/model";
import { type ClusterResilience, type Page, type Survival, VERDICTS } from "@fleetstat/core/protocol";
import type { Places } from "./listing.ts";
import type { Member } from "./member.ts";
import { hasWords, ordersOf, Window } from "./window.ts";

/** Whoever runs one node or one zone knows what its loss means, so that comes after the rest. */
function badness(survival: Survival | undefined): number {
  if (!survival) return 0;
  const { verdict, withScaling = verdict, total } = survival;
  return (VERDICTS.indexOf(verdict) + VERDICTS.indexOf(withScaling)) / (total > 1 ? 1 : 10);
}

const isInDoubt = (survival: Survival | undefined): boolean => badness(survival) >= 1;

function whyUnknown({ summary }: Member): string | undefined {
  if (!summary) return "it has not reported yet";
  return summary.resilience ? undefined : "its agent is still working it out";
}

/** The clusters that would fare worst come first. */
export function pageOfResilience(
  members: readonly Member[],
  places: Places,
  query: QueryOf<typeof RESILIENCE>,
): Page<ClusterResilience> {
  const worstFirst = { read: ({ node, zone }: ClusterResilience) => badness(node) + badness(zone), descending: true };
  const window = new Window(query, [...ordersOf(RESILIENCE, query.sortBy), worstFirst]);
  for (const member of members) {
    const resilience = member.summary?.resilience;
    const { node, zone, outdated } = resilience ?? {};
    if (query.problems && !isInDoubt(node) && !isInDoubt(zone)) continue;
    const freshness = places.freshnessOf(member.name);
    const asOf = resilienceTime(resilience, freshness.lastConfirmed);
    const row = { cluster: member.name, node, zone, outdated, asOf, whyUnknown: whyUnknown(member), ...freshness };
    if (hasWords(RESILIENCE, row, query.search)) window.add(row);
  }
  return window.read();
}
