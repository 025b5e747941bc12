import { printable } from "@fleetstat/core/format";
import type { ClusterStatus, GpuStatus, GpuTotal, PlacedGpus } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import type { OutputFlags } from "../output/formats.ts";
import { paint } from "../output/print.ts";
import { renderTable } from "../output/table.ts";
import { clusterColumn, countColumn, markedWhenStale, textColumn } from "./cells.ts";
import { renderSection } from "./sections.ts";

const gpuColumns: Column<GpuStatus>[] = [
  textColumn("MODEL", ({ model }) => model),
  textColumn("MODE", ({ mode }) => mode),
  countColumn("TOTAL", ({ total }) => total),
  countColumn("ALLOCATED", ({ allocated }) => allocated),
  countColumn("AVAILABLE", ({ available }) => available),
  { ...countColumn("STRANDED", ({ stranded }) => stranded), tone: ({ stranded }) => (stranded ? "yellow" : undefined) },
  {
    ...countColumn("UNHEALTHY", ({ unhealthy }) => unhealthy),
    tone: ({ unhealthy }) => (unhealthy ? "red" : undefined),
  },
  {
    ...countColumn("PARTLY USED", ({ partlyUsed }) => partlyUsed),
    wide: true,
    mattersFor: (row) => row.partlyUsed > 0,
  },
];

export const gpuTotalColumns: Column<GpuTotal>[] = [
  ...gpuColumns,
  countColumn("CLUSTERS", ({ clusters }) => clusters),
  { ...countColumn("STALE", ({ stale }) => stale.total), wide: true, mattersFor: ({ stale }) => stale.total > 0 },
];

export const placedGpuColumns: Column<PlacedGpus>[] = [markedWhenStale(clusterColumn()), ...gpuColumns];

/** A section of a cluster's description. */
export function renderGpus({ gpus = {}, gpuNotes = [] }: ClusterStatus, flags: OutputFlags): string[] {
  const rows = Object.values(gpus);
  const columns = gpuColumns.map((column) =>
    rows.some((row) => column.mattersFor?.(row)) ? { ...column, wide: false } : column,
  );
  const table = renderSection("GPUs", rows, (shown) => renderTable(columns, shown, flags), flags);
  const notes = gpuNotes.map((note) => `  Note: ${printable(note)}`);
  return table.length === 0 && notes.length > 0 ? ["", paint("GPUs:", "bold"), ...notes] : [...table, ...notes];
}
