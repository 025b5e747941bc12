/** The fleet totalled by a label, and the columns that any totals of nodes have. */

import { showGroupName } from "../format/index.ts";
import { type FleetGroup, FleetGroupSchema, LabelKeyUseSchema, listOf, type Totals } from "../protocol/api.ts";
import { ScopeSchema } from "../protocol/queries.ts";
import { amountColumn, countColumn, textColumn } from "./cells.ts";
import { ClusterFilterSchema } from "./clusters.ts";
import type { Column } from "./column.ts";
import { COST_COLUMN } from "./cost.ts";
import { LabelKeySchema } from "./list.ts";
import { partColumns, readyColumn, requestedColumns } from "./load.ts";

type Group = Totals & { group?: string; stale: Totals };

export const groupKey = (row: Group): string => showGroupName(row);

export const groupColumn = (by: string): Column<Group> => textColumn<Group>(by.toUpperCase(), showGroupName);

export const totalsColumns: Column<Group>[] = [
  readyColumn(({ nodeSummary }) => nodeSummary),
  ...requestedColumns<Group>(({ resources }) => resources),
  amountColumn("CPU AVAILABLE", "cpu", ({ resources }) => resources.available.cpu ?? "0"),
  amountColumn("MEMORY AVAILABLE", "memory", ({ resources }) => resources.available.memory ?? "0"),
  countColumn("STALE NODES", ({ stale }) => stale.nodeSummary.total),
];

export const FLEET_GROUPS = {
  path: "fleet/groups",
  summary: "The fleet's totals for each value of a cluster label",
  query: ClusterFilterSchema.extend({
    by: LabelKeySchema.describe(
      "The label's key. Where no cluster has a label `version`, that is the version of Kubernetes.",
    ),
  }),
  answer: listOf(FleetGroupSchema),
  keyOf: groupKey,
  columnsBy: (label: string): Column<FleetGroup>[] => [
    groupColumn(label),
    countColumn("CLUSTERS", ({ clusters }) => clusters.total),
    countColumn("HEALTHY", ({ clusters }) => clusters.healthy),
    ...totalsColumns,
    COST_COLUMN,
    ...partColumns<FleetGroup>(({ resources }) => resources),
  ],
};

export const LABEL_KEYS = {
  path: "fleet/labels",
  summary: "The keys of the clusters' labels",
  query: ScopeSchema,
  answer: listOf(LabelKeyUseSchema),
};
