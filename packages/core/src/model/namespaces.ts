/** What can be said of a namespace by its labels, which an agent may know only in part. */

import { own } from "./json.ts";
import type { Labels } from "./names.ts";
import { meets, type Selector } from "./selector.ts";

/** The API server gives it to every namespace, with its name as the value. */
const NAME_LABEL = "kubernetes.io/metadata.name";

export interface NamespaceLabels {
  /** Absent when they are not known. */
  labels?: Labels;
  omittedLabels?: number;
}

/** Whether a label that is not among its `labels` is one that it does not have. */
export function hasAllLabels({ labels, omittedLabels }: NamespaceLabels): boolean {
  return labels !== undefined && !omittedLabels;
}

/** All but the label of its name, so that namespaces can share them. */
export function ownLabels({ [NAME_LABEL]: _name, ...labels }: Labels): Labels {
  return labels;
}

export function namespaceLabel(name: string, { labels }: NamespaceLabels, key: string): string | undefined {
  return key === NAME_LABEL && labels ? name : own(labels, key);
}

/** Absent when that depends on a label which is not known. */
export function selectsNamespace(selector: Selector, name: string, namespace: NamespaceLabels): boolean | undefined {
  let isSure = true;
  for (const requirement of selector) {
    const value = namespaceLabel(name, namespace, requirement.key);
    if (value === undefined && !hasAllLabels(namespace)) isSure = false;
    else if (!meets(requirement, value)) return false;
  }
  return isSure || undefined;
}
