/** The lists that span the fleet, and are also the tabs of one cluster. */

import { type Column, EVENTS, type PlacedList } from "@fleetstat/core/lists";
import type { FleetEvent, Place } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { pageColumns } from "./cells.tsx";
import { useSearch } from "./controls.tsx";
import { type Listing, listingOf } from "./hub-table.tsx";
import { WorkloadsLink } from "./workloads.tsx";

/** On one cluster's page, the heading says which cluster it is and how old its figures are. */
const OF_THE_FLEET = ["CLUSTER", "AS OF"];

function columnsFor<Row>(columns: Column<Row>[], cluster: string | undefined): Column<Row>[] {
  return columns.filter(({ header }) => !cluster || !OF_THE_FLEET.includes(header));
}

/** By the title of their column. */
const LINKS: Record<string, (row: Place) => ReactNode> = {
  Namespace: ({ cluster, name }) => (
    <WorkloadsLink to={{ cluster, namespace: name }} title="Show its workloads">
      {name}
    </WorkloadsLink>
  ),
  Workload: ({ name }) => (
    <WorkloadsLink to={{ name }} title="Show it in every cluster">
      {name}
    </WorkloadsLink>
  ),
};

export function placedListing(list: PlacedList<unknown>, cluster?: string): Listing<Place> {
  const columns = pageColumns(columnsFor(list.columns, cluster), { tab: list.path, cells: LINKS });
  return { ...listingOf(list), columns, sortBy: list.page?.sortBy };
}

/** An event that sums others up opens, and does so by itself when a search has found it by one of them. */
function EventDetails({ event: { message, folded } }: { event: FleetEvent }): ReactNode {
  const search = useSearch().toLowerCase();
  if (!folded) return message;
  return (
    <details open={search !== "" && !message.toLowerCase().includes(search)}>
      <summary>{message}</summary>
      <ul className="folded">
        {[...new Set(folded)].map((line) => (
          <li key={line}>{search && line.toLowerCase().includes(search) ? <mark>{line}</mark> : line}</li>
        ))}
      </ul>
    </details>
  );
}

export function eventListing(cluster?: string): Listing<FleetEvent> {
  const cells = { Details: (event: FleetEvent) => <EventDetails event={event} /> };
  const columns = pageColumns(columnsFor(EVENTS.columns, cluster), { tab: EVENTS.path, cells });
  return { ...listingOf(EVENTS, { merge: true }), columns };
}
