import { showGroupName, showUnusedCoverage } from "@fleetstat/core/format";
import { toUnits } from "@fleetstat/core/model";
import type { NamespaceFigures, NamespaceGroup, NamespaceStatus } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import { amountColumn, countColumn, NONE, textColumn, wide } from "./cells.ts";
import { otherResourceFields } from "./other-resources.ts";

export type NamedNamespace = NamespaceStatus & { name: string };

/** `3.2`, or `3.2 (80% measured)`. */
function unusedColumn<Row extends NamespaceFigures>(resource: string): Column<Row> {
  const column = amountColumn<Row>(`${resource.toUpperCase()} UNUSED`, resource, ({ unused }) => unused?.[resource]);
  return {
    ...column,
    text: (row) => {
      const coverage = showUnusedCoverage(resource, row);
      return coverage ? `${column.text(row)} (${coverage})` : column.text(row);
    },
    fields: {},
    lastFields: () => ({
      ...column.fields,
      [`${resource}_measured_requests`]: ({ measuredRequests }: Row) => toUnits(measuredRequests?.[resource]),
    }),
  };
}

function figureColumns<Row extends NamespaceFigures>(): Column<Row>[] {
  return [
    {
      ...amountColumn<Row>("PODS", "pods", ({ requested }) => requested.pods),
      lastFields: (rows) => otherResourceFields(rows, (row) => row),
    },
    amountColumn("CPU REQUESTED", "cpu", ({ requested }) => requested.cpu),
    amountColumn("CPU USED", "cpu", ({ used }) => used?.cpu),
    amountColumn("MEMORY REQUESTED", "memory", ({ requested }) => requested.memory),
    amountColumn("MEMORY USED", "memory", ({ used }) => used?.memory),
    // A group that is only in stale clusters has no figure at all.
    amountColumn("PENDING PODS", "pods", ({ pending, requested }) => pending?.pods ?? (requested.pods && "0")),
    unusedColumn("cpu"),
    unusedColumn("memory"),
    ...wide<Row>(
      amountColumn("CPU LIMITS", "cpu", ({ limits }) => limits.cpu, NONE),
      amountColumn("MEMORY LIMITS", "memory", ({ limits }) => limits.memory, NONE),
    ),
  ];
}

export const namespaceColumns: Column<NamedNamespace>[] = [
  textColumn("NAME", ({ name }) => name),
  ...figureColumns<NamedNamespace>(),
  ...wide<NamedNamespace>(
    amountColumn("STORAGE REQUESTED", "storage", ({ storage }) => storage?.requested, NONE),
    amountColumn("STORAGE USED", "storage", ({ storage }) => storage?.used),
    amountColumn("EPHEMERAL USED", "storage", ({ storage }) => storage?.ephemeral, NONE),
  ),
];

export function namespaceGroupColumns(label: string): Column<NamespaceGroup>[] {
  return [
    { header: label.toUpperCase(), text: showGroupName, fields: { [`label_${label}`]: showGroupName } },
    countColumn("CLUSTERS", ({ clusters }) => clusters),
    countColumn("NAMESPACES", ({ namespaces }) => namespaces),
    ...figureColumns<NamespaceGroup>(),
    {
      ...countColumn<NamespaceGroup>("STALE NAMESPACES", ({ stale }) => stale.namespaces),
      wide: true,
      mattersFor: ({ stale }) => stale.namespaces > 0,
    },
  ];
}
