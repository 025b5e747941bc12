import { randomUUID } from "node:crypto";
import { UPGRADES } from "@fleetstat/core/lists";
import { getOrCreate } from "@fleetstat/core/model";
import {
  type Application,
  ApplicationSchema,
  applicationOf,
  ClusterLossAnswerSchema,
  ClusterLossSchema,
  type Fit,
  FitSchema,
  followSizes,
  GivenSchema,
  MAX_APPLICATION_BYTES,
  PeakAnswerSchema,
  PeakSchema,
  Refusal,
  type Remedy,
  rankPeaks,
  type Scope,
  ScopeSchema,
  SizeAnswerSchema,
  type SizeQuestion,
  SizeRequestSchema,
  WhatIfAnswerSchema,
  WhatIfSchema,
  WorkloadSchema,
} from "@fleetstat/core/protocol";
import { fullBucket, type TokenBucket } from "@fleetstat/runtime";
import type { FastifyRequest } from "fastify";
import { planClusterLoss } from "../agents/cluster-loss.ts";
import { clustersToAsk, withoutOtherTeams } from "../agents/team-fit.ts";
import { planUpgrades } from "../agents/upgrades.ts";
import type { FleetView } from "../fleet/view.ts";
import { OPEN_TO_TEAMS } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { type Server, untilClosed } from "./server.ts";

const MAX_WORKLOAD_BYTES = 128 * 1024;
const PLANS_PER_SECOND = 5;
const PLANS_AT_ONCE = 50;

export function planningRoutes(api: Server, { agents, config }: ApiContext): void {
  const rates = new Map<string, TokenBucket>();
  /** Before the body is read, since every agent works for each of these requests. */
  const preParsing = async ({ caller }: FastifyRequest): Promise<void> => {
    if (!getOrCreate(rates, caller.token.id, () => fullBucket(PLANS_PER_SECOND, PLANS_AT_ONCE)).tryRemoveTokens(1))
      throw new Refusal("RateLimited", `a token may ask for ${PLANS_PER_SECOND} plans a second; wait a moment`);
  };

  async function askFit(fleet: FleetView, scope: Scope, application: Application, signal: AbortSignal): Promise<Fit> {
    const asked = clustersToAsk(fleet.members(scope), application);
    const names = asked.members.map(({ name }) => name);
    return withoutOtherTeams(await priced(fleet, agents.fit(names, application, signal)), asked);
  }

  api.post(
    "/fit",
    {
      config: OPEN_TO_TEAMS,
      bodyLimit: MAX_WORKLOAD_BYTES,
      preParsing,
      schema: {
        summary: "Ask each cluster how many more of a pod it takes",
        querystring: ScopeSchema,
        body: WorkloadSchema.extend(GivenSchema.shape),
        response: { 200: FitSchema },
      },
    },
    ({ fleet, query, body }, reply) => {
      const application = applicationOf(WorkloadSchema.parse(body), 1, GivenSchema.parse(body));
      return askFit(fleet, query, application, untilClosed(reply));
    },
  );

  api.post(
    "/fit/application",
    {
      config: OPEN_TO_TEAMS,
      bodyLimit: MAX_APPLICATION_BYTES,
      preParsing,
      schema: {
        summary: "Ask each cluster whether several workloads fit together",
        querystring: ScopeSchema,
        body: ApplicationSchema,
        response: { 200: FitSchema },
      },
    },
    ({ fleet, query, body }, reply) => askFit(fleet, query, body, untilClosed(reply)),
  );

  api.post(
    "/whatif",
    {
      bodyLimit: MAX_APPLICATION_BYTES,
      preParsing,
      schema: {
        summary: "Ask each cluster what would become of its pods if nodes were lost or drained",
        querystring: ScopeSchema,
        body: WhatIfSchema,
        response: { 200: WhatIfAnswerSchema },
      },
    },
    ({ fleet, query, body }, reply) => priced(fleet, agents.whatIf(fleet.names(query), body, untilClosed(reply))),
  );

  api.post(
    "/whatif/peak",
    {
      bodyLimit: MAX_APPLICATION_BYTES,
      preParsing,
      schema: {
        summary:
          "Ask each cluster whether it would hold with its HPAs at their maximum, or at some times today's replicas",
        querystring: ScopeSchema,
        body: PeakSchema,
        response: { 200: PeakAnswerSchema },
      },
    },
    ({ fleet, query, body }, reply) =>
      priced(fleet, agents.peak(fleet.names(query), { ...body, peak: true }, untilClosed(reply)).then(rankPeaks)),
  );

  api.post(
    "/whatif/cluster",
    {
      bodyLimit: MAX_WORKLOAD_BYTES,
      preParsing,
      schema: {
        summary: "Ask the clusters that stand in for one whether they could carry its autoscaled workloads too",
        querystring: ScopeSchema,
        body: ClusterLossSchema,
        response: { 200: ClusterLossAnswerSchema },
      },
    },
    ({ fleet, query, body }, reply) =>
      priced(fleet, planClusterLoss({ fleet, agents }, body, query, untilClosed(reply))),
  );

  api.get(
    `/${UPGRADES.path}`,
    {
      preParsing,
      schema: { summary: UPGRADES.summary, querystring: UPGRADES.query, response: { 200: UPGRADES.answer } },
    },
    ({ fleet, query }, reply) => {
      const request = { members: fleet.members(query), to: query.to, supportEnds: config.current.supportEnds };
      return planUpgrades(agents, request, untilClosed(reply));
    },
  );

  api.post(
    "/size",
    {
      bodyLimit: MAX_WORKLOAD_BYTES,
      preParsing,
      schema: {
        summary: "Ask each cluster for the least nodes with which it still survives a loss",
        querystring: ScopeSchema,
        body: SizeRequestSchema,
        response: { 200: SizeAnswerSchema },
      },
    },
    ({ fleet, query, body }, reply) => {
      const { search = randomUUID() } = body;
      const detailsFor = (name: string): SizeQuestion => {
        const member = fleet.find(name);
        return { ...body, search, prices: member && fleet.costs?.pricesFor(member) };
      };
      const ask = (names: string[], signal: AbortSignal) => agents.size(names, detailsFor, signal);
      const [names, closed] = [fleet.names(query), untilClosed(reply)];
      if (body.search) return ask(names, closed);
      // Each round gives back what it has reserved for its answers.
      return followSizes((open = names) => {
        const round = new AbortController();
        return ask(open, AbortSignal.any([closed, round.signal])).finally(() => round.abort());
      });
    },
  );
}

async function priced<Answer extends { clusters: { remedy?: Remedy }[] }>(
  { costs }: FleetView,
  asked: Promise<Answer>,
): Promise<Answer> {
  const answer = await asked;
  return costs ? { ...answer, clusters: answer.clusters.map((each) => costs.withRemedy(each)) } : answer;
}
