import { inWords, showSome, showUnlisted, UNKNOWN } from "../format/index.ts";
import { oneOf, own, type Problem, type ProblemKind, problemKey, SEVERITIES, type Severity } from "../model/index.ts";
import { type FleetProblem, type ProblemsPage, ProblemsPageSchema } from "../protocol/api.ts";
import { NamespacedScopeSchema, parsedWith } from "../protocol/queries.ts";
import { ageColumn, ageOf, asBadge, clusterColumn, markedWhenStale, silenceColumn, textColumn } from "./cells.ts";
import { type Column, onPage } from "./column.ts";
import { type Browsable, browsing, NamespaceFilterSchema } from "./list.ts";

export const SEVERITY_TONES = { Critical: "bad", Warning: "warn", Notice: "idle" } as const;

const weightOf = ({ severity }: { severity: Severity }): number => -SEVERITIES.indexOf(severity);

/** What people, and kubectl, call a kind of problem. */
const OTHER_WORDS: Partial<Record<ProblemKind, string>> = {
  PodsUnschedulable: "pending",
  WorkloadUnavailable: "down, not ready",
  PodsFailing: "crashing, not ready",
  NodeNotReady: "NotReady, down",
  ClaimUnbound: "pending pvc",
  AgentOffline: "down",
  VolumeFull: "disk full, pvc",
  SupportEnding: "end of life, eol, upgrade",
};

const BROWSING: Browsable<FleetProblem> = {
  words: ({ cluster, severity, kind, subject, message, pods, stale, silence }) => [
    ...[cluster, severity, kind, inWords(kind), own(OTHER_WORDS, kind), subject, message, pods?.reason],
    pods?.reason === "OOMKilled" ? "out of memory" : undefined,
    stale ? "stale" : undefined,
    silence && "silenced",
  ],
  sortKeys: {
    severity: weightOf,
    cluster: ({ cluster }) => cluster,
    kind: problemKey,
    since: ({ since }) => (since ? Date.parse(since) : undefined),
  },
};

const severityColumn = asBadge<Problem>({
  header: "SEVERITY",
  text: ({ severity }) => severity,
  tone: ({ severity }) => SEVERITY_TONES[severity],
  weight: weightOf,
  fields: { severity: ({ severity }) => severity },
  page: { title: "Severity", sortBy: "-severity" },
});

/** Those of one cluster's table. `asOf` is the time of a dump. */
export const problemColumns = (asOf?: string): Column<Problem>[] => [
  markedWhenStale(severityColumn),
  onPage(
    textColumn("KIND", ({ kind }) => kind),
    "Problem",
    "kind",
    "text",
  ),
  textColumn("SUBJECT", ({ subject }) => subject),
  {
    ...onPage(
      ageColumn<Problem>("FOR", ({ since }) => since, UNKNOWN),
      "Since",
      "-since",
    ),
    text: ({ since }) => (since ? ageOf(since, asOf) : UNKNOWN),
    fields: { since: ({ since }) => since },
  },
  textColumn("MESSAGE", ({ message }) => message),
];

const columns: Column<FleetProblem>[] = [clusterColumn(), ...problemColumns(), silenceColumn<FleetProblem>()];

export const PROBLEMS = {
  path: "problems",
  summary: "What is wrong across the fleet, worst first",
  query: NamespacedScopeSchema.extend({
    severity: parsedWith((text) => oneOf(SEVERITIES, text))
      .optional()
      .describe("Only those at least this bad: critical, warning or notice."),
    namespace: NamespaceFilterSchema,
    ...browsing(BROWSING),
  }),
  answer: ProblemsPageSchema,
  note: ({ omitted, uncertainIn }: ProblemsPage): string | undefined => {
    if (uncertainIn) return `There may be more in ${showSome(uncertainIn)}, whose list is stale or cut short.`;
    return omitted ? showUnlisted(omitted) : undefined;
  },
  ...BROWSING,
  keyOf: (problem: FleetProblem): string => `${problem.cluster} ${problemKey(problem)}`,
  columns,
};
