import * as z from "zod";
import {
  showGrowth,
  showIncompletePools,
  showPoolNote,
  showRoom,
  showRoomByResource,
  showSpot,
  UNKNOWN,
} from "../format/index.ts";
import { isAtLimit, type ResourceList, toUnits } from "../model/index.ts";
import { type PoolStatus, PoolStatusSchema } from "../protocol/pools.ts";
import { CostSchema } from "../protocol/prices.ts";
import { CountSchema } from "../protocol/validate.ts";
import { countColumn, NONE, nameColumn, textColumn } from "./cells.ts";
import { type Column, fieldName, type Mark, onPage, wide } from "./column.ts";
import { COST_COLUMN } from "./cost.ts";
import { loadKeys, requestedColumns } from "./load.ts";
import { type Named, placedList } from "./placed.ts";

const PoolSchema = PoolStatusSchema.extend({ cost: CostSchema.optional() });

type Row = Named<z.infer<typeof PoolSchema>>;

/** `3.5 cpu, 12Gi`, and two fields in CSV. */
function roomColumn(header: string, read: (pool: Row) => ResourceList | undefined): Column<Row> {
  const units = (resource: string) => (pool: Row) => toUnits(read(pool)?.[resource]);
  return {
    header,
    text: (pool) => showRoom(read(pool) ?? {}) || NONE,
    marks: (pool) => markRoom(showRoomByResource(read(pool) ?? {})),
    weight: units("cpu"),
    fields: { [`cpu_${fieldName(header)}`]: units("cpu"), [`memory_${fieldName(header)}`]: units("memory") },
  };
}

/** After CPU and memory, each resource has a line to itself, since their names are long. */
function markRoom(amounts: string[]): Mark[] {
  return [amounts.slice(0, 2).join(", ") || NONE, ...amounts.slice(2).map((text): Mark => ({ kind: "note", text }))];
}

function loadColumn(column: Column<Row>): Column<Row> {
  if (column.header === "PODS") return { ...column, wide: true, page: undefined };
  return { ...column, marks: (pool) => (pool.nodes > 0 && column.marks?.(pool)) || [NONE] };
}

function markName(pool: Row): (Mark | undefined)[] {
  const { name, nodes, spotNodes, taints = [] } = pool;
  return [
    name,
    spotNodes ? { kind: "tag", text: spotNodes === nodes ? "spot" : `${showSpot(pool)} spot` } : undefined,
    ...taints.map((text): Mark => ({ kind: "note", text })),
  ];
}

/** In cores, or in nodes where their size is not known. Absent with no autoscaler. */
function growthOf({ scaling }: PoolStatus): number | undefined {
  if (!scaling) return undefined;
  if (scaling.blocked || isAtLimit(scaling.headroom)) return 0;
  return toUnits(scaling.headroom.cpu ?? scaling.headroom.nodes) ?? Number.MAX_SAFE_INTEGER;
}

function markGrowth(pool: Row): (Mark | undefined)[] {
  const [text, note] = [showGrowth(pool), showPoolNote(pool)];
  if (!pool.scaling) return [{ kind: "muted", text }];
  return [
    pool.scaling.blocked ? { kind: "badge", tone: "warn", text } : text,
    note ? { kind: "note", text: note } : undefined,
  ];
}

const columns: Column<Row>[] = [
  { ...nameColumn("Pool"), marks: markName },
  onPage(
    countColumn("NODES", ({ nodes }) => nodes),
    "Nodes",
    "-nodes",
    "number",
  ),
  { ...textColumn<Row>("SPOT", showSpot, UNKNOWN), fields: { spot_nodes: ({ spotNodes = 0 }) => spotNodes } },
  ...requestedColumns<Row>((pool) => pool).map(loadColumn),
  onPage(
    roomColumn("AVAILABLE", ({ available }) => available),
    "Available",
    "-available",
    "name",
  ),
  onPage(
    roomColumn("LARGEST POD", ({ largestPod }) => largestPod),
    "Largest pod",
    "-largestPod",
    "name",
  ),
  {
    header: "GROWTH",
    text: showGrowth,
    weight: growthOf,
    fields: {
      nodes_headroom: ({ scaling }) => toUnits(scaling?.headroom.nodes),
      cpu_headroom: ({ scaling }) => toUnits(scaling?.headroom.cpu),
      memory_headroom: ({ scaling }) => toUnits(scaling?.headroom.memory),
      blocked: ({ scaling }) => scaling && scaling.blocked !== undefined,
    },
    page: { title: "Growth", sortBy: "-growth", kind: "name" },
    marks: markGrowth,
  },
  COST_COLUMN,
  // Only Karpenter says how a pool with no nodes would be tainted.
  textColumn("TAINTS", ({ taints, nodes, scaling }) =>
    nodes === 0 && scaling?.by !== "karpenter" ? UNKNOWN : taints?.join(),
  ),
  ...wide<Row>(
    roomColumn("PLACEHOLDERS", ({ placeholders }) => placeholders),
    textColumn("AUTOSCALER", ({ scaling }) => scaling?.by),
    textColumn("MIN NODES", ({ scaling }) => scaling?.minNodes?.toString()),
    textColumn("MAX NODES", ({ scaling }) => scaling?.maxNodes?.toString()),
    textColumn("INSTANCE TYPES", ({ instanceTypes }) => instanceTypes?.join()),
    textColumn("ZONES", ({ zones }) => zones?.join()),
  ),
  { ...textColumn<Row>("NOTE", showPoolNote), tone: ({ scaling }) => (scaling?.blocked ? "warn" : undefined) },
];

export const POOLS = placedList({
  path: "pools",
  summary: "Pools of nodes, and how far each may grow",
  noun: "pool",
  nameForm: "NAME",
  item: PoolSchema,
  extras: z.object({
    incomplete: CountSchema.optional().describe("How many of the clusters have pools that are not listed."),
  }),
  note: ({ incomplete }) => (incomplete ? showIncompletePools(incomplete) : undefined),
  words: (pool) => [
    pool.spotNodes ? "spot" : undefined,
    pool.scaling?.by,
    pool.taints && "tainted",
    growthOf(pool) === 0 ? "cannot grow" : undefined,
    showGrowth(pool),
    showPoolNote(pool),
    ...[pool.taints, pool.instanceTypes, pool.zones].flat(),
  ],
  sortKeys: {
    nodes: ({ nodes }) => nodes,
    ...loadKeys<PoolStatus>((pool) => pool),
    available: ({ available }) => toUnits(available.cpu),
    largestPod: ({ largestPod }) => toUnits(largestPod?.cpu),
    growth: growthOf,
  },
  ownColumns: columns,
  page: { order: "By cluster" },
});
