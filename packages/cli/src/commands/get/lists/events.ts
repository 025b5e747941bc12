import { mergeEvents, namespaceOfEvent } from "@fleetstat/core/format";
import { EVENTS } from "@fleetstat/core/lists";
import { EVENT_SEVERITIES, MINUTE, parseDuration } from "@fleetstat/core/model";
import type { FleetEvent } from "@fleetstat/core/protocol";
import { type Listing, type ListRequest, namedClusters, severityOf } from "../listing.ts";
import { wholeList } from "../whole-list.ts";

export function events(request: ListRequest): Listing<FleetEvent> {
  const { flags, namespace } = request;
  const { type, namespaceSelector } = flags;
  const filters = { severity: severityOf(EVENT_SEVERITIES, flags), type, namespace, namespaceSelector };
  const read = wholeList(EVENTS);
  const oldest = flags.since ? Date.now() - parseDuration(flags.since) : 0;
  // An event can be committed a little after its time, and replicas' clocks differ.
  const backTo = (time: number): string => `${Date.now() - Math.max(time - MINUTE, oldest)}ms`;
  return {
    selection: namedClusters(request),
    fetch: async (client, scope, changedSince) => {
      const since = changedSince === undefined ? flags.since : backTo(changedSince);
      return (await read(client, { ...scope, ...filters, since })).reverse();
    },
    key: EVENTS.keyOf,
    clusterOf: ({ cluster }) => cluster,
    metadata: (event) => ({ name: event.id, namespace: namespaceOfEvent(event), creationTimestamp: event.time }),
    columns: EVENTS.columns,
    fold: mergeEvents,
    onlyGrows: true,
  };
}
