import { showNodeState, UNKNOWN } from "@fleetstat/core/format";
import { nodeSeverity } from "@fleetstat/core/model";
import type { NodeStatus } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import type { Tone } from "../output/print.ts";
import { amountColumn, NONE, requestedColumns, textColumn, usedColumns, wide } from "./cells.ts";

export type NamedNode = NodeStatus & { name: string };

const NODE_TONES: (Tone | undefined)[] = [undefined, "dim", "yellow", "red"];

export function nodeTone(node: NodeStatus): Tone | undefined {
  return NODE_TONES[nodeSeverity(node)];
}

export function showRoles({ roles = [], virtual }: NodeStatus): string {
  return [...roles, ...(virtual ? ["virtual"] : [])].join(",");
}

export const nodeColumns: Column<NamedNode>[] = [
  textColumn("NAME", ({ name }) => name),
  { header: "STATUS", text: showNodeState, tone: nodeTone, weight: nodeSeverity },
  textColumn("ROLES", showRoles),
  ...requestedColumns<NamedNode>((node) => node),
  textColumn("VERSION", ({ kubeletVersion }) => kubeletVersion, UNKNOWN),
  ...wide<NamedNode>(
    ...usedColumns<NamedNode>((node) => node),
    amountColumn("CPU AVAILABLE", "cpu", ({ available }) => available?.cpu, NONE),
    amountColumn("MEMORY AVAILABLE", "memory", ({ available }) => available?.memory, NONE),
    textColumn("POOL", ({ pool }) => pool),
    textColumn("ZONE", ({ zone }) => zone),
    textColumn("INSTANCE TYPE", ({ instanceType }) => instanceType),
    textColumn("CAUSE", ({ problems = {} }) => [...new Set(Object.values(problems))].join("; ")),
    textColumn("RUNTIME", ({ runtime }) => runtime, UNKNOWN),
    textColumn("KERNEL", ({ kernel }) => kernel, UNKNOWN),
    textColumn("OS IMAGE", ({ osImage }) => osImage, UNKNOWN),
    textColumn("ARCHITECTURE", ({ architecture }) => architecture, UNKNOWN),
  ),
];
