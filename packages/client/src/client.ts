import { type List, type QueryOf, UPGRADES, USAGE } from "@fleetstat/core/lists";
import {
  type Application,
  ChangesSchema,
  type Cluster,
  type ClusterDetail,
  ClusterDetailSchema,
  type ClusterLoss,
  type ClusterLossAnswer,
  ClusterLossAnswerSchema,
  ClusterSchema,
  type Fit,
  FitSchema,
  type Fleet,
  FleetSchema,
  followSizes,
  type History,
  type HistoryQuery,
  HistorySchema,
  type HubInfo,
  HubInfoSchema,
  type IssuedToken,
  IssuedTokenSchema,
  listOf,
  type Page,
  type Peak,
  type PeakAnswer,
  PeakAnswerSchema,
  type Refresh,
  RefreshSchema,
  type Scope,
  type SignIn,
  SignInCodeSchema,
  type SignInMethods,
  SignInMethodsSchema,
  type SilenceRequest,
  type Size,
  type SizeAnswer,
  SizeAnswerSchema,
  type TerminalSignIn,
  type TokenRequest,
  type Upgrades,
  type Usage,
  WHAT_IF_WITHIN_MS,
  type WhatIf,
  type WhatIfAnswer,
  WhatIfAnswerSchema,
} from "@fleetstat/core/protocol";
import { createParser } from "eventsource-parser";
import { Calls, parseAnswer, type Value } from "./calls.ts";
import type { HubRequest, SendToHub } from "./transport.ts";

/** A route's query, by the names in the schema that the hub validates it with. */
export type Params<Query> = { [Name in Exclude<keyof Query, "continue">]?: Value };

type Limits = Pick<HubRequest, "timeoutMs" | "signal">;

/** The hub's HTTP API: one method for all of its lists, and one for each other route. */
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

  /** A list's pages, each asked for when the one before has been taken. */
  async *list<Query, Answer extends Page<unknown>>(
    { path, answer }: List<Query, Answer>,
    query: Params<NoInfer<Query>> = {},
    limits?: Limits,
  ): AsyncGenerator<Answer> {
    let next: string | undefined;
    do {
      const call = { path: `v1/${path}`, query: { ...query, continue: next }, ...limits };
      const page: Answer = await this.#calls.read(answer, call);
      yield page;
      next = page.continue;
    } while (next);
  }

  cluster(name: string): Promise<ClusterDetail> {
    return this.#calls.read(ClusterDetailSchema, { path: clusterPath(name) });
  }

  history(query: Params<HistoryQuery>): Promise<History> {
    return this.#calls.read(HistorySchema, { path: "v1/history", query });
  }

  /** A year of a large fleet takes a while to add up. */
  usage(query: Params<QueryOf<typeof USAGE>>): Promise<Usage> {
    return this.#calls.read(USAGE.answer, { path: `v1/${USAGE.path}`, query, timeoutMs: 80_000 });
  }

  fit(application: Application, query: Params<Scope>): Promise<Fit> {
    return this.#calls.read(FitSchema, { method: "POST", path: "v1/fit/application", query, body: application });
  }

  upgrades(query: Params<QueryOf<typeof UPGRADES>>): Promise<Upgrades> {
    return this.#calls.read(UPGRADES.answer, { path: `v1/${UPGRADES.path}`, query, timeoutMs: PLANNING.timeoutMs });
  }

  whatIf(body: WhatIf, query: Params<Scope>): Promise<WhatIfAnswer> {
    return this.#calls.read(WhatIfAnswerSchema, { ...PLANNING, path: "v1/whatif", query, body });
  }

  peak(body: Peak, query: Params<Scope>): Promise<PeakAnswer> {
    return this.#calls.read(PeakAnswerSchema, { ...PLANNING, path: "v1/whatif/peak", query, body });
  }

  loseCluster(body: ClusterLoss, query: Params<Scope>): Promise<ClusterLossAnswer> {
    return this.#calls.read(ClusterLossAnswerSchema, { ...PLANNING, path: "v1/whatif/cluster", query, body });
  }

  /** Resolves once every cluster's search has ended. One that is no longer asked about ends soon after. */
  size(
    size: Size,
    scope: Params<Scope>,
    onProgress?: (soFar: SizeAnswer) => void,
    signal?: AbortSignal,
  ): Promise<SizeAnswer> {
    const search = Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("-");
    const ask = (clusters?: string[]): Promise<SizeAnswer> => {
      const query = { ...scope, clusters: clusters?.join() };
      return this.#calls.read(SizeAnswerSchema, {
        ...PLANNING,
        path: "v1/size",
        query,
        body: { ...size, search },
        signal,
      });
    };
    return followSizes(ask, onProgress);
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

  /** With a namespace, in those of the clusters that have it. */
  async silenceAll(query: Params<Scope>, body: SilenceRequest): Promise<Cluster[]> {
    return (await this.#calls.read(listOf(ClusterSchema), { method: "PUT", path: "v1/silences", query, body })).items;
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

const PLANNING = { method: "POST", timeoutMs: WHAT_IF_WITHIN_MS + 5000 } as const;

const clusterPath = (name: string): string => `v1/clusters/${encodeURIComponent(name)}`;
