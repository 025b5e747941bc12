/** One node at length, for `describe node`. */

import { showNodeState, UNKNOWN } from "@fleetstat/core/format";
import { ageOf, NONE, nodeTone, showLabels, showRoles, showTaints } from "@fleetstat/core/lists";
import type { Problem } from "@fleetstat/core/model";
import type { Placed } from "@fleetstat/core/protocol";
import type { OutputFlags } from "../output/formats.ts";
import { align, renderTable } from "../output/table.ts";
import { renderProblems } from "./problems.ts";
import { resourceColumns, resourceRows } from "./resources.ts";
import { type Fact, renderFacts, renderSection } from "./sections.ts";

/** A pod that is pending is on no node. */
const COLUMNS = resourceColumns.filter(({ header }) => header !== "PENDING");

export function renderNodeDescription(node: Placed<"nodes">, problems: Problem[], flags: OutputFlags): string[] {
  const state = showNodeState(node);
  const facts: Fact[] = [
    ["Name", node.name],
    ["Cluster", node.cluster],
    ["Status", node.stale ? `${state}; the figures are stale` : state, nodeTone(node)],
    ["Roles", showRoles(node) || NONE],
    [
      "Labels",
      node.labels
        ? [showLabels(node.labels), node.omittedLabels && `and ${node.omittedLabels} more`].filter(Boolean).join(" ")
        : UNKNOWN,
    ],
    ["Taints", showTaints(node)],
    ["Pool", node.pool ?? NONE],
    ["Zone", node.zone ?? NONE],
    ["Instance type", node.instanceType ?? NONE],
    ["Kubelet", node.kubeletVersion ?? UNKNOWN],
    ["Runtime", node.runtime ?? UNKNOWN],
    ["Kernel", node.kernel ?? UNKNOWN],
    ["OS image", node.osImage ?? UNKNOWN],
    ["Architecture", node.architecture ?? UNKNOWN],
    ["Figures", node.lastConfirmed ? `confirmed ${ageOf(node.lastConfirmed)} ago` : UNKNOWN],
  ];
  const resources = resourceRows({ ...node, available: node.available ?? {}, pending: {}, measured: node.allocatable });
  return [
    ...renderFacts(facts),
    ...renderProblems(problems, flags),
    ...renderSection(
      "Conditions that are not well",
      Object.entries(node.problems ?? {}),
      (shown) => align(shown.map(([type, cause]) => [[type], [cause]])),
      flags,
    ),
    ...renderSection("Resources", resources, (shown) => renderTable(COLUMNS, shown, flags), flags),
  ];
}
