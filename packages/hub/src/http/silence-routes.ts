import { own } from "@fleetstat/core/model";
import {
  type Cluster,
  ClusterSchema,
  listOf,
  Refusal,
  type Scope,
  ScopeSchema,
  type SilenceRequest,
  SilenceRequestSchema,
} from "@fleetstat/core/protocol";
import type { FastifyRequest } from "fastify";
import { byWhom } from "../auth/principals.ts";
import { scopesOf } from "../auth/scope.ts";
import type { FleetView } from "../fleet/view.ts";
import { NameParamsSchema } from "./cluster-routes.ts";
import type { ApiContext } from "./context.ts";
import type { Server } from "./server.ts";

const config = { role: "oncall", isOpenToTeams: true } as const;

export function silenceRoutes(api: Server, { operatorWrites, viewOf, log }: ApiContext): void {
  async function silence({ caller, fleet }: FastifyRequest, scope: Scope, request: SilenceRequest): Promise<Cluster[]> {
    // A person may be on call for only a part of what they see.
    const onCall = await viewOf(scopesOf(caller.grants.filter(({ role }) => role !== "viewer")));
    const names = await clustersToSilence(fleet, onCall, scope, request);
    await Promise.all(names.map((name) => operatorWrites.silence(name, request, caller.name)));
    for (const cluster of names) log.info({ ...byWhom(caller), cluster, ...request }, "cluster's silence set");
    return fleet.members({ clusters: names }).map((member) => fleet.describe(member));
  }

  api.put(
    "/clusters/:name/silence",
    {
      config,
      schema: {
        summary: "Announce none of the new problems of a cluster, or of one namespace in it, for a while (oncall)",
        params: NameParamsSchema,
        body: SilenceRequestSchema,
        response: { 200: ClusterSchema },
      },
    },
    async (request) => (await silence(request, { cluster: request.params.name }, request.body))[0],
  );

  api.put(
    "/silences",
    {
      config,
      schema: {
        summary: "Silence the clusters that are selected, or one namespace in each that has it (oncall)",
        querystring: ScopeSchema,
        body: SilenceRequestSchema,
        response: { 200: listOf(ClusterSchema) },
      },
    },
    async (request) => {
      const { labelSelector, cluster, clusters } = request.query;
      if (!labelSelector?.length && !cluster && !clusters && !request.body.namespace)
        throw new Refusal("Invalid", "that would silence the whole fleet; select clusters, or name a namespace");
      return { items: await silence(request, request.query, request.body) };
    },
  );
}

/** All or nothing: it refuses if the caller may not silence one of them. */
async function clustersToSilence(
  fleet: FleetView,
  onCall: FleetView,
  scope: Scope,
  { namespace }: SilenceRequest,
): Promise<string[]> {
  const selected = namespace === undefined ? fleet.names(scope) : await clustersWith(namespace, fleet, scope);
  for (const name of selected) {
    const member = onCall.find(name);
    if (member && (!member.isPartial || member.namespaces?.has(namespace ?? ""))) continue;
    throw new Refusal(
      "Forbidden",
      member && namespace === undefined
        ? `you are on call for only some namespaces of ${name}; name one, as with -n`
        : `you are not on call for ${namespace ? `${namespace} in ` : ""}${name}`,
    );
  }
  return selected;
}

/** A mistyped name must not pass for a silence. One that is on can be ended though its namespace has gone. */
async function clustersWith(namespace: string, fleet: FleetView, scope: Scope): Promise<string[]> {
  const having = (await fleet.inNamespaces([]))
    .members(scope)
    .filter(
      ({ name, namespaces }) => namespaces?.has(namespace) || own(fleet.find(name)?.namespaceSilences, namespace),
    );
  if (having.length > 0) return having.map(({ name }) => name);
  const where = scope.cluster ? `${scope.cluster} has no` : "none of those clusters has a";
  throw new Refusal("NotFound", `${where} namespace named ${namespace}; see \`fleetstat get namespaces\``);
}
