/** The labels of the namespaces that problems are in, by which receivers select them. */

import { type NamespaceLabels, namespaceOf, ownLabels, type Problem } from "@fleetstat/core/model";
import type { NamespaceStatus } from "@fleetstat/core/protocol";
import { entriesNamed, entryId } from "../db/entries.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import { reportedProblems } from "../liveness/problems.ts";

export type LabelsOfNamespace = (cluster: string, namespace: string) => NamespaceLabels;

export function namespacesOf(problems: readonly Pick<Problem, "subject">[]): string[] {
  return [...new Set(problems.flatMap((problem) => namespaceOf(problem) ?? []))].sort();
}

/** Reads nothing for clusters that have no such problem. */
export async function readNamespaceLabels(
  db: Database,
  clusters: readonly StoredCluster[],
): Promise<LabelsOfNamespace> {
  const ids = clusters.flatMap((cluster) =>
    namespacesOf(reportedProblems(cluster).items).map((namespace) => entryId(cluster.name, "namespaces", namespace)),
  );
  const found = new Map<string, NamespaceLabels>();
  for await (const rows of entriesNamed(db, ids)) {
    for (const { id, body } of rows) {
      const { labels, omittedLabels }: NamespaceStatus = JSON.parse(body);
      found.set(id, { labels: labels && ownLabels(labels), omittedLabels });
    }
  }
  return (cluster, namespace) => found.get(entryId(cluster, "namespaces", namespace)) ?? {};
}
