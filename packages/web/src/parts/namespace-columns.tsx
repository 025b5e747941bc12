import { showGroupName, showUnusedCoverage } from "@fleetstat/core/format";
import type { NamespaceFigures, NamespaceGroup, Placed, SortKey } from "@fleetstat/core/protocol";
import { amount, nameColumn } from "./columns.tsx";
import { Amount, None, Unknown } from "./marks.tsx";
import type { Column } from "./table.tsx";

type FigureColumn = Column<NamespaceFigures, SortKey<"namespaces"> & SortKey<"namespaceGroups">>;

function resourceColumns(title: string, resource: "cpu" | "memory"): FigureColumn[] {
  return [
    amount(`${title} requested`, resource, resource, ({ requested }) => requested[resource]),
    amount(`${title} used`, `${resource}Used` as const, resource, ({ used }) => used?.[resource], "number minor"),
    {
      title: `${title} unused`,
      kind: "number",
      sortBy: `-${resource}Unused`,
      cell: (row) => {
        const coverage = showUnusedCoverage(resource, row);
        return (
          <>
            <Amount resource={resource} quantity={row.unused?.[resource]} />
            {coverage && <div className="muted">{coverage}</div>}
          </>
        );
      },
    },
  ];
}

const figureColumns: FigureColumn[] = [
  amount("Pods", "pods", "pods", ({ requested }) => requested.pods),
  // A group that is only in stale clusters has no figure at all.
  amount("Pending", "pending", "pods", (row) => row.pending?.pods ?? (row.requested.pods && "0"), "number minor"),
  ...resourceColumns("CPU", "cpu"),
  ...resourceColumns("Memory", "memory"),
];

export const namespaceColumns: Column<Placed<"namespaces">, SortKey<"namespaces">>[] = [
  nameColumn("Namespace"),
  ...figureColumns,
  amount("Storage claimed", "storage", "storage", ({ storage }) => storage?.requested ?? "0", "number minor"),
];

export function namespaceGroupColumns(label: string): Column<NamespaceGroup, SortKey<"namespaceGroups">>[] {
  return [
    {
      title: label,
      kind: "name",
      sortBy: "name",
      cell: (row) => {
        if (row.labelUnknown) return <Unknown>Labels not known</Unknown>;
        return row.group === undefined ? <Unknown>Without the label</Unknown> : showGroupName(row);
      },
    },
    { title: "Clusters", kind: "number minor", sortBy: "-clusters", cell: ({ clusters }) => clusters },
    { title: "Namespaces", kind: "number", sortBy: "-namespaces", cell: ({ namespaces }) => namespaces },
    ...figureColumns,
    {
      title: "Stale, not counted",
      kind: "number",
      sortBy: "-stale",
      cell: ({ stale }) => stale.namespaces || <None />,
    },
  ];
}
