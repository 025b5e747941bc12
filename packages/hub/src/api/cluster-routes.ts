import { ClusterDetailSchema, ClusterSchema, labelsProblem, listOf, mapValues, rule } from "@fleetstat/core";
import * as z from "zod";
import { judge } from "../fleet/roster.ts";
import { forecastOf } from "../history/reading.ts";
import { ADMIN_ONLY } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { LimitSchema, membersIn, NameParamsSchema, ScopeSchema } from "./queries.ts";
import type { Server } from "./server.ts";

const LabelChangesSchema = z
  .record(z.string(), z.string().nullable())
  .check(rule((changes) => labelsProblem(mapValues(changes, (value) => value ?? ""))));

export function clusterRoutes(api: Server, { store, roster, log }: ApiContext): void {
  api.get(
    "/clusters",
    {
      schema: {
        summary: "Clusters by name, each with the summary of its status",
        querystring: ScopeSchema.extend({
          limit: LimitSchema,
          continue: z.string().default(""),
          names: z
            .string()
            .optional()
            .describe("Only these, with commas between them. One that does not exist is left out."),
        }),
        response: { 200: listOf(ClusterSchema) },
      },
    },
    ({ query }) => {
      const names = query.names && new Set(query.names.split(","));
      const rest = membersIn(roster, query).filter(({ name }) => name > query.continue && (!names || names.has(name)));
      const page = rest.slice(0, query.limit);
      return {
        items: page.map((member) => roster.describe(member)),
        continue: rest.length > page.length ? page.at(-1)?.name : undefined,
      };
    },
  );

  api.get(
    "/clusters/:name",
    {
      schema: {
        summary: "One cluster with its whole status",
        params: NameParamsSchema,
        response: { 200: ClusterDetailSchema },
      },
    },
    async ({ params }) => {
      const { cluster, status } = await store.clusters.read(params.name);
      const member = judge(cluster, Date.now());
      const forecast = status && !member.stale ? await forecastOf(store.engine.db, member.name, status) : undefined;
      return { ...roster.describe(member), status, forecast };
    },
  );

  api.patch(
    "/clusters/:name/labels",
    {
      config: ADMIN_ONLY,
      schema: {
        summary: "Set the operator's labels; null removes one (admin)",
        params: NameParamsSchema,
        body: LabelChangesSchema,
        response: { 200: ClusterSchema },
      },
    },
    async ({ params: { name }, body, caller }) => {
      await store.clusters.label(name, body);
      log.info({ by: caller.id, cluster: name, labels: body }, "cluster labelled");
      return roster.describe(roster.require(name));
    },
  );

  api.post(
    "/clusters/:name/revoke",
    {
      config: ADMIN_ONLY,
      schema: { summary: "End a cluster's credential, and keep its data (admin)", params: NameParamsSchema },
    },
    async ({ params: { name }, caller }, reply) => {
      await store.clusters.revoke(name);
      log.info({ by: caller.id, cluster: name }, "cluster revoked");
      return reply.code(204).send();
    },
  );

  api.delete(
    "/clusters/:name",
    {
      config: ADMIN_ONLY,
      schema: { summary: "Forget a cluster, its data and its credential (admin)", params: NameParamsSchema },
    },
    async ({ params: { name }, caller }, reply) => {
      await store.clusters.delete(name);
      log.info({ by: caller.id, cluster: name }, "cluster deleted");
      return reply.code(204).send();
    },
  );
}
