/** Totals namespaces by the value of one of their labels. */

import { showGroupName } from "@fleetstat/core/format";
import { NAMESPACE_GROUPS, NAMESPACES, type QueryOf } from "@fleetstat/core/lists";
import { addAmounts, getOrCreate, hasAllLabels, own, readAmounts, writeAmounts } from "@fleetstat/core/model";
import {
  type NamespaceFigures,
  NamespaceFiguresSchema,
  type NamespaceGroup,
  type NamespaceTotals,
  type Page,
  type Placed,
} from "@fleetstat/core/protocol";
import type { Database } from "../db/tables.ts";
import { everyEntry, type Places } from "./listing.ts";
import { hasWords, ordersOf, Window } from "./window.ts";

const FIGURES = NamespaceFiguresSchema.keyof().options;

/** An exact sum. A figure that no namespace has stays absent. */
class NamespaceTally {
  #namespaces = 0;
  readonly #clusters = new Set<string>();
  readonly #sums = new Map<keyof NamespaceFigures, Map<string, bigint>>();

  add(namespace: Placed<"namespaces">): void {
    this.#namespaces++;
    this.#clusters.add(namespace.cluster);
    for (const figure of FIGURES) {
      if (!namespace[figure]) continue;
      const sum = getOrCreate(this.#sums, figure, () => new Map<string, bigint>());
      addAmounts(sum, readAmounts(namespace[figure]));
    }
  }

  read(): NamespaceTotals {
    const figures = Object.fromEntries([...this.#sums].map(([figure, sum]) => [figure, writeAmounts(sum)]));
    return { namespaces: this.#namespaces, clusters: this.#clusters.size, requested: {}, limits: {}, ...figures };
  }
}

interface Group extends Pick<NamespaceGroup, "group" | "labelUnknown"> {
  live: NamespaceTally;
  stale: NamespaceTally;
}

export async function pageOfNamespaceGroups(
  db: Database,
  places: Places,
  query: QueryOf<typeof NAMESPACE_GROUPS>,
  signal: AbortSignal,
): Promise<Page<NamespaceGroup>> {
  const orders = [
    ...ordersOf(NAMESPACE_GROUPS, query.sortBy),
    { read: ({ group }: NamespaceGroup) => group },
    { read: showGroupName },
  ];
  const window = new Window(query, orders);
  const groups = new Map<string, Group>();
  for await (const entries of everyEntry(db, { list: NAMESPACES, filters: {}, places })) {
    if (signal.aborted) return window.read(true);
    for (const namespace of entries.filter(({ name }) => (query.name ?? name) === name)) {
      const group = own(namespace.labels, query.by);
      const labelUnknown = (group === undefined && !hasAllLabels(namespace)) || undefined;
      const create = (): Group => ({ group, labelUnknown, live: new NamespaceTally(), stale: new NamespaceTally() });
      const { live, stale } = getOrCreate(groups, showGroupName({ group, labelUnknown }), create);
      (namespace.stale ? stale : live).add(namespace);
    }
  }
  for (const { live, stale, ...name } of groups.values()) {
    const row = { ...name, ...live.read(), stale: stale.read() };
    if (hasWords(NAMESPACE_GROUPS, row, query.search)) window.add(row);
  }
  return window.read();
}
