import { showGrowth, showPoolNote, showRoom, showSpot, UNKNOWN } from "@fleetstat/core/format";
import { type ResourceList, toUnits } from "@fleetstat/core/model";
import type { PoolStatus } from "@fleetstat/core/protocol";
import { type Column, fieldName } from "../output/column.ts";
import { countColumn, NONE, requestedColumns, textColumn, wide } from "./cells.ts";

export type NamedPool = PoolStatus & { name: string };

/** `3.5 cpu, 12Gi`, and two fields in CSV. */
function roomColumn(header: string, read: (pool: NamedPool) => ResourceList | undefined): Column<NamedPool> {
  const units = (resource: string) => (pool: NamedPool) => toUnits(read(pool)?.[resource]);
  return {
    header,
    text: (pool) => showRoom(read(pool) ?? {}) || NONE,
    weight: units("cpu"),
    fields: { [`cpu_${fieldName(header)}`]: units("cpu"), [`memory_${fieldName(header)}`]: units("memory") },
  };
}

export const poolColumns: Column<NamedPool>[] = [
  textColumn("NAME", ({ name }) => name),
  countColumn("NODES", ({ nodes }) => nodes),
  { ...textColumn<NamedPool>("SPOT", showSpot, UNKNOWN), fields: { spot_nodes: ({ spotNodes = 0 }) => spotNodes } },
  ...requestedColumns<NamedPool>((pool) => pool).map((column) => ({ ...column, wide: column.header === "PODS" })),
  roomColumn("AVAILABLE", ({ available }) => available),
  roomColumn("LARGEST POD", ({ largestPod }) => largestPod),
  {
    header: "GROWTH",
    text: showGrowth,
    weight: ({ scaling }) => toUnits(scaling?.headroom.cpu),
    fields: {
      nodes_headroom: ({ scaling }) => toUnits(scaling?.headroom.nodes),
      cpu_headroom: ({ scaling }) => toUnits(scaling?.headroom.cpu),
      memory_headroom: ({ scaling }) => toUnits(scaling?.headroom.memory),
      blocked: ({ scaling }) => scaling && scaling.blocked !== undefined,
    },
  },
  // Only Karpenter says how a pool with no nodes would be tainted.
  textColumn("TAINTS", ({ taints, nodes, scaling }) =>
    nodes === 0 && scaling?.by !== "karpenter" ? UNKNOWN : taints?.join(),
  ),
  ...wide<NamedPool>(
    roomColumn("PLACEHOLDERS", ({ placeholders }) => placeholders),
    textColumn("AUTOSCALER", ({ scaling }) => scaling?.by),
    textColumn("MIN NODES", ({ scaling }) => scaling?.minNodes?.toString()),
    textColumn("MAX NODES", ({ scaling }) => scaling?.maxNodes?.toString()),
    textColumn("INSTANCE TYPES", ({ instanceTypes }) => instanceTypes?.join()),
    textColumn("ZONES", ({ zones }) => zones?.join()),
  ),
  { ...textColumn<NamedPool>("NOTE", showPoolNote), tone: ({ scaling }) => (scaling?.blocked ? "yellow" : undefined) },
];
