/** Gives namespaces and nodes their labels, within a budget of their own, so that labels never cost one its place. */

import { compareText, extended, type Labels, mapValues, ownLabels } from "@fleetstat/core/model";
import { type ClusterStatus, type NamespaceStatus, timeOf } from "@fleetstat/core/protocol";
import type { Records } from "../observe/resources.ts";
import { sinceText } from "./judgement.ts";

const MAX_LABELS_EACH = { namespace: 32, node: 64 };
const MAX_BYTES_EACH = 2048;
const MAX_BYTES_IN_ALL = 2 * 1024 * 1024;

/** A team's namespace is listed while it is still empty, so that the team can ask what fits there. */
export function labelledNamespaces({ namespaces }: Records): string[] {
  const labelled = [...(namespaces ?? [])].filter(
    ([, { metadata }]) => Object.keys(ownLabels(metadata.labels ?? {}))[0],
  );
  return labelled.map(([name]) => name);
}

export function withLabels(namespaces: ClusterStatus["namespaces"], records: Records): ClusterStatus["namespaces"] {
  const maxBytes = Math.min(MAX_BYTES_EACH, MAX_BYTES_IN_ALL / Object.keys(namespaces).length);
  return mapValues(namespaces, (entry, name) => {
    const record = records.namespaces?.get(name);
    if (!record) return entry;
    const { labels, creationTimestamp } = record.metadata;
    return extended(entry, {
      created: sinceText(timeOf(creationTimestamp)),
      ...capLabels(labels ?? {}, MAX_LABELS_EACH.namespace, maxBytes),
    });
  });
}

type KnownLabels = Pick<NamespaceStatus, "labels" | "omittedLabels">;

const ofNodes = new WeakMap<Labels, { maxBytes: number; capped: KnownLabels }>();

/** The budget moves only when the cluster doubles, or each new node would change every other's entry. */
export function nodeLabels(labels: Labels, nodes: number): KnownLabels {
  const maxBytes = Math.min(MAX_BYTES_EACH, MAX_BYTES_IN_ALL / 2 ** Math.ceil(Math.log2(nodes)));
  const known = ofNodes.get(labels);
  if (known?.maxBytes === maxBytes) return known.capped;
  const cut = capLabels(labels, MAX_LABELS_EACH.node, maxBytes);
  const capped = cut.omittedLabels ? cut : { labels };
  ofNodes.set(labels, { maxBytes, capped });
  return capped;
}

/** Short keys come first: people group by `team`, and tools write `argocd.argoproj.io/instance`. */
function capLabels(labels: Labels, most: number, maxBytes: number): KnownLabels {
  const all = Object.entries(labels).sort(([a], [b]) => a.length - b.length || compareText(a, b));
  const kept: [string, string][] = [];
  let bytes = 0;
  for (const label of all.slice(0, most)) {
    bytes += Buffer.byteLength(JSON.stringify(label));
    if (bytes > maxBytes) break;
    kept.push(label);
  }
  return { labels: Object.fromEntries(kept), omittedLabels: all.length - kept.length || undefined };
}
