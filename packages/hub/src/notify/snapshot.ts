/** What receivers need to know of a cluster at one moment. Pure. */

import { createHash } from "node:crypto";
import { clipped } from "@fleetstat/core/format";
import { type Labels, type NamespaceLabels, own, type Problem, problemKey, traitsOf } from "@fleetstat/core/model";
import type { Silence } from "@fleetstat/core/protocol";
import { effectiveLabels, type LastEmitted, type StoredCluster } from "../db/tables.ts";
import type { Assessment } from "../liveness/assessment.ts";
import { type LabelsOfNamespace, namespacesOf } from "./namespace-labels.ts";

const MAX_TEXT_LENGTH = 1000;

export type PlainProblem = Pick<Problem, "severity" | "kind" | "subject" | "message" | "since">;

export interface SnapshotProblem extends PlainProblem {
  /** It is from an agent that is away, and may have ended meanwhile. */
  unconfirmed?: true;
  /** Its `since` is from the cluster, so any hub would read the same. Otherwise that is by this hub's clock. */
  isDated?: true;
}

/** How closely the hub had been following the cluster before a snapshot. */
export interface Continuity {
  enrolledAt: number;
  /** When another hub process, as after a restart or a restore, last took the cluster over. 0 if none has. */
  resumedAt: number;
  /** When the hub last knew the cluster's state. Absent if it has known it all along. */
  unseenSince?: number;
}

export interface AlertSnapshot {
  cluster: string;
  at: number;
  labels: Labels;
  /** 0 when it is not silenced. */
  silentUntil: number;
  /** Until when the snapshot before this one is known to have held. */
  heldUntil: number;
  /** Absent for a deleted cluster, and in what schema 6 stored. */
  continuity?: Continuity;
  problems: SnapshotProblem[];
  /** Those that the problems are in. Absent for none, and in what schema 6 stored. */
  namespaces?: Record<string, NamespaceLabels & { silentUntil: number }>;
  /** The keys of those that are not known to be there, nor to have ended: stale, flapping, or off a full list. */
  doubtful: string[];
}

const isAway = ({ holder, confirmBy }: StoredCluster): boolean => holder === null || confirmBy !== null;

const endOf = (silence: Silence | undefined): number => (silence ? Date.parse(silence.until) : 0);

/** `before` is the cluster as it was before the commit that the snapshot is of. */
export function snapshotOf(
  cluster: StoredCluster,
  assessment: Assessment,
  at: number,
  labelsOf: LabelsOfNamespace,
  before = cluster,
): AlertSnapshot {
  const { name, labels, ledger, forgetAfterMs, holder, summary, seenAt } = cluster;
  const doubtful = new Set(Object.keys(ledger?.open ?? {}));
  const problems: SnapshotProblem[] = [];
  for (const { severity, kind, subject, message, since, stale } of assessment.problems.items) {
    const key = problemKey({ kind, subject });
    const isHeldBack = own(ledger?.unsteady, key) && !doubtful.has(key);
    const isExpected = kind === "AgentOffline" && forgetAfterMs !== null;
    if (stale) doubtful.add(key);
    if (stale || isHeldBack || isExpected) continue;
    doubtful.delete(key);
    problems.push({
      severity,
      kind,
      subject,
      message: clipped(message, MAX_TEXT_LENGTH),
      since: since ?? own(ledger?.open, key)?.since,
      unconfirmed: (isAway(cluster) && !traitsOf({ kind }).ofAgent) || undefined,
      isDated: own(summary?.problems, key)?.since ? true : undefined,
    });
  }
  const namespaces = namespacesOf(problems).map((namespace) => [
    namespace,
    { ...labelsOf(name, namespace), silentUntil: endOf(own(assessment.namespaceSilences, namespace)) },
  ]);
  // A hub that was down learns only now that its agent has gone.
  const heldUntil = holder === null && assessment.health !== "Offline" ? Math.min(seenAt, at) : at;
  return {
    cluster: name,
    at,
    heldUntil,
    labels: effectiveLabels(labels),
    silentUntil: endOf(assessment.silence),
    continuity: continuityOf(before),
    problems,
    namespaces: namespaces.length > 0 ? Object.fromEntries(namespaces) : undefined,
    doubtful: [...doubtful],
  };
}

function continuityOf(cluster: StoredCluster): Continuity {
  const { enrolledAt, ledger, holder, confirmedAt, reportedAt, seenAt } = cluster;
  const knownAt = holder ? (confirmedAt ?? reportedAt ?? seenAt) : seenAt;
  return { enrolledAt, resumedAt: ledger?.watch?.since ?? 0, unseenSince: isAway(cluster) ? knownAt : undefined };
}

/** `LastEmitted.watch` after a commit. It moves when the agent first confirms its figures to another hub process. */
export function watchAfter(before: StoredCluster | undefined, after: StoredCluster, now: number): LastEmitted["watch"] {
  const watch = before?.ledger?.watch;
  if (!after.holder || isAway(after) || !after.summary || after.holder === watch?.hub) return watch;
  return { hub: after.holder, since: watch || before?.summary ? now : 0 };
}

export function snapshotOfDeleted(cluster: string, at: number): AlertSnapshot {
  return { cluster, at, heldUntil: at, labels: {}, silentUntil: 0, problems: [], doubtful: [] };
}

/** Differs when receivers may have to hear something. Absent for a cluster with no problems. */
export function digestOf(snapshot: AlertSnapshot): string | undefined {
  const { cluster, labels, silentUntil, problems, namespaces, doubtful } = snapshot;
  if (problems.length + doubtful.length === 0) return undefined;
  const news = JSON.stringify({ cluster, labels, silentUntil, problems, namespaces, doubtful });
  return createHash("sha256").update(news).digest("base64url").slice(0, 16);
}
