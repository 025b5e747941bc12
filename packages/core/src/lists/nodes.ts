import * as z from "zod";
import { inWords, showNodeState, UNKNOWN } from "../format/index.ts";
import { isOlderVersion, nodeConcern, nodeSeverity, versionNumbers } from "../model/index.ts";
import { listOf, NODE_GROUPINGS, type NodeGroup, NodeGroupSchema } from "../protocol/api.ts";
import { ScopeSchema } from "../protocol/queries.ts";
import { ENTRY_SCHEMAS, type NodeStatus } from "../protocol/status.ts";
import { amountColumn, NONE, nameColumn, textColumn } from "./cells.ts";
import { type Column, onPage, type Tone, wide } from "./column.ts";
import { loadKeys, requestedColumns, usedColumns } from "./load.ts";
import { entryList, type Named } from "./placed.ts";
import { groupColumn, groupKey, totalsColumns } from "./totals.ts";

type Row = Named<NodeStatus>;

const FiltersSchema = z.object({
  notReady: z.stringbool().optional().describe("Only nodes that are not ready."),
  problems: z.stringbool().optional().describe("Only nodes that are not ready or are unwell."),
  kubeletOlderThan: z.string().refine(versionNumbers, "expected a version such as 1.33").optional(),
  pool: z.string().optional().describe("Only nodes of this pool."),
  zone: z.string().optional().describe("Only nodes in this zone."),
});

/** Absent for a node that is well. */
export function nodeTone(node: NodeStatus): Tone | undefined {
  return ([undefined, "idle", "warn", "bad"] as const)[nodeSeverity(node)];
}

export function showRoles({ roles = [], virtual }: NodeStatus): string {
  return [...roles, ...(virtual ? ["virtual"] : [])].join(",");
}

/** An agent that sends no labels sends no taints either. */
export function showTaints({ taints, labels }: NodeStatus): string {
  return taints?.join() ?? (labels ? NONE : UNKNOWN);
}

const stateInWords = (node: NodeStatus): string => showNodeState(node).replaceAll(",", ", ");

const columns: Column<Row>[] = [
  nameColumn("Node"),
  {
    header: "STATUS",
    text: showNodeState,
    tone: nodeTone,
    weight: nodeSeverity,
    page: { title: "Status", sortBy: "-status", kind: "name" },
    marks: (node) => [{ kind: "badge", tone: nodeTone(node) ?? "good", text: stateInWords(node) }],
  },
  textColumn("ROLES", showRoles),
  ...requestedColumns<Row>((node) => node),
  onPage(
    textColumn("VERSION", (node) => node.kubeletVersion, UNKNOWN),
    "Kubelet",
    "kubeletVersion",
    "minor",
  ),
  ...wide<Row>(
    ...usedColumns<Row>((node) => node),
    amountColumn("CPU AVAILABLE", "cpu", ({ available }) => available?.cpu, NONE),
    amountColumn("MEMORY AVAILABLE", "memory", ({ available }) => available?.memory, NONE),
    textColumn("POOL", ({ pool }) => pool),
    onPage(
      textColumn("ZONE", ({ zone }) => zone),
      "Zone",
      "zone",
      "minor",
    ),
    onPage(
      textColumn("INSTANCE TYPE", ({ instanceType }) => instanceType),
      "Type",
      "instanceType",
      "minor",
    ),
    textColumn("CAUSE", ({ problems = {} }) => [...new Set(Object.values(problems))].join("; ")),
    onPage(
      textColumn("RUNTIME", ({ runtime }) => runtime, UNKNOWN),
      "Runtime",
      "runtime",
      "minor",
    ),
    textColumn("KERNEL", ({ kernel }) => kernel, UNKNOWN),
    textColumn("OS IMAGE", ({ osImage }) => osImage, UNKNOWN),
    textColumn("ARCHITECTURE", ({ architecture }) => architecture, UNKNOWN),
    { header: "TAINTS", text: showTaints, fields: {}, lastFields: () => ({ taints: ({ taints }) => taints?.join() }) },
  ),
];

export const NODES = entryList({
  collection: "nodes",
  path: "nodes",
  summary: "Nodes, the unwell ones first",
  noun: "node",
  nameForm: "NAME",
  item: ENTRY_SCHEMAS.nodes,
  concern: nodeSeverity,
  filters: FiltersSchema,
  minConcern: ({ notReady, problems }) => (notReady || problems ? 1 : undefined),
  keep: (node, { notReady, kubeletOlderThan, pool, zone }) =>
    !(notReady && node.ready) &&
    (!kubeletOlderThan || isOlderVersion(node.kubeletVersion ?? "", kubeletOlderThan)) &&
    (!pool || node.pool === pool) &&
    (!zone || node.zone === zone),
  words: (node) => [
    ...[stateInWords(node), inWords(showNodeState(node)), node.cordoned ? "cordoned, unschedulable" : undefined],
    ...[
      node.phase && !node.ready ? "excused" : undefined,
      node.failed ? "failed" : undefined,
      node.taints && "tainted",
    ],
    ...[node.pool, node.zone, node.instanceType, node.kubeletVersion, node.runtime, showRoles(node)],
    ...(node.taints ?? []),
  ],
  sortKeys: {
    status: nodeConcern,
    ...loadKeys<NodeStatus>((node) => node),
    pool: (node) => node.pool,
    zone: (node) => node.zone,
    instanceType: (node) => node.instanceType,
    kubeletVersion: (node) => node.kubeletVersion,
    runtime: (node) => node.runtime,
  },
  ownColumns: columns,
  page: { sortBy: "-status" },
});

export const NODE_GROUPS = {
  path: "nodes/groups",
  summary: "Nodes totalled by where they are or by what they run",
  query: ScopeSchema.extend({ ...FiltersSchema.shape, by: z.enum(NODE_GROUPINGS) }),
  answer: listOf(NodeGroupSchema),
  keyOf: groupKey,
  columnsBy: (by: string): Column<NodeGroup>[] => [groupColumn(by), ...totalsColumns],
};
