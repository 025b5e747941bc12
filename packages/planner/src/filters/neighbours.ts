/** Finds the pods that a term of affinity or a spread constraint names, among those that are there and those to come. */

import { addTo, getOrCreate, matches, type Requirement, type Selector, type Work } from "@fleetstat/core/model";
import { type PodTerm, toSelector } from "@fleetstat/core/protocol";
import type { Kin } from "../model/arrival.ts";
import type { Findings } from "../model/findings.ts";
import { LabelIndex, type Labelled } from "../model/label-index.ts";
import type { Layout } from "../model/layout.ts";
import type { Resident } from "../model/residents.ts";
import { Tally } from "../model/tally.ts";
import { labelIn, matchesPacked, PER_POD_LABELS } from "../objects/pod-labels.ts";

const NAME_LABEL = "kubernetes.io/metadata.name";
const NOTHING: Selector = [{ key: "", operator: "In", values: [] }];

export interface PodQuery {
  selector: Selector;
  namespaces: readonly string[];
  namespaceSelector?: Selector;
}

/** `labels` are those of the pod that has the term. Without them, the term is as the API server has stored it. */
export function queryOf(term: Omit<PodTerm, "topologyKey">, home: string, labels = ""): PodQuery {
  const { labelSelector, namespaces = [], namespaceSelector, matchLabelKeys = [], mismatchLabelKeys = [] } = term;
  const comparing = (keys: string[], operator: "In" | "NotIn"): Requirement[] =>
    keys.flatMap((key) => {
      const value = labelIn(labels, key);
      return value === undefined ? [] : [{ key, operator, values: [value] }];
    });
  return {
    selector: labelSelector
      ? [...toSelector(labelSelector), ...comparing(matchLabelKeys, "In"), ...comparing(mismatchLabelKeys, "NotIn")]
      : NOTHING,
    namespaces: namespaces.length > 0 || namespaceSelector ? [...new Set(namespaces)] : [home],
    namespaceSelector: namespaceSelector && toSelector(namespaceSelector),
  };
}

export class Neighbours {
  readonly layout: Layout;
  readonly #findings: Findings;
  readonly #kins = new LabelIndex<Kin>(({ labels }) => labels);

  constructor(layout: Layout, kins: Iterable<Kin>, findings: Findings) {
    this.layout = layout;
    this.#findings = findings;
    for (const kin of kins) this.#kins.add(kin, kin.namespace);
  }

  /** Says so, if the term rests on a label that is not kept. */
  canFollow(term: Omit<PodTerm, "topologyKey">, field: string): boolean {
    const { labelSelector = {}, matchLabelKeys = [], mismatchLabelKeys = [] } = term;
    const keys = [...toSelector(labelSelector).map(({ key }) => key), ...matchLabelKeys, ...mismatchLabelKeys];
    const perPod = keys.find((key) => PER_POD_LABELS.includes(key));
    if (perPod) this.#findings.doubt("fewer", `${field} on ${perPod}`);
    return !perPod;
  }

  /** With those that the layout has removed. */
  residents(query: PodQuery): Resident[] {
    return this.#select(this.layout.cluster.residents, query);
  }

  kins(query: PodQuery): Kin[] {
    return this.#select(this.#kins, query);
  }

  includes(query: PodQuery, { namespace, labels }: Labelled): boolean {
    return matchesPacked(query.selector, labels) && this.#covers(query, namespace);
  }

  /** Has a tally count these pods now, and those of these kins as they are placed. */
  count(tally: Tally, residents: readonly Resident[], kins: readonly Kin[]): Tally {
    for (const { node } of residents) tally.add(node, 1);
    for (const kin of kins) kin.tallies.push(tally);
    return tally;
  }

  /** Visits each term of the pods that are there already, if it names any kin. `owners` counts the pods that have it. */
  *eachTermOfResidents(field: "affinity" | "antiAffinity", visit: (named: Kin[], owners: Tally) => void): Work {
    const { layout } = this;
    for (const [placement, residents] of layout.cluster.withPodTerms) {
      if (placement[field].length === 0) continue;
      const byNamespace = new Map<string, Resident[]>();
      for (const resident of residents) if (layout.has(resident)) addTo(byNamespace, resident.namespace, resident);
      for (const [namespace, owners] of byNamespace) {
        for (const term of placement[field]) {
          const named = this.kins(queryOf(term, namespace));
          if (named.length > 0)
            visit(named, this.count(new Tally(layout.nodes.topology(term.topologyKey)), owners, []));
          yield;
        }
      }
    }
  }

  #select<Item extends Labelled>(index: Pick<LabelIndex<Item>, "select">, query: PodQuery): Item[] {
    if (!query.namespaceSelector)
      return query.namespaces.flatMap((namespace) => index.select(query.selector, namespace));
    const covered = new Map<string, boolean>();
    return index
      .select(query.selector)
      .filter(({ namespace }) => getOrCreate(covered, namespace, () => this.#covers(query, namespace)));
  }

  #covers({ namespaces, namespaceSelector }: PodQuery, namespace: string): boolean {
    if (namespaces.includes(namespace)) return true;
    if (!namespaceSelector) return false;
    const known = this.layout.cluster.records.namespaces;
    if (!known && namespaceSelector.some(({ key }) => key !== NAME_LABEL))
      this.#findings.doubtUnread("either", "namespaces");
    return matches(namespaceSelector, { ...known?.get(namespace)?.metadata.labels, [NAME_LABEL]: namespace });
  }
}
