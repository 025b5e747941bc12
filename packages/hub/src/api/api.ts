import swagger from "@fastify/swagger";
import { Refusal } from "@fleetstat/core";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { authorize } from "./access.ts";
import { backupRoute } from "./backup-route.ts";
import { clusterRoutes } from "./cluster-routes.ts";
import type { ApiContext } from "./context.ts";
import { entryRoutes } from "./entry-routes.ts";
import { fleetRoutes } from "./fleet-routes.ts";
import { planningRoutes } from "./planning-routes.ts";
import type { Server } from "./server.ts";
import { tokenRoutes } from "./token-routes.ts";
import { watchRoute } from "./watch-route.ts";

const HIDDEN = { schema: { hide: true } };

/** The routes for operators and probes. */
export async function serveApi(server: Server, context: ApiContext): Promise<void> {
  const { store, guard, version } = context;
  await server.register(swagger, {
    transform: jsonSchemaTransform,
    openapi: {
      openapi: "3.1.0",
      info: {
        title: "fleetstat",
        version,
        description: "An error is `{ reason, message }`, with a status of 400 or more.",
      },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
      security: [{ token: [] }],
    },
  });
  server.get("/api/openapi.json", HIDDEN, () => server.swagger());
  server.get("/healthz", HIDDEN, () => "ok\n");
  server.get("/readyz", HIDDEN, () => {
    if (!context.isReady()) throw new Refusal("Unavailable", "the hub is stopping, or cannot use its database");
    return "ok\n";
  });

  await server.register(
    async (api: Server) => {
      api.decorateRequest("caller");
      api.addHook("onRequest", async (request) => {
        await guard.login(request.socket, () => authorize(request, store.tokens));
        guard.checkBacklog(request.caller.id, request.socket);
      });
      for (const routes of [
        fleetRoutes,
        clusterRoutes,
        entryRoutes,
        planningRoutes,
        tokenRoutes,
        watchRoute,
        backupRoute,
      ])
        routes(api, context);
    },
    { prefix: "/api/v1" },
  );
}
