import { FitSchema, ScopeSchema, WorkloadSchema } from "@fleetstat/core/protocol";
import { askForFit } from "../agents/fan-out.ts";
import type { ApiContext } from "./context.ts";
import type { Server } from "./server.ts";

const MAX_WORKLOAD_BYTES = 128 * 1024;

export function planningRoutes(api: Server, { ask }: ApiContext): void {
  api.post(
    "/fit",
    {
      bodyLimit: MAX_WORKLOAD_BYTES,
      schema: {
        summary: "Ask each cluster how many more of a pod it takes",
        querystring: ScopeSchema,
        body: WorkloadSchema,
        response: { 200: FitSchema },
      },
    },
    ({ fleet, query, body }) => askForFit(ask, fleet.names(query), body),
  );
}
