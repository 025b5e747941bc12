import { showGroupName, showOmittedNamespaces, showUnusedCoverage } from "../format/index.ts";
import { toUnits } from "../model/index.ts";
import {
  type NamespaceFigures,
  type NamespaceGroup,
  type NamespaceGroupsPage,
  NamespaceGroupsPageSchema,
} from "../protocol/namespace-groups.ts";
import { NamespacedScopeSchema } from "../protocol/queries.ts";
import { ENTRY_SCHEMAS, type NamespaceStatus } from "../protocol/status.ts";
import { amountColumn, countColumn, NONE, nameColumn } from "./cells.ts";
import { type Column, onPage, wide } from "./column.ts";
import { type Browsable, browsing, LabelKeySchema } from "./list.ts";
import { withCoverage } from "./load.ts";
import { otherResourceFields } from "./other-resources.ts";
import { entryList, type Named, NameFilterSchema } from "./placed.ts";

const FIGURE_KEYS: Browsable<NamespaceFigures>["sortKeys"] = {
  cpu: ({ requested }) => toUnits(requested.cpu),
  memory: ({ requested }) => toUnits(requested.memory),
  pods: ({ requested }) => toUnits(requested.pods),
  pending: ({ pending }) => toUnits(pending?.pods ?? "0"),
  cpuUsed: ({ used }) => toUnits(used?.cpu),
  memoryUsed: ({ used }) => toUnits(used?.memory),
  cpuUnused: ({ unused }) => toUnits(unused?.cpu),
  memoryUnused: ({ unused }) => toUnits(unused?.memory),
};

type Resource = "cpu" | "memory";
const TITLES = { cpu: "CPU", memory: "Memory" };

function figureColumn(resource: Resource, figure: "requested" | "used" | "unused"): Column<NamespaceFigures> {
  const title = `${TITLES[resource]} ${figure}`;
  const sortKey = resource + { requested: "", used: "Used", unused: "Unused" }[figure];
  const column = amountColumn<NamespaceFigures>(title.toUpperCase(), resource, (row) => row[figure]?.[resource]);
  return onPage(column, title, `-${sortKey}`, figure === "used" ? "number minor" : "number");
}

/** `3.2`, or `3.2 (80% measured)`. */
function unusedColumn(resource: Resource): Column<NamespaceFigures> {
  const column = figureColumn(resource, "unused");
  return {
    ...withCoverage(column, (row) => showUnusedCoverage(resource, row)),
    fields: {},
    lastFields: () => ({
      ...column.fields,
      [`${resource}_measured_requests`]: ({ measuredRequests }) => toUnits(measuredRequests?.[resource]),
    }),
  };
}

/** A group that is only in stale clusters has no figure at all. */
const pendingPods = ({ pending, requested }: NamespaceFigures): string | undefined =>
  pending?.pods ?? (requested.pods && "0");

const figureColumns: Column<NamespaceFigures>[] = [
  {
    ...amountColumn<NamespaceFigures>("PODS", "pods", ({ requested }) => requested.pods),
    lastFields: (rows) => otherResourceFields(rows, (row) => row),
    page: { title: "Pods", sortBy: "-pods", kind: "number" },
  },
  figureColumn("cpu", "requested"),
  figureColumn("cpu", "used"),
  figureColumn("memory", "requested"),
  figureColumn("memory", "used"),
  onPage(amountColumn("PENDING PODS", "pods", pendingPods), "Pending", "-pending", "number minor"),
  unusedColumn("cpu"),
  unusedColumn("memory"),
  ...wide<NamespaceFigures>(
    amountColumn("CPU LIMITS", "cpu", ({ limits }) => limits.cpu, NONE),
    amountColumn("MEMORY LIMITS", "memory", ({ limits }) => limits.memory, NONE),
  ),
];

const columns: Column<Named<NamespaceStatus>>[] = [
  nameColumn("Namespace"),
  ...figureColumns,
  ...wide<Named<NamespaceStatus>>(
    {
      ...amountColumn("STORAGE REQUESTED", "storage", ({ storage }) => storage?.requested, NONE),
      page: { title: "Storage claimed", sortBy: "-storage", kind: "number minor" },
    },
    amountColumn("STORAGE USED", "storage", ({ storage }) => storage?.used),
    amountColumn("EPHEMERAL USED", "storage", ({ storage }) => storage?.ephemeral, NONE),
  ),
];

export const NAMESPACES = entryList({
  collection: "namespaces",
  path: "namespaces",
  summary: "Namespaces that hold something, or have labels of their own",
  noun: "namespace",
  nameForm: "NAME",
  namespaceOf: (name) => name,
  item: ENTRY_SCHEMAS.namespaces,
  concern: () => 0,
  words: () => [],
  sortKeys: { ...FIGURE_KEYS, storage: ({ storage }: NamespaceStatus) => toUnits(storage?.requested ?? "0") },
  ownColumns: columns,
  page: { sortBy: "-cpu", order: "Most CPU requested first" },
});

const BROWSING_GROUPS: Browsable<NamespaceGroup> = {
  words: (group) => [showGroupName(group)],
  sortKeys: {
    name: ({ group }) => group,
    namespaces: ({ namespaces }) => namespaces,
    clusters: ({ clusters }) => clusters,
    stale: ({ stale }) => stale.namespaces,
    ...FIGURE_KEYS,
  },
};

export const NAMESPACE_GROUPS = {
  path: "namespaces/groups",
  summary: "Namespaces totalled by one of their labels",
  query: NamespacedScopeSchema.extend({
    name: NameFilterSchema,
    by: LabelKeySchema.describe("The key of a label of namespaces."),
    ...browsing(BROWSING_GROUPS),
  }),
  answer: NamespaceGroupsPageSchema,
  note: ({ omitted }: NamespaceGroupsPage) => (omitted ? showOmittedNamespaces(omitted) : undefined),
  ...BROWSING_GROUPS,
  keyOf: showGroupName,
  columnsBy: (label: string): Column<NamespaceGroup>[] => [
    {
      header: label.toUpperCase(),
      text: showGroupName,
      fields: { [`label_${label}`]: showGroupName },
      page: { title: label, sortBy: "name", kind: "name" },
    },
    onPage(
      countColumn("CLUSTERS", ({ clusters }) => clusters),
      "Clusters",
      "-clusters",
      "number minor",
    ),
    onPage(
      countColumn("NAMESPACES", ({ namespaces }) => namespaces),
      "Namespaces",
      "-namespaces",
      "number",
    ),
    ...figureColumns,
    {
      ...countColumn<NamespaceGroup>("STALE NAMESPACES", ({ stale }) => stale.namespaces),
      wide: true,
      mattersFor: ({ stale }) => stale.namespaces > 0,
    },
  ],
};
