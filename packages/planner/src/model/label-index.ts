import { getOrCreate, type Selector } from "@fleetstat/core/model";
import { labelIn, matchesPacked } from "../objects/pod-labels.ts";

export interface Labelled {
  namespace: string;
  /** From `packLabels`. */
  labels: string;
}

const EVERY_NAMESPACE = "*";

/** Finds the pods that a selector matches. A label is indexed when a selector first asks for it. */
export class LabelIndex<Item extends Labelled> {
  readonly all: Item[] = [];
  readonly #byNamespace = new Map<string, Item[]>([[EVERY_NAMESPACE, this.all]]);
  readonly #byLabel = new Map<string, Map<string | undefined, Item[]>>();

  add(item: Item): void {
    this.all.push(item);
    getOrCreate(this.#byNamespace, item.namespace, () => []).push(item);
  }

  select(selector: Selector, namespace = EVERY_NAMESPACE): Item[] {
    const items = this.#byNamespace.get(namespace) ?? [];
    const narrowing = selector.find(({ operator }) => operator === "In");
    if (!narrowing || items.length === 0) return matching(selector, items);
    const byValue = getOrCreate(this.#byLabel, `${namespace} ${narrowing.key}`, () => indexed(items, narrowing.key));
    return [...new Set(narrowing.values)].flatMap((value) => matching(selector, byValue.get(value) ?? []));
  }
}

function indexed<Item extends Labelled>(items: Item[], key: string): Map<string | undefined, Item[]> {
  const byValue = new Map<string | undefined, Item[]>();
  for (const item of items) getOrCreate(byValue, labelIn(item.labels, key), () => []).push(item);
  return byValue;
}

/** Replicas come one after another, with the same labels. */
function matching<Item extends Labelled>(selector: Selector, items: Item[]): Item[] {
  let last: string | undefined;
  let isMatch = false;
  return items.filter(({ labels }) => {
    if (labels !== last) isMatch = matchesPacked(selector, labels);
    last = labels;
    return isMatch;
  });
}
