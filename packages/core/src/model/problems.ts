/** One fault is one problem. Everything that tells people what is wrong reads the same list of them. */

import type { Health } from "./health.ts";
import { compareText, lowerCase } from "./json.ts";
import { PROBLEM_KINDS, type ProblemKind } from "./problem-kinds.ts";

/** Worst first. */
export const SEVERITIES = ["Critical", "Warning", "Notice"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** A document keeps this many, the worst first. */
export const MAX_PROBLEMS = 200;
/** What tenants name and what schedulers say can be long. This leaves half of a summary's limit for the rest. */
const MAX_PROBLEM_BYTES = 128 * 1024;

export interface Problem {
  severity: Severity;
  /** A newer agent may have kinds that this version does not know. */
  kind: ProblemKind | (string & {});
  subject: string;
  message: string;
  since?: string;
  /** For a workload: how many of its pods are at fault, of how many, and Kubernetes' word for why. */
  pods?: { affected: number; total: number; reason: string };
  /** Whether it is a workload that the cluster itself needs, and none of its pods works. */
  system?: boolean;
  /** It is from a cluster's last known figures. */
  stale?: boolean;
}

export type ProblemCounts = Record<Lowercase<Severity>, number>;

export interface ProblemList {
  /** Worst first. */
  items: Problem[];
  /** Absent when the list is complete. */
  omitted?: ProblemCounts;
}

/** Tells a problem from the others of its cluster, for as long as it lasts. */
export function problemKey({ kind, subject }: Pick<Problem, "kind" | "subject">): string {
  return `${kind} ${subject}`;
}

export function isAtLeast(severity: Severity, least: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(least);
}

const KIND_ORDER = new Map<string, number>(PROBLEM_KINDS.map((kind, place) => [kind, place]));

/** A system workload that is down goes before the nodes, of which there can be enough to fill a list. */
function kindOrder({ kind, system }: Problem): number {
  if (system) return PROBLEM_KINDS.indexOf("NodeNotReady") - 0.5;
  return KIND_ORDER.get(kind) ?? PROBLEM_KINDS.length;
}

export function compareProblems(a: Problem, b: Problem): number {
  return SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) || kindOrder(a) - kindOrder(b);
}

export function worstFirst(problems: readonly Problem[]): Problem[] {
  return problems.toSorted((a, b) => compareProblems(a, b) || compareText(a.subject, b.subject));
}

export function countProblems({ items, omitted }: ProblemList): ProblemCounts {
  const counts = { critical: 0, warning: 0, notice: 0, ...omitted };
  for (const { severity } of items) counts[lowerCase(severity)]++;
  return counts;
}

export function countAtLeast(counts: ProblemCounts | undefined, least: Severity): number {
  const severities = SEVERITIES.filter((severity) => isAtLeast(severity, least));
  return severities.reduce((sum, severity) => sum + (counts?.[lowerCase(severity)] ?? 0), 0);
}

/** The worst that a document has room for, and a count of the rest. */
export function keepWorst(problems: readonly Problem[]): ProblemList {
  const sorted = worstFirst(problems);
  const encoder = new TextEncoder();
  const items: Problem[] = [];
  let bytes = 0;
  for (const problem of sorted.slice(0, MAX_PROBLEMS)) {
    bytes += encoder.encode(problemKey(problem) + JSON.stringify(problem)).length;
    if (bytes > MAX_PROBLEM_BYTES) break;
    items.push(problem);
  }
  return items.length < sorted.length
    ? { items, omitted: countProblems({ items: sorted.slice(items.length) }) }
    : { items };
}

/** Whether a list of clusters with problems should have this one. A Notice is by default no reason. */
export function hasProblems(
  { health, problemSummary }: { health: Health; problemSummary?: ProblemCounts },
  least: Severity = "Warning",
): boolean {
  return countAtLeast(problemSummary, least) > 0 || (health !== "Healthy" && least !== "Critical");
}

export function listedProblems(status: {
  problems?: Record<string, Problem>;
  omitted?: { problems?: ProblemCounts };
}): ProblemList {
  return { items: worstFirst(Object.values(status.problems ?? {})), omitted: status.omitted?.problems };
}

/** Absent for a subject that is in none, such as `node/NAME`, or a pool whose name has slashes. */
export function namespaceOf({ subject }: Pick<Problem, "subject">): string | undefined {
  const [kind, namespace, name] = subject.split("/");
  return kind === "namespace" || (name !== undefined && kind !== "pool") ? namespace : undefined;
}
