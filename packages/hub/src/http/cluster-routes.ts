import { labelsError, mapValues } from "@fleetstat/core/model";
import { ClusterDetailSchema, ClusterSchema, NameSchema, rule } from "@fleetstat/core/protocol";
import * as z from "zod";
import { byWhom } from "../auth/principals.ts";
import { ADMIN_ONLY, OPEN_TO_TEAMS } from "./access.ts";
import type { ApiContext } from "./context.ts";
import type { Server } from "./server.ts";

export const NameParamsSchema = z.object({ name: NameSchema });

const LabelChangesSchema = z
  .record(z.string(), z.string().nullable())
  .check(rule((changes) => labelsError(mapValues(changes, (value) => value ?? ""))));

export function clusterRoutes(api: Server, { operatorWrites, log }: ApiContext): void {
  api.get(
    "/clusters/:name",
    {
      config: OPEN_TO_TEAMS,
      schema: {
        summary: "One cluster with its whole status",
        params: NameParamsSchema,
        response: { 200: ClusterDetailSchema },
      },
    },
    ({ fleet, params }) => fleet.cluster(params.name),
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
    async ({ params: { name }, body, caller, fleet }) => {
      await operatorWrites.label(name, body, caller.name);
      log.info({ ...byWhom(caller), cluster: name, labels: body }, "cluster labelled");
      return fleet.describe(fleet.require(name));
    },
  );

  api.post(
    "/clusters/:name/revoke",
    {
      config: ADMIN_ONLY,
      schema: { summary: "End a cluster's credential, and keep its data (admin)", params: NameParamsSchema },
    },
    async ({ params: { name }, caller }, reply) => {
      await operatorWrites.revoke(name, caller.name);
      log.info({ ...byWhom(caller), cluster: name }, "cluster revoked");
      return reply.code(204).send();
    },
  );

  api.delete(
    "/clusters/:name",
    {
      config: ADMIN_ONLY,
      schema: {
        summary: "Forget a cluster, its data and its credential (admin)",
        description:
          "An agent that still runs with a reusable join token enrols again. To keep it out, revoke the cluster.",
        params: NameParamsSchema,
      },
    },
    async ({ params: { name }, caller }, reply) => {
      await operatorWrites.delete(name);
      log.info({ ...byWhom(caller), cluster: name }, "cluster deleted");
      return reply.code(204).send();
    },
  );
}
