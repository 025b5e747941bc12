import { figuresAgeMs, showProblemCounts, UNKNOWN } from "@fleetstat/core/format";
import { formatAge } from "@fleetstat/core/model";
import type { Cluster } from "@fleetstat/core/protocol";
import type { Column } from "../output/column.ts";
import {
  ageColumn,
  ageOf,
  amountColumn,
  HEALTH_TONES,
  healthWeight,
  NONE,
  readyColumn,
  requestedColumns,
  showLabels,
  textColumn,
  usedColumns,
  wide,
} from "./cells.ts";
import { widePartColumns } from "./resources.ts";
import { silenceColumn } from "./silence.ts";

export const clusterColumns: Column<Cluster>[] = [
  textColumn("NAME", ({ name }) => name),
  {
    header: "HEALTH",
    text: ({ health, stale, revoked, conflict }) => {
      const marks = [
        stale && health !== "Offline" && "stale",
        revoked && "revoked",
        conflict && (conflict.reason === "ReportRefused" ? "refused" : "conflict"),
      ].filter(Boolean);
      return marks.length > 0 ? `${health}(${marks})` : health;
    },
    tone: ({ health }) => HEALTH_TONES[health],
    weight: ({ health }) => healthWeight(health),
    fields: { health: ({ health }) => health, stale: ({ stale }) => stale },
  },
  readyColumn(({ status }) => status?.nodeSummary),
  ...requestedColumns<Cluster>(({ status }) => status?.resources),
  textColumn("VERSION", ({ status }) => status?.cluster.version, UNKNOWN),
  { ...ageColumn<Cluster>("LAST SEEN", ({ lastSeen }) => lastSeen), text: showLastSeen },
  ...wide<Cluster>(
    ...usedColumns<Cluster>(({ status }) => status?.resources),
    amountColumn("CPU AVAILABLE", "cpu", ({ status }) => status?.resources.available.cpu),
    amountColumn("MEMORY AVAILABLE", "memory", ({ status }) => status?.resources.available.memory),
    ageColumn("LAST REPORT", ({ lastReport }) => lastReport),
    textColumn("AGENT", ({ status }) => status?.agent.version, UNKNOWN),
    textColumn("LABELS", ({ labels }) => showLabels(labels)),
    ageColumn("AS OF", ({ lastConfirmed }) => lastConfirmed, UNKNOWN),
  ),
  {
    header: "PROBLEMS",
    text: ({ problemSummary }) => (problemSummary ? showProblemCounts(problemSummary) || NONE : UNKNOWN),
    weight: ({ problemSummary }) => problemSummary && problemSummary.critical * 1e6 + problemSummary.warning,
    fields: {
      problems_critical: ({ problemSummary }) => problemSummary?.critical,
      problems_warning: ({ problemSummary }) => problemSummary?.warning,
      problems_notice: ({ problemSummary }) => problemSummary?.notice,
    },
  },
  ...widePartColumns<Cluster>(({ status }) => status?.resources),
  { ...silenceColumn(), mattersFor: ({ silence }) => silence !== undefined },
];

/** `6s (figures 12m)` */
function showLastSeen(cluster: Cluster): string {
  const ageMs = figuresAgeMs(cluster, Date.now());
  return `${ageOf(cluster.lastSeen)}${ageMs === undefined ? "" : ` (figures ${formatAge(ageMs)})`}`;
}
