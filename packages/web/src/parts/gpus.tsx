import { type GpuTotal, gpuKey } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useLive } from "../data/queries.ts";
import { Badge, ClusterName, type Tone } from "./marks.tsx";
import { Loaded, Panel } from "./states.tsx";
import { type Column, Table } from "./table.tsx";

const MODES = { whole: "whole GPUs", shared: "shares", slice: "slices" };
const MOST_NOTES = 5;

function countColumn(title: string, read: (row: GpuTotal) => number, tone?: Tone): Column<GpuTotal> {
  const cell = (row: GpuTotal): ReactNode =>
    tone && read(row) > 0 ? <Badge tone={tone}>{read(row).toLocaleString()}</Badge> : read(row).toLocaleString();
  return { title, kind: "number", cell };
}

function columnsFor(rows: readonly GpuTotal[]): Column<GpuTotal>[] {
  const ifAny = (title: string, read: (row: GpuTotal) => number, tone?: Tone): Column<GpuTotal>[] =>
    rows.some(read) ? [countColumn(title, read, tone)] : [];
  return [
    { title: "Model", kind: "name", cell: ({ model }) => model },
    { title: "Counted in", cell: ({ mode }) => MODES[mode] },
    countColumn("Total", ({ total }) => total),
    countColumn("Allocated", ({ allocated }) => allocated),
    ...ifAny("Partly used", ({ partlyUsed }) => partlyUsed),
    countColumn("Available", ({ available }) => available),
    ...ifAny("Stranded", ({ stranded }) => stranded, "warn"),
    ...ifAny("Unhealthy", ({ unhealthy }) => unhealthy, "bad"),
    ...ifAny("Stale, not counted", ({ stale }) => stale.total),
  ];
}

/** Of the clusters that a selector matches, or of one. It shows nothing where there are no GPUs. */
export function Gpus({ labelSelector, cluster }: { labelSelector?: string; cluster?: string }): ReactNode {
  const query = useLive(["gpus", labelSelector], (hub) => hub.gpuTotals({ labelSelector, cluster }), cluster);
  const { items = [], notes = [] } = query.data ?? {};
  if (items.length + notes.length === 0) return undefined;
  // A stale cluster's own page shows its last figures, and says so above them.
  const rows = items.map((row) => (cluster && row.stale.total ? { ...row, ...row.stale, stale: row } : row));
  return (
    <Panel title="GPUs">
      <Loaded query={query}>
        {() => rows.length > 0 && <Table what="GPUs" columns={columnsFor(rows)} rows={rows} keyOf={gpuKey} />}
      </Loaded>
      <div className="gpu-notes muted">
        {rows.some(({ stranded }) => stranded) && (
          <p>Stranded ones count as available, but their node has almost no CPU or memory left.</p>
        )}
        {notes.slice(0, MOST_NOTES).map(({ cluster: name, note }) => (
          <p key={`${name} ${note}`}>
            <ClusterName name={name} />: {note}
          </p>
        ))}
        {notes.length > MOST_NOTES && (
          <p>
            <code>fleetstat get gpus</code> shows {notes.length - MOST_NOTES} more such notes.
          </p>
        )}
      </div>
    </Panel>
  );
}
