/** Which clusters, and which of their namespaces, a caller's grants reach. Pure. */

import { matches, parseSelector, type Selector } from "@fleetstat/core/model";
import type { Grant } from "@fleetstat/core/protocol";
import { type StoredCluster, trustedLabels } from "../db/tables.ts";

export interface AccessScope {
  clusters: Selector;
  /** Absent for the whole of each cluster. */
  namespaces?: Selector;
}

/** Absent when one of the grants reaches everything. */
export function scopesOf(grants: readonly Omit<Grant, "role">[]): AccessScope[] | undefined {
  if (grants.some(({ selector, namespaceSelector }) => !selector && !namespaceSelector)) return undefined;
  return grants.map(({ selector = "", namespaceSelector }) => ({
    clusters: parseSelector(selector),
    namespaces: namespaceSelector === undefined ? undefined : parseSelector(namespaceSelector),
  }));
}

/**
 * All of a cluster, or its namespaces that match any of these selectors, of which there may be none.
 *
 * A requirement of clusters is met only if an admin has set its key. Otherwise `env!=prod` would match a new cluster, or
 * one that only its own agent calls prod.
 */
export function reachIn(
  scopes: readonly AccessScope[] | undefined,
  labels: StoredCluster["labels"],
): "all" | Selector[] {
  if (!scopes) return "all";
  const trusted = trustedLabels(labels);
  const covering = scopes.filter(
    ({ clusters }) => clusters.every(({ key }) => Object.hasOwn(trusted, key)) && matches(clusters, trusted),
  );
  const selectors = covering.flatMap(({ namespaces }) => (namespaces ? [namespaces] : []));
  return selectors.length < covering.length ? "all" : selectors;
}

/** Why a selector can match no cluster as a scope. Absent when it can match one. */
export function whyNeverInScope(selector: string): string | undefined {
  const key = parseSelector(selector).find(({ operator }) => operator === "DoesNotExist")?.key;
  return (
    key &&
    `!${key} can match no cluster, because a viewer sees a cluster only if an admin has set each key of the selector on it; label the clusters and select by value, as in ${key}=false`
  );
}
