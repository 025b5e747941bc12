import type {
  EphemeralVolumesQuery,
  HistorySeries,
  HistorySeriesQuery,
  LabelKeyUse,
  NamespaceGroupsPage,
  NamespaceGroupsQuery,
  NamespacesQuery,
  QuotasQuery,
  VolumesQuery,
} from "@fleetstat/core/protocol";
import {
  type Application,
  assertValid,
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
  HistorySeriesSchema,
  type HubInfo,
  HubInfoSchema,
  type IssuedToken,
  IssuedTokenSchema,
  LabelKeyUseSchema,
  listOf,
  NamespaceGroupsPageSchema,
  type NodeGroup,
  NodeGroupSchema,
  type NodeGroupsQuery,
  type NodesQuery,
  type Page,
  PLACED_SCHEMAS,
  type Placed,
  type PlacedVolume,
  type PoolsPage,
  PoolsPageSchema,
  type PoolsQuery,
  type ProblemsPage,
  ProblemsPageSchema,
  type ProblemsQuery,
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
  WHAT_IF_WITHIN_MS,
  type WhatIf,
  type WhatIfAnswer,
  WhatIfAnswerSchema,
} from "@fleetstat/core/protocol";
import { createParser } from "eventsource-parser";
import type * as z from "zod";
import type { HubRequest, HubResponse, SendToHub } from "./transport.ts";

type Value = string | number | boolean | undefined;

/** A route's query, by the names in the schema that the hub validates it with. */
export type Params<Query> = { [Name in Exclude<keyof Query, "continue">]?: Value };

type Pages<Item> = AsyncGenerator<Page<Item>>;
type Call = Omit<HubRequest, "query"> & { query?: Record<string, Value> };
type Limits = Pick<HubRequest, "timeoutMs" | "signal">;

/** The hub's HTTP API. Every answer is checked against the schema that describes it. */
export class HubClient {
  readonly #sendToHub: SendToHub;

  constructor(sendToHub: SendToHub) {
    this.#sendToHub = sendToHub;
  }

  hub(): Promise<HubInfo> {
    return this.#read(HubInfoSchema, { path: "v1/hub" });
  }

  fleet(query: Params<Scope> = {}): Promise<Fleet> {
    return this.#read(FleetSchema, { path: "v1/fleet", query });
  }

  fleetGroups(query: Params<FleetGroupsQuery>): Pages<FleetGroup> {
    return this.#pages(FleetGroupSchema, { path: "v1/fleet/groups", query });
  }

  labelKeys(query: Params<Scope>): Pages<LabelKeyUse> {
    return this.#pages(LabelKeyUseSchema, { path: "v1/fleet/labels", query });
  }

  clusters(query: Params<ClustersQuery> = {}, limits?: Limits): Pages<Cluster> {
    return this.#pages(ClusterSchema, { path: "v1/clusters", query, ...limits });
  }

  cluster(name: string): Promise<ClusterDetail> {
    return this.#read(ClusterDetailSchema, { path: clusterPath(name) });
  }

  problems(query: Params<ProblemsQuery>): AsyncGenerator<ProblemsPage> {
    return this.#pagesOf(ProblemsPageSchema, { path: "v1/problems", query });
  }

  pools(query: Params<PoolsQuery>): AsyncGenerator<PoolsPage> {
    return this.#pagesOf(PoolsPageSchema, { path: "v1/pools", query });
  }

  nodes(query: Params<NodesQuery>): Pages<Placed<"nodes">> {
    return this.#pages(PLACED_SCHEMAS.nodes, { path: "v1/nodes", query });
  }

  nodeGroups(query: Params<NodeGroupsQuery>): Pages<NodeGroup> {
    return this.#pages(NodeGroupSchema, { path: "v1/nodes/groups", query });
  }

  namespaces(query: Params<NamespacesQuery>): Pages<Placed<"namespaces">> {
    return this.#pages(PLACED_SCHEMAS.namespaces, { path: "v1/namespaces", query });
  }

  namespaceGroups(query: Params<NamespaceGroupsQuery>): AsyncGenerator<NamespaceGroupsPage> {
    return this.#pagesOf(NamespaceGroupsPageSchema, { path: "v1/namespaces/groups", query });
  }

  quotas(query: Params<QuotasQuery>): Pages<Placed<"quotas">> {
    return this.#pages(PLACED_SCHEMAS.quotas, { path: "v1/quotas", query });
  }

  volumes(query: Params<VolumesQuery>): Pages<PlacedVolume> {
    return this.#pages(PLACED_SCHEMAS.volumes, { path: "v1/volumes", query });
  }

  ephemeralVolumes(query: Params<EphemeralVolumesQuery>): Pages<Placed<"ephemeralVolumes">> {
    return this.#pages(PLACED_SCHEMAS.ephemeralVolumes, { path: "v1/ephemeral-volumes", query });
  }

  gpuTotals(query: Params<Scope>): Promise<GpuTotals> {
    return this.#read(GpuTotalsSchema, { path: "v1/fleet/gpus", query });
  }

  gpus(query: Params<Scope>): Promise<ClusterGpus> {
    return this.#read(ClusterGpusSchema, { path: "v1/gpus", query });
  }

  events(query: Params<EventsQuery>): Pages<FleetEvent> {
    return this.#pages(FleetEventSchema, { path: "v1/events", query });
  }

  history(query: Params<HistoryQuery>): Promise<History> {
    return this.#read(HistorySchema, { path: "v1/history", query });
  }

  historySeries(query: Params<HistorySeriesQuery>): Pages<HistorySeries> {
    return this.#pages(HistorySeriesSchema, { path: "v1/history/series", query });
  }

  fit(application: Application, query: Params<Scope>): Promise<Fit> {
    return this.#read(FitSchema, { method: "POST", path: "v1/fit/application", query, body: application });
  }

  whatIf(body: WhatIf, query: Params<Scope>): Promise<WhatIfAnswer> {
    const timeoutMs = WHAT_IF_WITHIN_MS + 5000;
    return this.#read(WhatIfAnswerSchema, { method: "POST", path: "v1/whatif", query, body, timeoutMs });
  }

  resilience(query: Params<ResilienceQuery>): Pages<ClusterResilience> {
    return this.#pages(ClusterResilienceSchema, { path: "v1/resilience", query });
  }

  refresh(query: Params<Scope>): Promise<Refresh> {
    return this.#read(RefreshSchema, { method: "POST", path: "v1/refresh", query });
  }

  /** Null removes a label. */
  label(name: string, changes: Record<string, string | null>): Promise<Cluster> {
    return this.#read(ClusterSchema, { method: "PATCH", path: `${clusterPath(name)}/labels`, body: changes });
  }

  silence(name: string, request: SilenceRequest): Promise<Cluster> {
    return this.#read(ClusterSchema, { method: "PUT", path: `${clusterPath(name)}/silence`, body: request });
  }

  testReceiver(name: string): Promise<void> {
    return this.#act({ method: "POST", path: `v1/receivers/${encodeURIComponent(name)}/test`, timeoutMs: 45_000 });
  }

  revoke(name: string): Promise<void> {
    return this.#act({ method: "POST", path: `${clusterPath(name)}/revoke` });
  }

  deleteCluster(name: string): Promise<void> {
    return this.#act({ method: "DELETE", path: clusterPath(name) });
  }

  tokens(): Pages<Token> {
    return this.#pages(TokenSchema, { path: "v1/tokens" });
  }

  createToken(request: TokenRequest): Promise<IssuedToken> {
    return this.#read(IssuedTokenSchema, { method: "POST", path: "v1/tokens", body: request });
  }

  deleteToken(id: string): Promise<void> {
    return this.#act({ method: "DELETE", path: `v1/tokens/${encodeURIComponent(id)}` });
  }

  async createSignInCode(): Promise<string> {
    return (await this.#read(SignInCodeSchema, { method: "POST", path: "v1/sign-in-codes" })).code;
  }

  signInMethods(): Promise<SignInMethods> {
    return this.#read(SignInMethodsSchema, { path: "sign-in" });
  }

  collectToken(body: TerminalSignIn): Promise<IssuedToken> {
    return this.#read(IssuedTokenSchema, { method: "POST", path: "sign-in/token", body });
  }

  signIn(secret: SignIn): Promise<void> {
    return this.#act({ method: "POST", path: "session", body: secret });
  }

  signOut(): Promise<void> {
    return this.#act({ method: "DELETE", path: "session" });
  }

  /** Yields the names of the clusters that have changed. An empty list comes first, and whenever all is quiet. */
  async *watch(limits: Limits): AsyncGenerator<string[]> {
    const response = await this.#send({ path: "v1/watch", ...limits });
    const events: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => events.push(data) });
    for await (const chunk of response.chunks()) {
      parser.feed(chunk);
      if (events.length === 0) continue;
      // What has piled up while the caller was busy is one change.
      yield [...new Set(events.splice(0).flatMap((data) => parseAnswer(ChangesSchema, data).clusters))];
    }
  }

  #pages<Item>(item: z.ZodType<Item>, call: Call): Pages<Item> {
    return this.#pagesOf(listOf(item), call);
  }

  async *#pagesOf<Answer extends Page<unknown>>(schema: z.ZodType<Answer>, call: Call): AsyncGenerator<Answer> {
    let next: string | undefined;
    do {
      const page: Answer = await this.#read(schema, { ...call, query: { ...call.query, continue: next } });
      yield page;
      next = page.continue;
    } while (next);
  }

  async #read<Answer>(schema: z.ZodType<Answer>, call: Call): Promise<Answer> {
    return parseAnswer(schema, await (await this.#send(call)).text());
  }

  async #act(call: Call): Promise<void> {
    const text = await (await this.#send(call)).text();
    if (text !== "") throw new Error(NOT_A_HUB);
  }

  #send({ path, query = {}, ...request }: Call): Promise<HubResponse> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
    const texts = Object.fromEntries(given.map(([name, value]) => [name, String(value)]));
    return this.#sendToHub({ ...request, path: `api/${path}`, query: texts });
  }
}

const NOT_A_HUB = "what answered is not a fleetstat hub; check its address, and any proxy in front of it";

const clusterPath = (name: string): string => `v1/clusters/${encodeURIComponent(name)}`;

function parseAnswer<Answer>(schema: z.ZodType<Answer>, text: string): Answer {
  let answer: unknown;
  try {
    answer = JSON.parse(text);
  } catch {
    throw new Error(NOT_A_HUB);
  }
  assertValid(schema, answer, "cannot read the hub's answer");
  return answer;
}
