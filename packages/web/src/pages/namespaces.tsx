/** The fleet's namespaces, one by one or totalled by a label. */

import { NAMESPACE_GROUPS, NAMESPACES } from "@fleetstat/core/lists";
import type { NamespaceGroup, NamespaceGroupsPage } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { pageColumns } from "../parts/cells.tsx";
import { useSelector } from "../parts/controls.tsx";
import { GroupInput, GroupLink, useGroupLabel } from "../parts/group-input.tsx";
import { HubTable, type Listing, listingOf } from "../parts/hub-table.tsx";
import { placedListing } from "../parts/lists.tsx";
import { ListFrame } from "./lists.tsx";

function groupsBy(by: string): Listing<NamespaceGroup, NamespaceGroupsPage> {
  const name = (row: NamespaceGroup): ReactNode => (
    <>
      <GroupLink to="/namespaces" by={by} row={row} />
      {row.stale.namespaces > 0 && <small className="own-line muted">{row.stale.namespaces} stale, not counted</small>}
    </>
  );
  const cells = { [by]: name };
  const columns = pageColumns(NAMESPACE_GROUPS.columnsBy(by), { cells });
  return { ...listingOf(NAMESPACE_GROUPS), what: NAMESPACES.path, columns, sortBy: NAMESPACES.page?.sortBy };
}

export function NamespacesPage(): ReactNode {
  const by = useGroupLabel();
  const selectors = { labelSelector: useSelector(), namespaceSelector: useSelector("ns") };
  // The keys keep a table from showing the rows of the last one while its own are on their way.
  return (
    <ListFrame what="namespaces" order={NAMESPACES.page?.order} tools={<GroupInput />}>
      {by ? (
        <HubTable key={by} list={groupsBy(by)} filters={{ by, ...selectors }} />
      ) : (
        <HubTable key="" list={placedListing(NAMESPACES)} filters={selectors} />
      )}
    </ListFrame>
  );
}
