import { getOrCreate, type Selector } from "@fleetstat/core/model";
import { labelIn, matchesPacked } from "../objects/pod-labels.ts";

export interface Labelled {
  namespace: string;
  /** From `packLabels`. */
  labels: string;
}

/** An index costs about as much as this many scans. */
const SCANS_BEFORE_INDEX = 6;

/** Finds the pods that a selector matches. A label is indexed once selectors have asked for it several times. */
export class LabelIndex<Item> {
  readonly #labelsOf: (item: Item) => string;
  readonly #byNamespace = new Map<string, Item[]>();
  readonly #byLabel = new Map<string, Map<string | undefined, Item[]>>();
  readonly #timesAsked = new Map<string, number>();

  constructor(labelsOf: (item: Item) => string) {
    this.#labelsOf = labelsOf;
  }

  add(item: Item, namespace: string): void {
    const items = this.#byNamespace.get(namespace);
    if (items) items.push(item);
    else this.#byNamespace.set(namespace, [item]);
  }

  /** Without a namespace, in all of them. */
  select(selector: Selector, namespace?: string): Item[] {
    if (namespace !== undefined && !this.#byNamespace.has(namespace)) return [];
    const lists = namespace === undefined ? this.#byNamespace.values() : [this.#byNamespace.get(namespace) ?? []];
    const narrowing = selector.find(({ operator }) => operator === "In");
    if (!narrowing) return this.#matching(selector, lists);
    const label = `${namespace ?? "*"} ${narrowing.key}`;
    const asked = this.#timesAsked.get(label) ?? 0;
    this.#timesAsked.set(label, asked + 1);
    if (asked < SCANS_BEFORE_INDEX) return this.#matching(selector, lists);
    const byValue = getOrCreate(this.#byLabel, label, () => this.#indexed(lists, narrowing.key));
    const narrowed = [...new Set(narrowing.values)].map((value) => byValue.get(value) ?? []);
    return this.#matching(selector, narrowed);
  }

  /** Replicas come one after another, with the same labels, and this and `#matching` read those once. */
  #indexed(lists: Iterable<Item[]>, key: string): Map<string | undefined, Item[]> {
    const byValue = new Map<string | undefined, Item[]>();
    let last: string | undefined;
    let alike: Item[] = [];
    for (const items of lists) {
      for (const item of items) {
        const labels = this.#labelsOf(item);
        if (labels !== last) alike = getOrCreate(byValue, labelIn(labels, key), () => []);
        last = labels;
        alike.push(item);
      }
    }
    return byValue;
  }

  #matching(selector: Selector, lists: Iterable<Item[]>): Item[] {
    const found: Item[] = [];
    let last: string | undefined;
    let isMatch = false;
    for (const items of lists) {
      for (const item of items) {
        const labels = this.#labelsOf(item);
        if (labels !== last) isMatch = matchesPacked(selector, labels);
        last = labels;
        if (isMatch) found.push(item);
      }
    }
    return found;
  }
}
