import { mergeEvents, namespaceOfEvent } from "@fleetstat/core/format";
import { EVENTS, type QueryOf } from "@fleetstat/core/lists";
import type { FleetEvent, Page } from "@fleetstat/core/protocol";
import type { Database } from "../db/tables.ts";
import { type EventQuery, listEvents } from "../events/log.ts";
import { withoutOtherClusters } from "../events/other-clusters.ts";
import { findByName, type Member } from "./member.ts";
import { browse, hasWords, isNumbered, ordersOf, Window } from "./window.ts";

const SLICE = 1000;

/** Newest first, unless the query sorts them. Events are merged before they are searched, so that what is shown is found. */
export async function pageOfEvents(
  db: Database,
  source: Pick<EventQuery, "since"> & { members: readonly Member[]; isScoped: boolean },
  query: QueryOf<typeof EVENTS>,
  signal: AbortSignal,
): Promise<Page<FleetEvent>> {
  const { members, since, isScoped } = source;
  const clusters = members.map(({ name }) => name);
  const isNarrowed = query.namespace !== undefined || members.some(({ namespaces }) => namespaces);
  const keep = isNarrowed ? (event: FleetEvent) => isInNamespaces(event, members, query.namespace) : undefined;
  const read = async (limit: number, before: string | undefined): Promise<Page<FleetEvent>> => {
    const page = await listEvents(db, { ...query, clusters, since, keep, limit, before });
    const visible = isScoped ? await withoutOtherClusters(db, page.items) : page.items;
    const events = query.merge ? mergeEvents(visible.toReversed()).reverse() : visible;
    return { ...page, items: events.filter((event) => hasWords(EVENTS, event, query.search)) };
  };
  async function* slices(): AsyncGenerator<FleetEvent[]> {
    let before: string | undefined;
    do {
      const page = await read(SLICE, before);
      yield page.items;
      before = page.continue;
    } while (before);
  }
  if (!isNumbered(query)) return read(query.limit, query.continue);
  return browse(slices(), new Window(query, ordersOf(EVENTS, query.sortBy)), signal);
}

/** An earlier namespace of the same name may have been another team's. */
function isInNamespaces(event: FleetEvent, members: readonly Member[], only: string | undefined): boolean {
  const name = namespaceOfEvent(event);
  if (only && name !== only) return false;
  const { namespaces } = findByName(members, event.cluster) ?? {};
  if (!namespaces) return true;
  const namespace = namespaces.get(name ?? "");
  return namespace !== undefined && Date.parse(event.time) >= namespace.createdAt;
}
