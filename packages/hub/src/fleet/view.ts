import {
  type AnswerOf,
  type CLUSTERS,
  type EntryList,
  type EVENTS,
  type HISTORY_SERIES,
  type NAMESPACE_GROUPS,
  type NODE_GROUPS,
  NODES,
  type PlacedQuery,
  type POOLS,
  type PROBLEMS,
  type QueryOf,
  type RESILIENCE,
  VOLUMES,
  WORKLOADS,
} from "@fleetstat/core/lists";
import { DAY, matches, type Selector } from "@fleetstat/core/model";
import type {
  Cluster,
  ClusterDetail,
  Collection,
  Fleet,
  History,
  HistoryQuery,
  HistorySeries,
  NodeGroup,
  Page,
  Placed,
  PlacedVolume,
  Prices,
  Scope,
  Survivals,
} from "@fleetstat/core/protocol";
import { type AccessScope, reachIn } from "../auth/scope.ts";
import { noSuchCluster, readDocument } from "../clusters/reading.ts";
import type { Engine } from "../db/engine.ts";
import { forecastOf, withForecasts } from "../history/forecasts.ts";
import { readHistory } from "../history/reading.ts";
import type { ClusterCache } from "./cluster-cache.ts";
import { pageOfClusters } from "./cluster-list.ts";
import { type Costs, costsBy } from "./costs.ts";
import { describeMember, timeText } from "./describe.ts";
import { pageOfEvents } from "./event-list.ts";
import { groupNodes } from "./groups.ts";
import { type Places, pageOfEntries } from "./listing.ts";
import { findByName, type Member } from "./member.ts";
import { pageOfNamespaceGroups } from "./namespace-groups.ts";
import { pageOfPools } from "./pool-list.ts";
import { pageOfProblems } from "./problems.ts";
import { pageOfResilience } from "./resilience-list.ts";
import type { Sight } from "./sight.ts";
import { totalOf } from "./tally.ts";
import { workloadGapsOf } from "./workload-gaps.ts";

/** What every view of one hub reads from. */
export interface FleetSources {
  cache: ClusterCache;
  engine: Engine;
  clock(): number;
}

/** The fleet as a reader sees it. Every read starts from its sight, which decides what that is. */
export class FleetView {
  readonly sight: Sight;
  /** Absent when the hub has no prices. */
  readonly costs?: Costs;
  readonly #sources: FleetSources;
  readonly #cache: ClusterCache;
  readonly #engine: Engine;
  readonly #clock: () => number;

  constructor(sources: FleetSources, sight: Sight, costs?: Costs) {
    this.sight = sight;
    this.costs = costs;
    this.#sources = sources;
    this.#cache = sources.cache;
    this.#engine = sources.engine;
    this.#clock = sources.clock;
  }

  /** The same fleet, for a reader who may see only some of it, at these prices. */
  async within(scopes: readonly AccessScope[] | undefined, prices?: Prices): Promise<FleetView> {
    return new FleetView(this.#sources, await this.sight.within(scopes), costsBy(prices));
  }

  /** What this reader sees in the namespaces that match. */
  async inNamespaces(selector: Selector): Promise<FleetView> {
    return new FleetView(this.#sources, await this.sight.within(this.sight.scopes, selector), this.costs);
  }

  find(name: string): Member | undefined {
    return this.sight.find(name);
  }

  require(name: string): Member {
    return this.sight.require(name);
  }

  /** By name. */
  members(scope?: Scope): Member[] {
    return this.sight.members(scope);
  }

  names(scope?: Scope): string[] {
    return this.members(scope).map(({ name }) => name);
  }

  total(scope: Scope = {}): Fleet {
    return { ...this.#totalOf(scope), cost: this.costs?.ofClusters(this.members(scope)) };
  }

  #totalOf(scope: Scope): Fleet {
    const { labelSelector = [], cluster, clusters } = scope;
    const { scopes } = this.sight;
    if (cluster !== undefined || clusters) return totalOf(this.members(scope));
    if (!scopes && labelSelector.length === 0) return this.#cache.total();
    return this.#cache.total({
      key: JSON.stringify([scopes, labelSelector]),
      includes: ({ labels, stored }) => matches(labelSelector, labels) && reachIn(scopes, stored.labels) === "all",
    });
  }

  /** Calls `listener` with the name of each cluster that changes or goes, seen or not. Returns the way to stop. */
  onChange(listener: (name: string) => void): () => void {
    return this.#cache.onChange(listener);
  }

  lastSeen(member: Member): number {
    return this.#cache.lastSeen(member);
  }

  /** How old its figures are. Absent until it has reported. */
  lastConfirmed(member: Member): number | undefined {
    return this.#cache.lastConfirmed(member);
  }

  describe(member: Member): Cluster {
    return describeMember(member, {
      lastSeen: this.lastSeen(member),
      lastConfirmed: this.lastConfirmed(member),
      now: this.#clock(),
      isScoped: this.sight.scopes !== undefined,
      cost: this.costs?.ofCluster(member),
    });
  }

  clusters(query: QueryOf<typeof CLUSTERS>): Page<Cluster> {
    const page = pageOfClusters(this.members(query), query);
    return { ...page, items: page.items.map((member) => this.describe(member)) };
  }

  /** One cluster with its whole document, as of one revision. */
  async cluster(name: string): Promise<ClusterDetail> {
    // A hidden cluster's document is not read, or the time that it takes would give the cluster away.
    const seen = this.sight.scopes && this.require(name);
    if (seen?.isPartial) return { ...this.describe(seen), status: undefined, problems: seen.problems.items };
    const assumed = this.#cache.assumed(name);
    const { cluster, status } = await this.#engine.snapshot((db) => readDocument(db, name));
    if (reachIn(this.sight.scopes, cluster.labels) !== "all") throw noSuchCluster(name);
    const now = this.#clock();
    // Or a list that is read next could be a tick behind this assessment.
    this.#cache.advance(now);
    const member = this.#cache.memberFor(cluster, assumed, now);
    const forecast =
      status && !member.stale ? await forecastOf(this.#engine.reader, name, status, [status.volumes], now) : undefined;
    const resilience = status?.resilience && this.#priced(status.resilience);
    return {
      ...this.describe(member),
      problems: member.problems.items,
      status: status && resilience ? { ...status, resilience } : status,
      forecast,
      poolCosts: this.costs?.ofPools(member.summary),
    };
  }

  problems(query: QueryOf<typeof PROBLEMS>): AnswerOf<typeof PROBLEMS> {
    return pageOfProblems(this.members(query), query);
  }

  pools(query: QueryOf<typeof POOLS>): AnswerOf<typeof POOLS> {
    const page = pageOfPools(this.members(query), this.#places(query), query);
    return { ...page, items: page.items.map((pool) => ({ ...pool, cost: this.costs?.ofPool(pool) })) };
  }

  resilience(query: QueryOf<typeof RESILIENCE>): AnswerOf<typeof RESILIENCE> {
    const page = pageOfResilience(this.members(query), this.#places(query), query);
    return { ...page, items: page.items.map((item) => this.#priced(item)) };
  }

  entries<Kind extends Collection>(
    list: EntryList<Kind>,
    query: PlacedQuery,
    signal: AbortSignal,
  ): Promise<Page<Placed<Kind>>> {
    return pageOfEntries(this.#engine.reader, { list, filters: query, places: this.#places(query) }, query, signal);
  }

  async volumes(query: QueryOf<typeof VOLUMES>, signal: AbortSignal): Promise<Page<PlacedVolume>> {
    const db = this.#engine.reader;
    const forecast = (volumes: Placed<"volumes">[]): Promise<PlacedVolume[]> =>
      withForecasts(db, volumes, this.#clock());
    // Forecasts cost a query for each slice, so only the page gets them unless they decide what is on it.
    const complete = query.problems || query.sortBy?.key === "daysUntilFull" ? forecast : undefined;
    const page = await pageOfEntries(
      db,
      { list: VOLUMES, filters: query, places: this.#places(query), complete },
      query,
      signal,
    );
    return complete ? page : { ...page, items: await forecast(page.items) };
  }

  async workloads(query: QueryOf<typeof WORKLOADS>, signal: AbortSignal): Promise<AnswerOf<typeof WORKLOADS>> {
    return { ...(await this.entries(WORKLOADS, query, signal)), gaps: workloadGapsOf(this.members(query), query) };
  }

  nodeGroups(query: QueryOf<typeof NODE_GROUPS>): Promise<NodeGroup[]> {
    return groupNodes(this.#engine.reader, { list: NODES, filters: query, places: this.#places(query) }, query.by);
  }

  async namespaceGroups(
    query: QueryOf<typeof NAMESPACE_GROUPS>,
    signal: AbortSignal,
  ): Promise<AnswerOf<typeof NAMESPACE_GROUPS>> {
    const omitted = this.members(query).reduce((sum, { summary }) => sum + (summary?.omitted?.namespaces ?? 0), 0);
    const page = await pageOfNamespaceGroups(this.#engine.reader, this.#places(query), query, signal);
    return { ...page, omitted: omitted || undefined };
  }

  events(query: QueryOf<typeof EVENTS>, signal: AbortSignal): Promise<AnswerOf<typeof EVENTS>> {
    const since = query.since === undefined ? undefined : this.#clock() - query.since;
    const source = { members: this.members(query), since, isScoped: this.sight.scopes !== undefined };
    return pageOfEvents(this.#engine.reader, source, query, signal);
  }

  history(query: HistoryQuery): Promise<History> {
    return this.#historyOf(this.names(query), query);
  }

  /** By name. A cluster with no sample is left out. */
  async historySeries(query: QueryOf<typeof HISTORY_SERIES>): Promise<Page<HistorySeries>> {
    const rest = this.names(query).filter((name) => name > query.continue);
    const items: HistorySeries[] = [];
    for (const cluster of rest.slice(0, query.limit)) {
      const history = await this.#historyOf([cluster], query);
      if (history.items.length > 0) items.push({ cluster, ...history });
    }
    return { items, continue: rest.length > query.limit ? rest[query.limit - 1] : undefined };
  }

  #priced<Item extends Survivals>(item: Item): Item {
    const { costs } = this;
    if (!costs) return item;
    return { ...item, node: item.node && costs.withRemedy(item.node), zone: item.zone && costs.withRemedy(item.zone) };
  }

  #historyOf(clusters: string[], { volume, since = DAY }: HistoryQuery): Promise<History> {
    return readHistory(this.#engine.reader, clusters, volume, since, this.#clock());
  }

  #places(scope: Scope): Places {
    const members = this.members(scope);
    const find = (name: string): Member | undefined => findByName(members, name);
    return {
      clusters: members.map(({ name }) => name),
      covers: (cluster, namespace) => {
        const member = find(cluster);
        return member !== undefined && (member.namespaces?.has(namespace ?? "") ?? true);
      },
      freshnessOf: (cluster) => {
        const member = find(cluster);
        return { stale: member?.stale ?? true, lastConfirmed: member && timeText(this.lastConfirmed(member)) };
      },
    };
  }
}
