import { showGrowth, showIncompletePools, showPoolNote, showRoom, showSpot } from "@fleetstat/core/format";
import type { PlacedPool, PoolsPage, SortKey } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { requestedColumns } from "./columns.tsx";
import { firstPage, type List } from "./hub-table.tsx";
import { Badge, None, Unknown } from "./marks.tsx";
import type { Column } from "./table.tsx";

function Name({ pool }: { pool: PlacedPool }): ReactNode {
  return (
    <>
      {pool.name}
      {pool.spotNodes && (
        <span className="tag">{pool.spotNodes === pool.nodes ? "spot" : `${showSpot(pool)} spot`}</span>
      )}
      {pool.taints?.map((taint) => (
        <small key={taint} className="own-line muted">
          {taint}
        </small>
      ))}
    </>
  );
}

function Growth({ pool }: { pool: PlacedPool }): ReactNode {
  if (!pool.scaling) return <Unknown>{showGrowth(pool)}</Unknown>;
  const note = showPoolNote(pool);
  return (
    <>
      {pool.scaling.blocked ? <Badge tone="warn">{showGrowth(pool)}</Badge> : showGrowth(pool)}
      {note && <small className="own-line muted">{note}</small>}
    </>
  );
}

const columns: Column<PlacedPool, SortKey<"pools">>[] = [
  { title: "Pool", kind: "name", sortBy: "name", cell: (pool) => <Name pool={pool} /> },
  { title: "Nodes", kind: "number", sortBy: "-nodes", cell: ({ nodes }) => nodes },
  ...requestedColumns<PlacedPool>((pool) => pool)
    .filter(({ kind }) => kind !== "minor")
    .map((column) => ({ ...column, cell: (pool: PlacedPool) => (pool.nodes > 0 ? column.cell(pool) : <None />) })),
  { title: "Available", kind: "name", sortBy: "-available", cell: ({ available }) => showRoom(available) || <None /> },
  {
    title: "Largest pod",
    kind: "name",
    sortBy: "-largestPod",
    cell: ({ largestPod }) => (largestPod ? showRoom(largestPod) : <None />),
  },
  { title: "Growth", kind: "name", cell: (pool) => <Growth pool={pool} /> },
];

export const POOLS: List<PlacedPool, PoolsPage> = {
  what: "pools",
  columns,
  keyOf: ({ cluster, name }) => `${cluster}/${name}`,
  read: (hub, query) => firstPage(hub.pools(query)),
  footer: ({ incomplete }) => incomplete && <p className="pager muted">{showIncompletePools(incomplete)}</p>,
};
