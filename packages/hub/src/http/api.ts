import { Readable } from "node:stream";
import swagger from "@fastify/swagger";
import { Refusal } from "@fleetstat/core/protocol";
import { EXPOSITION_TYPE } from "@fleetstat/runtime";
import type { FastifyRequest } from "fastify";
import { jsonSchemaTransform } from "fastify-type-provider-zod";
import { fleetMetrics } from "../metrics/fleet.ts";
import { authorize } from "./access.ts";
import { backupRoute } from "./backup-route.ts";
import { clusterRoutes } from "./cluster-routes.ts";
import type { ApiContext } from "./context.ts";
import { serveDashboard } from "./dashboard.ts";
import { fleetRoutes } from "./fleet-routes.ts";
import { listRoutes } from "./list-routes.ts";
import { planningRoutes } from "./planning-routes.ts";
import { receiverRoutes } from "./receiver-routes.ts";
import type { Server } from "./server.ts";
import { sessionRoutes } from "./session-routes.ts";
import { signInRoutes } from "./sign-in-routes.ts";
import { silenceRoutes } from "./silence-routes.ts";
import { tokenRoutes } from "./token-routes.ts";
import { watchRoute } from "./watch-route.ts";

const HIDDEN = { schema: { hide: true } };

/** The routes for operators and probes. */
export async function serveApi(server: Server, context: ApiContext): Promise<void> {
  const { guard, metrics, version } = context;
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
  await serveDashboard(server, context.dashboardDir);
  sessionRoutes(server, context);
  signInRoutes(server, context);
  server.get("/api/openapi.json", HIDDEN, () => server.swagger());
  server.get("/healthz", HIDDEN, () => "ok\n");
  server.get("/readyz", HIDDEN, () => {
    if (!context.isReady()) throw new Refusal("Unavailable", "the hub is stopping, or cannot use its database");
    return "ok\n";
  });

  server.decorateRequest("caller").decorateRequest("fleet");
  const onRequest = async (request: FastifyRequest): Promise<void> => {
    await guard.login(request.socket, () => authorize(request, context));
    guard.checkBacklog(request.caller.token.id, request.socket);
  };
  async function* exposition({ caller, fleet }: FastifyRequest): AsyncGenerator<string> {
    // The hub's own work is for the whole fleet.
    if (!caller.scopes) yield await metrics.registry.metrics();
    yield* fleetMetrics(fleet, Date.now());
  }
  server.get("/metrics", { ...HIDDEN, onRequest }, (request, reply) =>
    reply.type(EXPOSITION_TYPE).send(Readable.from(exposition(request), { objectMode: false })),
  );
  await server.register(
    async (api: Server) => {
      api.addHook("onRequest", onRequest);
      for (const routes of [
        fleetRoutes,
        clusterRoutes,
        listRoutes,
        planningRoutes,
        receiverRoutes,
        silenceRoutes,
        tokenRoutes,
        watchRoute,
        backupRoute,
      ])
        routes(api, context);
    },
    { prefix: "/api/v1" },
  );
}
