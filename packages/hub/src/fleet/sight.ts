import { matches, namespaceOf, type Selector, selectsNamespace } from "@fleetstat/core/model";
import type { Scope } from "@fleetstat/core/protocol";
import { type AccessScope, reachIn } from "../auth/scope.ts";
import { noSuchCluster } from "../clusters/reading.ts";
import type { ClusterCache } from "./cluster-cache.ts";
import type { Member, Namespaces } from "./member.ts";
import type { NamespaceIndex } from "./namespace-index.ts";

/** Decides which clusters are there for a reader, and how much of each. */
export class Sight {
  /** Absent: the reader sees everything. */
  readonly scopes?: readonly AccessScope[];
  /** What the reader has narrowed the namespaces to. */
  readonly namespaceSelector?: Selector;
  readonly #cache: ClusterCache;
  readonly #index: NamespaceIndex;

  constructor(
    cache: ClusterCache,
    index: NamespaceIndex,
    scopes?: readonly AccessScope[],
    namespaceSelector?: Selector,
  ) {
    this.scopes = scopes;
    this.namespaceSelector = namespaceSelector;
    this.#cache = cache;
    this.#index = index;
  }

  async within(scopes: readonly AccessScope[] | undefined, namespaceSelector?: Selector): Promise<Sight> {
    if (namespaceSelector || scopes?.some(({ namespaces }) => namespaces)) await this.#index.refresh();
    return new Sight(this.#cache, this.#index, scopes, namespaceSelector);
  }

  find(name: string): Member | undefined {
    const member = this.#cache.get(name);
    return member && this.shown(member);
  }

  require(name: string): Member {
    const member = this.find(name);
    if (!member) throw noSuchCluster(name);
    return member;
  }

  /** By name. */
  members({ labelSelector = [], cluster, clusters }: Scope = {}): Member[] {
    if (cluster === undefined && !clusters) {
      const selected = this.#cache.select(labelSelector);
      return this.scopes || this.namespaceSelector ? selected.flatMap((member) => this.shown(member) ?? []) : selected;
    }
    const named =
      cluster === undefined
        ? [...new Set(clusters)].sort().flatMap((name) => this.find(name) ?? [])
        : [this.require(cluster)].filter(() => !clusters || clusters.includes(cluster));
    return named.filter(({ labels }) => matches(labelSelector, labels));
  }

  /** As much of a cluster as the reader sees. Absent when that is none of it. */
  shown(member: Member): Member | undefined {
    const reach = reachIn(this.scopes, member.stored.labels);
    if (reach === "all" && !this.namespaceSelector) return member;
    const all = this.#index.of(member.name);
    const seen = reach === "all" ? all : matching(all, reach);
    if (reach !== "all" && seen.size === 0) return undefined;
    const narrowed = inNamespaces(member, this.namespaceSelector ? matching(seen, [this.namespaceSelector]) : seen);
    return reach === "all" ? narrowed : partial(narrowed);
  }

  /** The clusters in which the selector cannot tell of some namespace. A team is told only of its own. */
  labelsUnknownIn(scope: Scope): string[] {
    const { namespaceSelector = [] } = this;
    const isUnsure = ({ name, isPartial, stored }: Member): boolean =>
      !isPartial &&
      (Boolean(stored.summary?.omitted?.namespaces) ||
        [...this.#index.of(name)].some((each) => selectsNamespace(namespaceSelector, ...each) === undefined));
    return this.members(scope).flatMap((member) => (isUnsure(member) ? member.name : []));
  }
}

function matching(namespaces: Namespaces, selectors: readonly Selector[]): Namespaces {
  if (selectors.length === 0) return new Map();
  return new Map([...namespaces].filter((each) => selectors.some((selector) => selectsNamespace(selector, ...each))));
}

function inNamespaces(member: Member, namespaces: Namespaces): Member {
  const items = member.problems.items.filter((problem) => namespaces.has(namespaceOf(problem) ?? ""));
  const silences = Object.entries(member.namespaceSilences ?? {}).filter(([name]) => namespaces.has(name));
  const namespaceSilences = silences.length > 0 ? Object.fromEntries(silences) : undefined;
  return { ...member, namespaces, problems: { items }, namespaceSilences };
}

/** A team must know that it will not be told of new problems. Who silenced the cluster, and why, may be another team's affair. */
function partial(member: Member): Member {
  const { name, labels, version, health, stale, problems, namespaces, namespaceSilences, stored } = member;
  const silence = member.silence && { ...member.silence, by: "the cluster's operators", reason: undefined };
  const outline = { name, labels, version, health, stale, problems, namespaces, namespaceSilences, silence };
  return { ...outline, stored, summary: null, isPartial: true };
}
