/** The filters that look at a node alone. The scheduler ignores conditions: an unwell node is kept free by its taints. */

import { matches, meets } from "@fleetstat/core/model";
import type { NodeTerm, Toleration } from "@fleetstat/core/protocol";
import type { NodeVerdicts } from "../model/arrival.ts";
import type { Nodes } from "../model/nodes.ts";
import type { NodeRules } from "../objects/pod-placement.ts";
import type { NodeFacts } from "../objects/records.ts";

type Taint = NodeFacts["taints"][number];

export const NOT_SELECTED = "not selected";
/** No reason is given for a node that is not there. */
export const GONE = "gone";
export const CORDON: Taint = { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" };
/** The scheduler's weights, beside 1 for free room. */
const WEIGHTS = { preferredAffinity: 2, softTaint: 3 };

const isSoft = ({ effect }: Taint): boolean => effect === "PreferNoSchedule";

export function tolerates(tolerations: readonly Toleration[], taint: Taint): boolean {
  return tolerations.some(({ key, operator, value = "", effect }) => {
    if ((effect && effect !== taint.effect) || (key && key !== taint.key)) return false;
    if (operator === "Lt" || operator === "Gt") return meets({ key: "", operator, values: [value] }, taint.value ?? "");
    return operator === "Exists" || value === (taint.value ?? "");
  });
}

export function untoleratedTaint({ tolerations }: NodeRules, { taints }: NodeFacts): Taint | undefined {
  return taints.find((taint) => !isSoft(taint) && !tolerates(tolerations, taint));
}

function meetsTerm({ matchExpressions = [], matchFields = [] }: NodeTerm, { name, labels }: NodeFacts): boolean {
  return (
    matchExpressions.length + matchFields.length > 0 &&
    matches(matchExpressions, labels) &&
    matchFields.every((field) => meets(field, name))
  );
}

export function isSelected({ selector, terms }: NodeRules, node: NodeFacts): boolean {
  return matches(selector, node.labels) && (terms?.some((term) => meetsTerm(term, node)) ?? true);
}

function objectionOf(rules: NodeRules, node: NodeFacts): string | undefined {
  if (node.isGone) return GONE;
  if (!isSelected(rules, node)) return NOT_SELECTED;
  if (node.cordoned && !tolerates(rules.tolerations, CORDON)) return "cordoned";
  const taint = untoleratedTaint(rules, node);
  return taint && `tainted ${taint.key}`;
}

function bonusOf({ preferred, tolerations }: NodeRules, node: NodeFacts): number {
  const weightOf = (terms: NodeRules["preferred"]): number => terms.reduce((sum, { weight = 0 }) => sum + weight, 0);
  const met = preferred.filter(({ preference }) => preference && meetsTerm(preference, node));
  const isShunned = node.taints.some((taint) => isSoft(taint) && !tolerates(tolerations, taint));
  return (
    (WEIGHTS.preferredAffinity * weightOf(met)) / (weightOf(preferred) || 1) - WEIGHTS.softTaint * Number(isShunned)
  );
}

export function judgeNodes(rules: NodeRules, nodes: Nodes): NodeVerdicts {
  const objections = nodes.list.map((node) => objectionOf(rules, node));
  const isAlike = rules.preferred.length === 0 && !nodes.list.some(({ taints }) => taints.some(isSoft));
  const bonus = isAlike ? undefined : Float64Array.from(nodes.list, (node) => bonusOf(rules, node));
  return {
    open: nodes.all.filter((node) => !objections[node]),
    objections,
    bonus: bonus?.some(Boolean) ? bonus : undefined,
  };
}
