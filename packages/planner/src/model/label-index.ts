import { getOrCreate, type Selector } from "@fleetstat/core/model";
import { labelIn, matchesPacked } from "../objects/pod-labels.ts";

export interface Labelled {
  namespace: string;
  /** From `packLabels`. */
  labels: string;
}

const EVERY_NAMESPACE = "*";
/** An index costs about as much as this many scans. */
const SCANS_BEFORE_INDEX = 6;

/** Finds the pods that a selector matches. A label is indexed once selectors have asked for it several times. */
export class LabelIndex<Item extends Labelled> {
  readonly all: Item[] = [];
  readonly #byNamespace = new Map<string, Item[]>([[EVERY_NAMESPACE, this.all]]);
  readonly #byLabel = new Map<string, Map<string | undefined, Item[]>>();
  readonly #timesAsked = new Map<string, number>();

  add(item: Item): void {
    this.all.push(item);
    getOrCreate(this.#byNamespace, item.namespace, () => []).push(item);
  }

  select(selector: Selector, namespace = EVERY_NAMESPACE): Item[] {
    const items = this.#byNamespace.get(namespace) ?? [];
    const narrowing = selector.find(({ operator }) => operator === "In");
    if (!narrowing || items.length === 0) return matching(selector, items);
    const label = `${namespace} ${narrowing.key}`;
    const asked = this.#timesAsked.get(label) ?? 0;
    this.#timesAsked.set(label, asked + 1);
    if (asked < SCANS_BEFORE_INDEX) return matching(selector, items);
    const byValue = getOrCreate(this.#byLabel, label, () => indexed(items, narrowing.key));
    return [...new Set(narrowing.values)].flatMap((value) => matching(selector, byValue.get(value) ?? []));
  }
}

/** Replicas come one after another, with the same labels, and this and `matching` read those once. */
function indexed<Item extends Labelled>(items: Item[], key: string): Map<string | undefined, Item[]> {
  const byValue = new Map<string | undefined, Item[]>();
  let last: string | undefined;
  let alike: Item[] = [];
  for (const item of items) {
    if (item.labels !== last) alike = getOrCreate(byValue, labelIn(item.labels, key), () => []);
    last = item.labels;
    alike.push(item);
  }
  return byValue;
}

function matching<Item extends Labelled>(selector: Selector, items: Item[]): Item[] {
  let last: string | undefined;
  let isMatch = false;
  return items.filter(({ labels }) => {
    if (labels !== last) isMatch = matchesPacked(selector, labels);
    last = labels;
    return isMatch;
  });
}
