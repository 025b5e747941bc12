import {
  FleetGroupSchema,
  FleetSchema,
  HubInfoSchema,
  labelKeyProblem,
  listOf,
  RefreshSchema,
  rule,
  SECOND,
} from "@fleetstat/core";
import * as z from "zod";
import { groupClusters } from "../fleet/listing.ts";
import { totalOf } from "../fleet/tally.ts";
import type { ApiContext } from "./context.ts";
import { membersIn, ScopeSchema } from "./queries.ts";
import type { Server } from "./server.ts";

const REFRESH_WITHIN_MS = 10 * SECOND;

export function fleetRoutes(api: Server, { roster, ask, version, problems }: ApiContext): void {
  api.get(
    "/hub",
    { schema: { summary: "The hub itself, and the caller's token", response: { 200: HubInfoSchema } } },
    async ({ caller }) => ({ version, problems: await problems(), token: caller }),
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
    ({ query }) => (query.cluster ? totalOf(membersIn(roster, query)) : roster.total(query.labelSelector)),
  );

  api.get(
    "/fleet/groups",
    {
      schema: {
        summary: "The same totals for each value of a cluster label",
        querystring: ScopeSchema.extend({ by: z.string().check(rule(labelKeyProblem)).describe("The label's key.") }),
        response: { 200: listOf(FleetGroupSchema) },
      },
    },
    ({ query }) => ({ items: groupClusters(membersIn(roster, query), query.by) }),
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
    async ({ query }) => {
      const names = membersIn(roster, query).map(({ name }) => name);
      const answers = await Promise.all(names.map((name) => ask(name, { question: "checkIn" }, REFRESH_WITHIN_MS)));
      return { unanswered: names.filter((_, index) => answers[index]?.kind !== "answered") };
    },
  );
}
