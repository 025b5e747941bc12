import { plural, showNodeCounts, showVolumeTotals } from "@fleetstat/core/format";
import { HEALTHS, type Health, lowerCase } from "@fleetstat/core/model";
import type { Fleet, FleetGroup, NodeGroup, Totals } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import type { OutputFlags } from "../output/formats.ts";
import { align, renderTable } from "../output/table.ts";
import { amountColumn, countColumn, readyColumn, requestedColumns, textColumn, wide } from "./cells.ts";
import { partColumns, type ResourceRow, resourceColumns, resourceRows, widePartColumns } from "./resources.ts";

const countOf = ({ clusters }: Fleet, health: Health): number => clusters[lowerCase(health)];

function showHealths(fleet: Fleet): string {
  const present = HEALTHS.filter((health) => countOf(fleet, health) > 0);
  return present.map((health) => `${countOf(fleet, health)} ${health.toLowerCase()}`).join(", ");
}

export function renderFleet(fleet: Fleet, flags: OutputFlags = {}): string[] {
  if (flags.output === "csv") {
    const rows = (totals: Totals, stale: boolean) => resourceRows(totals.resources).map((row) => ({ ...row, stale }));
    const columns = [
      ...resourceColumns,
      textColumn<ResourceRow & { stale: boolean }>("STALE", ({ stale }) => String(stale)),
      ...partColumns,
    ];
    return renderTable(
      columns,
      [...rows(fleet, false), ...(fleet.stale.nodeSummary.total > 0 ? rows(fleet.stale, true) : [])],
      flags,
    );
  }
  const table = ({ resources }: Totals): string[] =>
    renderTable([...resourceColumns, ...wide(...partColumns)], resourceRows(resources), flags);
  if (flags.headers === false) return table(fleet);
  const { total } = fleet.clusters;
  const heading = align([
    [["Clusters:"], [total === 0 ? "none" : `${total} (${showHealths(fleet)})`]],
    [["Nodes:"], [showNodeCounts(fleet.nodeSummary)]],
    ...(fleet.storage ? [[["Storage:"], [showVolumeTotals(fleet.storage)]] as const] : []),
  ]);
  const staleNodes = fleet.stale.nodeSummary.total;
  const stale = [
    "",
    `Stale, and not counted above: ${plural(staleNodes, "node")} of clusters whose figures are not current`,
    ...table(fleet.stale),
  ];
  return [...heading, "", ...table(fleet), ...(staleNodes > 0 ? stale : [])];
}

function totalsColumns<Row extends Totals & { stale: Totals }>(): Column<Row>[] {
  return [
    readyColumn(({ nodeSummary }) => nodeSummary),
    ...requestedColumns<Row>(({ resources }) => resources),
    amountColumn("CPU AVAILABLE", "cpu", ({ resources }) => resources.available.cpu ?? "0"),
    amountColumn("MEMORY AVAILABLE", "memory", ({ resources }) => resources.available.memory ?? "0"),
    countColumn("STALE NODES", ({ stale }) => stale.nodeSummary.total),
  ];
}

export function fleetGroupColumns(label: string): Column<FleetGroup>[] {
  return [
    textColumn(label.toUpperCase(), ({ group }) => group),
    countColumn("CLUSTERS", ({ clusters }) => clusters.total),
    countColumn("HEALTHY", ({ clusters }) => clusters.healthy),
    ...totalsColumns<FleetGroup>(),
    ...widePartColumns<FleetGroup>(({ resources }) => resources),
  ];
}

export function nodeGroupColumns(by: string): Column<NodeGroup>[] {
  return [textColumn(by.toUpperCase(), ({ group }) => group), ...totalsColumns<NodeGroup>()];
}
