import { countAtLeast, countProblems, HEALTHS, hasProblems, own } from "@fleetstat/core/model";
import type { ClusterFilter, ClustersQuery, Page, SortKey } from "@fleetstat/core/protocol";
import { loadKeys } from "./entry-lists.ts";
import type { Member } from "./member.ts";
import { type Browsable, hasWords, isNumbered, type Order, ordersOf, Window } from "./window.ts";

const LIST: Browsable<Member, SortKey<"clusters">> = {
  words: ({ name, health, stale, summary, labels }) => [
    name,
    stale ? "stale" : undefined,
    health,
    summary?.cluster.version,
    ...Object.entries(labels).map(([key, value]) => `${key}=${value}`),
  ],
  keys: {
    ...loadKeys<Member>(({ summary }) => summary?.resources),
    name: ({ name }) => name,
    health: ({ health }) => -HEALTHS.indexOf(health),
    problems: ({ problems }) => countAtLeast(countProblems(problems), "Notice"),
    nodes: ({ summary }) => summary?.nodeSummary.total,
    version: ({ summary }) => summary?.cluster.version,
    lastSeen: ({ stored }) => (stored.holder ? Number.MAX_SAFE_INTEGER : stored.seenAt),
  },
};

export function clusterFilter({ search, health, problems }: ClusterFilter): (member: Member) => boolean {
  return (member) =>
    (!health || member.health === health) &&
    (!problems || hasProblems({ health: member.health, problemSummary: countProblems(member.problems) })) &&
    hasWords(LIST, member, search);
}

/** The members come by name. */
export function pageOfClusters(members: readonly Member[], query: ClustersQuery): Page<Member> {
  const { groupBy, sortBy, limit } = query;
  const names = query.names && new Set(query.names.split(","));
  const kept = members.filter(({ name }) => !names || names.has(name)).filter(clusterFilter(query));
  if (!groupBy && !isNumbered(query)) {
    const rest = kept.filter(({ name }) => name > (query.continue ?? ""));
    return { items: rest.slice(0, limit), continue: rest.length > limit ? rest[limit - 1]?.name : undefined };
  }
  const groups: Order<Member>[] = groupBy ? [{ read: ({ labels }) => own(labels, groupBy) }] : [];
  const window = new Window(query, [...groups, ...ordersOf(LIST, sortBy)]);
  for (const member of kept) window.add(member);
  return window.read();
}
