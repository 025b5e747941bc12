import {
  FleetSchema,
  HistoryQuerySchema,
  HistorySchema,
  HubInfoSchema,
  RefreshSchema,
  ScopeSchema,
} from "@fleetstat/core/protocol";
import { OPEN_TO_TEAMS } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { type Server, untilClosed } from "./server.ts";

export function fleetRoutes(api: Server, { agents, version, problems }: ApiContext): void {
  api.get(
    "/hub",
    {
      config: OPEN_TO_TEAMS,
      schema: { summary: "The hub itself, and the caller's token", response: { 200: HubInfoSchema } },
    },
    // The hub's own problems can name any cluster.
    async ({ caller: { scopes, token, grants } }) => ({
      version,
      problems: scopes ? [] : await problems(),
      token,
      grants,
    }),
  );

  api.get(
    "/fleet",
    {
      schema: {
        summary: "Health and capacity, totalled over the fleet",
        querystring: ScopeSchema,
        response: { 200: FleetSchema },
      },
    },
    ({ fleet, query }) => fleet.total(query),
  );

  api.get(
    "/history",
    {
      schema: {
        summary: "Capacity, requests and use over time, summed over the clusters",
        querystring: HistoryQuerySchema,
        response: { 200: HistorySchema },
      },
    },
    ({ fleet, query }) => fleet.history(query),
  );

  api.post(
    "/refresh",
    {
      schema: {
        summary: "Have agents check in now, and wait for them",
        querystring: ScopeSchema,
        response: { 200: RefreshSchema },
      },
    },
    ({ fleet, query }, reply) => agents.checkIn(fleet.names(query), untilClosed(reply)),
  );
}
