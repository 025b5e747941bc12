import {
  type Application,
  ChangesSchema,
  type Cluster,
  type ClusterDetail,
  ClusterDetailSchema,
  type ClusterGpus,
  ClusterGpusSchema,
  type ClusterResilience,
  ClusterResilienceSchema,
  ClusterSchema,
  type ClustersQuery,
  type EphemeralVolumesQuery,
  type EventsQuery,
  type Fit,
  FitSchema,
  type Fleet,
  type FleetEvent,
  FleetEventSchema,
  type FleetGroup,
  FleetGroupSchema,
  type FleetGroupsQuery,
  FleetSchema,
  type GpuTotals,
  GpuTotalsSchema,
  type History,
  type HistoryQuery,
  HistorySchema,
  type HistorySeries,
  type HistorySeriesQuery,
  HistorySeriesSchema,
  type HubInfo,
  HubInfoSchema,
  type IssuedToken,
  IssuedTokenSchema,
  type LabelKeyUse,
  LabelKeyUseSchema,
  type NamespaceGroupsPage,
  NamespaceGroupsPageSchema,
  type NamespaceGroupsQuery,
  type NamespacesQuery,
  type NodeGroup,
  NodeGroupSchema,
  type NodeGroupsQuery,
  type NodesQuery,
  PLACED_SCHEMAS,
  type Placed,
  type PlacedVolume,
  type PoolsPage,
  PoolsPageSchema,
  type PoolsQuery,
  type ProblemsPage,
  ProblemsPageSchema,
  type ProblemsQuery,
  type QuotasQuery,
  type Refresh,
  RefreshSchema,
  type ResilienceQuery,
  type Scope,
  type SignIn,
  SignInCodeSchema,
  type SignInMethods,
  SignInMethodsSchema,
  type SilenceRequest,
  type TerminalSignIn,
  type Token,
  type TokenRequest,
  TokenSchema,
  type VolumesQuery,
  WHAT_IF_WITHIN_MS,
  type WhatIf,
  type WhatIfAnswer,
  WhatIfAnswerSchema,
} from "@fleetstat/core/protocol";
import { createParser } from "eventsource-parser";
import { Calls, type Pages, parseAnswer, type Value } from "./calls.ts";
import type { HubRequest, SendToHub } from "./transport.ts";

/** A route's query, by the names in the schema that the hub validates it with. */
export type Params<Query> = { [Name in Exclude<keyof Query, "continue">]?: Value };

type Limits = Pick<HubRequest, "timeoutMs" | "signal">;

/** The hub's HTTP API: a method for each route. */
export class HubClient {
  readonly #calls: Calls;

  constructor(sendToHub: SendToHub) {
    this.#calls = new Calls(sendToHub);
  }

  hub(): Promise<HubInfo> {
    return this.#calls.read(HubInfoSchema, { path: "v1/hub" });
  }

  fleet(query: Params<Scope> = {}): Promise<Fleet> {
    return this.#calls.read(FleetSchema, { path: "v1/fleet", query });
  }

  fleetGroups(query: Params<FleetGroupsQuery>): Pages<FleetGroup> {
    return this.#calls.pages(FleetGroupSchema, { path: "v1/fleet/groups", query });
  }

  labelKeys(query: Params<Scope>): Pages<LabelKeyUse> {
    return this.#calls.pages(LabelKeyUseSchema, { path: "v1/fleet/labels", query });
  }

  clusters(query: Params<ClustersQuery> = {}, limits?: Limits): Pages<Cluster> {
    return this.#calls.pages(ClusterSchema, { path: "v1/clusters", query, ...limits });
  }

  cluster(name: string): Promise<ClusterDetail> {
    return this.#calls.read(ClusterDetailSchema, { path: clusterPath(name) });
  }

  problems(query: Params<ProblemsQuery>): AsyncGenerator<ProblemsPage> {
    return this.#calls.pagesOf(ProblemsPageSchema, { path: "v1/problems", query });
  }

  pools(query: Params<PoolsQuery>): AsyncGenerator<PoolsPage> {
    return this.#calls.pagesOf(PoolsPageSchema, { path: "v1/pools", query });
  }

  nodes(query: Params<NodesQuery>): Pages<Placed<"nodes">> {
    return this.#calls.pages(PLACED_SCHEMAS.nodes, { path: "v1/nodes", query });
  }

  nodeGroups(query: Params<NodeGroupsQuery>): Pages<NodeGroup> {
    return this.#calls.pages(NodeGroupSchema, { path: "v1/nodes/groups", query });
  }

  namespaces(query: Params<NamespacesQuery>): Pages<Placed<"namespaces">> {
    return this.#calls.pages(PLACED_SCHEMAS.namespaces, { path: "v1/namespaces", query });
  }

  namespaceGroups(query: Params<NamespaceGroupsQuery>): AsyncGenerator<NamespaceGroupsPage> {
    return this.#calls.pagesOf(NamespaceGroupsPageSchema, { path: "v1/namespaces/groups", query });
  }

  quotas(query: Params<QuotasQuery>): Pages<Placed<"quotas">> {
    return this.#calls.pages(PLACED_SCHEMAS.quotas, { path: "v1/quotas", query });
  }

  volumes(query: Params<VolumesQuery>): Pages<PlacedVolume> {
    return this.#calls.pages(PLACED_SCHEMAS.volumes, { path: "v1/volumes", query });
  }

  ephemeralVolumes(query: Params<EphemeralVolumesQuery>): Pages<Placed<"ephemeralVolumes">> {
    return this.#calls.pages(PLACED_SCHEMAS.ephemeralVolumes, { path: "v1/ephemeral-volumes", query });
  }

  gpuTotals(query: Params<Scope>): Promise<GpuTotals> {
    return this.#calls.read(GpuTotalsSchema, { path: "v1/fleet/gpus", query });
  }

  gpus(query: Params<Scope>): Promise<ClusterGpus> {
    return this.#calls.read(ClusterGpusSchema, { path: "v1/gpus", query });
  }

  events(query: Params<EventsQuery>): Pages<FleetEvent> {
    return this.#calls.pages(FleetEventSchema, { path: "v1/events", query });
  }

  history(query: Params<HistoryQuery>): Promise<History> {
    return this.#calls.read(HistorySchema, { path: "v1/history", query });
  }

  historySeries(query: Params<HistorySeriesQuery>): Pages<HistorySeries> {
    return this.#calls.pages(HistorySeriesSchema, { path: "v1/history/series", query });
  }

  fit(application: Application, query: Params<Scope>): Promise<Fit> {
    return this.#calls.read(FitSchema, { method: "POST", path: "v1/fit/application", query, body: application });
  }

  whatIf(body: WhatIf, query: Params<Scope>): Promise<WhatIfAnswer> {
    const timeoutMs = WHAT_IF_WITHIN_MS + 5000;
    return this.#calls.read(WhatIfAnswerSchema, { method: "POST", path: "v1/whatif", query, body, timeoutMs });
  }

  resilience(query: Params<ResilienceQuery>): Pages<ClusterResilience> {
    return this.#calls.pages(ClusterResilienceSchema, { path: "v1/resilience", query });
  }

  refresh(query: Params<Scope>): Promise<Refresh> {
    return this.#calls.read(RefreshSchema, { method: "POST", path: "v1/refresh", query });
  }

  /** Null removes a label. */
  label(name: string, changes: Record<string, string | null>): Promise<Cluster> {
    return this.#calls.read(ClusterSchema, { method: "PATCH", path: `${clusterPath(name)}/labels`, body: changes });
  }

  silence(name: string, request: SilenceRequest): Promise<Cluster> {
    return this.#calls.read(ClusterSchema, { method: "PUT", path: `${clusterPath(name)}/silence`, body: request });
  }

  testReceiver(name: string): Promise<void> {
    return this.#calls.act({
      method: "POST",
      path: `v1/receivers/${encodeURIComponent(name)}/test`,
      timeoutMs: 45_000,
    });
  }

  revoke(name: string): Promise<void> {
    return this.#calls.act({ method: "POST", path: `${clusterPath(name)}/revoke` });
  }

  deleteCluster(name: string): Promise<void> {
    return this.#calls.act({ method: "DELETE", path: clusterPath(name) });
  }

  tokens(): Pages<Token> {
    return this.#calls.pages(TokenSchema, { path: "v1/tokens" });
  }

  createToken(request: TokenRequest): Promise<IssuedToken> {
    return this.#calls.read(IssuedTokenSchema, { method: "POST", path: "v1/tokens", body: request });
  }

  deleteToken(id: string): Promise<void> {
    return this.#calls.act({ method: "DELETE", path: `v1/tokens/${encodeURIComponent(id)}` });
  }

  async createSignInCode(): Promise<string> {
    return (await this.#calls.read(SignInCodeSchema, { method: "POST", path: "v1/sign-in-codes" })).code;
  }

  signInMethods(): Promise<SignInMethods> {
    return this.#calls.read(SignInMethodsSchema, { path: "sign-in" });
  }

  collectToken(body: TerminalSignIn): Promise<IssuedToken> {
    return this.#calls.read(IssuedTokenSchema, { method: "POST", path: "sign-in/token", body });
  }

  signIn(secret: SignIn): Promise<void> {
    return this.#calls.act({ method: "POST", path: "session", body: secret });
  }

  signOut(): Promise<void> {
    return this.#calls.act({ method: "DELETE", path: "session" });
  }

  /** Yields the names of the clusters that have changed. An empty list comes first, and whenever all is quiet. */
  async *watch(limits: Limits): AsyncGenerator<string[]> {
    const response = await this.#calls.send({ path: "v1/watch", ...limits });
    const events: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => events.push(data) });
    for await (const chunk of response.chunks()) {
      parser.feed(chunk);
      if (events.length === 0) continue;
      // What has piled up while the caller was busy is one change.
      yield [...new Set(events.splice(0).flatMap((data) => parseAnswer(ChangesSchema, data).clusters))];
    }
  }
}

const clusterPath = (name: string): string => `v1/clusters/${encodeURIComponent(name)}`;
