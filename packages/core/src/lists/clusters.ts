import * as z from "zod";
import { figuresAgeMs, showProblemCounts, showSilence, showSome, UNKNOWN } from "../format/index.ts";
import {
  countAtLeast,
  countProblems,
  formatAge,
  HEALTHS,
  type Health,
  oneOf,
  type ProblemList,
} from "../model/index.ts";
import { type Cluster, ClusterSchema, listOf } from "../protocol/api.ts";
import { parsedWith, ScopeSchema } from "../protocol/queries.ts";
import type { StatusSummary } from "../protocol/status.ts";
import { ageColumn, ageOf, amountColumn, NONE, nameColumn, showLabels, silenceColumn, textColumn } from "./cells.ts";
import { type Column, onPage, type Tone, wide } from "./column.ts";
import { COST_COLUMN } from "./cost.ts";
import { type Browsable, browsing, LabelKeySchema, SearchSchema } from "./list.ts";
import { loadKeys, partColumns, readyColumn, requestedColumns, usedColumns } from "./load.ts";

export const HEALTH_TONES: Record<Health | "Unknown", Tone> = {
  Critical: "bad",
  Offline: "off",
  Degraded: "warn",
  Pending: "idle",
  Unknown: "idle",
  Healthy: "good",
};

/** What clusters are searched and sorted by. The hub has it at hand, where a whole row for each would take long to make. */
export interface ClusterFacts extends Pick<Cluster, "name" | "health" | "stale" | "labels" | "version"> {
  summary: StatusSummary | null;
  problems: ProblemList;
  /** When its agent was last heard. Absent while it is connected. */
  silentSince?: number;
}

const weightOf = ({ health }: { health: Health }): number => -HEALTHS.indexOf(health);

const BROWSING: Browsable<ClusterFacts> = {
  words: ({ name, health, stale, version, labels }) => [
    name,
    stale ? "stale" : undefined,
    health,
    version,
    ...Object.entries(labels).map(([key, value]) => `${key}=${value}`),
  ],
  sortKeys: {
    name: ({ name }) => name,
    health: weightOf,
    problems: ({ problems }) => countAtLeast(countProblems(problems), "Notice"),
    nodes: ({ summary }) => summary?.nodeSummary.total,
    ...loadKeys<ClusterFacts>(({ summary }) => summary?.resources),
    version: ({ version }) => version,
    lastSeen: ({ silentSince }) => silentSince ?? Number.MAX_SAFE_INTEGER,
  },
};

function showHealth({ health, stale, revoked, conflict }: Cluster): string {
  const marks = [
    stale && health !== "Offline" && "stale",
    revoked && "revoked",
    conflict && (conflict.reason === "ReportRefused" ? "refused" : "conflict"),
  ].filter(Boolean);
  return marks.length > 0 ? `${health}(${marks})` : health;
}

/** `6s (figures 12m)` */
function showLastSeen(cluster: Cluster): string {
  const ageMs = figuresAgeMs(cluster, Date.now());
  return `${ageOf(cluster.lastSeen)}${ageMs === undefined ? "" : ` (figures ${formatAge(ageMs)})`}`;
}

/** Columns that a table has only if the reader sees the whole of some cluster in it. */
function ofWhole(...columns: Column<Cluster>[]): Column<Cluster>[] {
  return columns.map((column) => ({ ...column, onlyWith: ({ partial }) => !partial }));
}

const columns: Column<Cluster>[] = [
  {
    ...nameColumn("Cluster"),
    marks: ({ name, stale, silence, namespaceSilences }) => [
      { kind: "cluster", name, stale },
      silence && { kind: "note", text: `Silenced ${showSilence(silence, Date.now())}` },
      namespaceSilences && { kind: "note", text: `Silenced in ${showSome(Object.keys(namespaceSilences))}` },
    ],
  },
  {
    header: "HEALTH",
    text: showHealth,
    tone: ({ health }) => HEALTH_TONES[health],
    weight: weightOf,
    fields: { health: ({ health }) => health, stale: ({ stale }) => stale },
    page: { title: "Health", sortBy: "-health" },
    marks: ({ health }) => [{ kind: "badge", tone: HEALTH_TONES[health], text: health }],
  },
  ...ofWhole(
    readyColumn(({ status }) => status?.nodeSummary),
    ...requestedColumns<Cluster>(({ status }) => status?.resources),
  ),
  COST_COLUMN,
  onPage(
    textColumn("VERSION", ({ version, status }) => version ?? status?.cluster.version, UNKNOWN),
    "Version",
    "version",
    "minor",
  ),
  ...ofWhole({
    ...ageColumn<Cluster>("LAST SEEN", ({ lastSeen }) => lastSeen),
    text: showLastSeen,
    page: { title: "Seen", sortBy: "lastSeen", kind: "minor" },
  }),
  ...wide<Cluster>(
    ...ofWhole(
      ...usedColumns<Cluster>(({ status }) => status?.resources),
      amountColumn("CPU AVAILABLE", "cpu", ({ status }) => status?.resources.available.cpu),
      amountColumn("MEMORY AVAILABLE", "memory", ({ status }) => status?.resources.available.memory),
      ageColumn("LAST REPORT", ({ lastReport }) => lastReport),
      textColumn("AGENT", ({ status }) => status?.agent.version, UNKNOWN),
    ),
    onPage(
      textColumn("LABELS", ({ labels }) => showLabels(labels)),
      "Labels",
      undefined,
      "minor",
    ),
    ageColumn("AS OF", ({ lastConfirmed }) => lastConfirmed, UNKNOWN),
  ),
  {
    header: "PROBLEMS",
    text: ({ problemSummary }) => showProblemCounts(problemSummary) || NONE,
    weight: ({ problemSummary }) => problemSummary.critical * 1e6 + problemSummary.warning,
    fields: {
      problems_critical: ({ problemSummary }) => problemSummary.critical,
      problems_warning: ({ problemSummary }) => problemSummary.warning,
      problems_notice: ({ problemSummary }) => problemSummary.notice,
    },
    page: { title: "Problems", sortBy: "-problems", kind: "number" },
  },
  ...ofWhole(...partColumns<Cluster>(({ status }) => status?.resources)),
  { ...silenceColumn(), mattersFor: ({ silence }) => silence !== undefined },
  {
    header: "SILENCED NAMESPACES",
    text: ({ namespaceSilences = {} }) => showSome(Object.keys(namespaceSilences)) || NONE,
    wide: true,
    onlyWith: ({ namespaceSilences }) => namespaceSilences !== undefined,
    mattersFor: ({ namespaceSilences }) => namespaceSilences !== undefined,
    fields: {},
  },
];

export const ClusterFilterSchema = ScopeSchema.extend({
  search: SearchSchema,
  health: parsedWith((text) => oneOf(HEALTHS, text))
    .optional()
    .describe("Only clusters with this health."),
  problems: z.stringbool().optional().describe("Only clusters that are not Healthy, or have a Warning or worse."),
});

export type ClusterFilter = z.infer<typeof ClusterFilterSchema>;

export const CLUSTERS = {
  path: "clusters",
  summary: "Clusters by name, each with the summary of its status",
  query: ClusterFilterSchema.extend({
    ...browsing(BROWSING),
    names: z.string().optional().describe("The same as `clusters`."),
    groupBy: LabelKeySchema.optional().describe(
      "Keeps clusters together by their value of this label, before `sortBy`.",
    ),
  }),
  answer: listOf(ClusterSchema),
  ...BROWSING,
  keyOf: ({ name }: Cluster): string => name,
  columns,
};
