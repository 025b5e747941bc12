import { plural, UNKNOWN } from "../format/index.ts";
import { minorsBehind, parseMinor, SUPPORT_TABLE_DATE, supportStage } from "../model/index.ts";
import { parsedWith, ScopeSchema } from "../protocol/queries.ts";
import { type ClusterUpgrade, UpgradesSchema } from "../protocol/upgrade.ts";
import { asBadge, clusterColumn, NONE, textColumn, VERDICT_TONES } from "./cells.ts";
import { type Column, onPage } from "./column.ts";

const STAGE_TONES = { ended: "bad", ending: "warn", supported: undefined } as const;

function showReady({ version = "", to = "", verdict }: ClusterUpgrade): string {
  const steps = minorsBehind(version, to) ?? 1;
  if (steps > 0) return verdict;
  return steps === 0 ? "already there" : "already past it";
}

function showBlockers({ blockers }: ClusterUpgrade): string {
  const sure = blockers.filter(({ verdict }) => verdict === "no").length;
  const doubts = blockers.length - sure;
  return [sure && plural(sure, "blocker"), doubts && plural(doubts, "doubt")].filter(Boolean).join(", ") || NONE;
}

/** `2030-02-28 (soon)` */
function showSupportEnd({ supportEnds }: ClusterUpgrade): string {
  if (!supportEnds) return UNKNOWN;
  return supportEnds + { ended: " (ended)", ending: " (soon)", supported: "" }[supportStage(supportEnds, Date.now())];
}

const columns: Column<ClusterUpgrade>[] = [
  { ...clusterColumn<ClusterUpgrade>(), fields: undefined, page: { title: "Cluster", kind: "name" } },
  onPage(
    textColumn("VERSION", ({ version }) => version, UNKNOWN),
    "Version",
  ),
  onPage(
    textColumn("PROVIDER", ({ provider }) => provider),
    "Provider",
    undefined,
    "minor",
  ),
  asBadge({
    header: "SUPPORT ENDS",
    text: showSupportEnd,
    tone: ({ supportEnds }) => (supportEnds ? STAGE_TONES[supportStage(supportEnds, Date.now())] : undefined),
    fields: { support_ends: ({ supportEnds }) => supportEnds },
    page: { title: "Support ends" },
  }),
  onPage(
    textColumn("TO", ({ to }) => to, UNKNOWN),
    "To",
  ),
  asBadge({
    header: "READY",
    text: showReady,
    tone: ({ verdict }) => VERDICT_TONES[verdict],
    weight: ({ verdict }) => ["yes", "unanswered", "maybe", "no"].indexOf(verdict),
    fields: { verdict: ({ verdict }) => verdict },
    page: { title: "Ready" },
  }),
  {
    header: "IN THE WAY",
    text: showBlockers,
    weight: ({ blockers }) => blockers.length,
    fields: { blockers: ({ blockers }) => blockers.map(({ subject, message }) => `${subject}: ${message}`).join("; ") },
    page: { title: "In the way", kind: "text" },
  },
];

export const UPGRADES = {
  path: "upgrades",
  summary: "When each cluster's support ends, and what blocks its next minor version; it asks the agents",
  query: ScopeSchema.extend({
    to: parsedWith(parseMinor).optional().describe("Such as 1.35. By default, each cluster's next minor version."),
  }),
  answer: UpgradesSchema,
  note: (): string =>
    `Removed APIs and add-ons are not checked. Ends of support are as published in ${SUPPORT_TABLE_DATE}, or as the hub's file gives them.`,
  keyOf: ({ cluster }: ClusterUpgrade): string => cluster,
  columns,
};
