import {
  CLUSTERS,
  ENTRY_LISTS,
  type EntryList,
  EVENTS,
  FLEET_GROUPS,
  GPU_TOTALS,
  GPUS,
  HISTORY_SERIES,
  LABEL_KEYS,
  type List,
  NAMESPACE_GROUPS,
  NODE_GROUPS,
  POOLS,
  PROBLEMS,
  RESILIENCE,
  TOKENS,
  USAGE,
  VOLUMES,
  WORKLOADS,
} from "@fleetstat/core/lists";
import type { Collection, NamespacedScope, Page } from "@fleetstat/core/protocol";
import type { FastifyContextConfig } from "fastify";
import { clusterFilter } from "../fleet/cluster-list.ts";
import { gpusByCluster, totalGpus } from "../fleet/gpus.ts";
import { groupClusters, labelKeysOf } from "../fleet/groups.ts";
import type { FleetView } from "../fleet/view.ts";
import { ADMIN_ONLY, OPEN_TO_TEAMS } from "./access.ts";
import type { ApiContext } from "./context.ts";
import { type Server, untilClosed } from "./server.ts";

/** A route for each list, from its description. */
export function listRoutes(api: Server, { tokens, readUsage }: ApiContext): void {
  function serve<Query, Answer extends Page<unknown>>(
    { path, summary, query: querystring, answer }: List<Query, Answer>,
    read: (fleet: FleetView, query: Query, signal: AbortSignal) => NoInfer<Answer | Promise<Answer>>,
    config?: FastifyContextConfig,
  ): void {
    const schema = { summary, querystring, response: { 200: answer } };
    api.withTypeProvider().get(`/${path}`, { config, schema }, async ({ fleet, query }, reply) => {
      const { namespaceSelector, ...scope } = query as NamespacedScope;
      if (!namespaceSelector?.length) return read(fleet, query as Query, untilClosed(reply));
      const narrowed = await fleet.inNamespaces(namespaceSelector);
      const unsure = narrowed.sight.labelsUnknownIn(scope);
      const page = await read(narrowed, query as Query, untilClosed(reply));
      return { ...page, labelsUnknownIn: unsure.length > 0 ? unsure : undefined };
    });
  }

  serve(CLUSTERS, (fleet, query) => fleet.clusters(query), OPEN_TO_TEAMS);
  serve(FLEET_GROUPS, async (fleet, query) => ({
    items: groupClusters(fleet.members(query), query.by, clusterFilter(query), fleet.costs),
  }));
  serve(LABEL_KEYS, (fleet, query) => ({ items: labelKeysOf(fleet.members(query)) }), OPEN_TO_TEAMS);
  serve(PROBLEMS, (fleet, query) => fleet.problems(query), OPEN_TO_TEAMS);
  serve(POOLS, (fleet, query) => fleet.pools(query));
  serve(NODE_GROUPS, async (fleet, query) => ({ items: await fleet.nodeGroups(query) }));
  serve(NAMESPACE_GROUPS, (fleet, query, signal) => fleet.namespaceGroups(query, signal), OPEN_TO_TEAMS);
  serve(GPUS, (fleet, query) => gpusByCluster(fleet.members(query)));
  serve(GPU_TOTALS, (fleet, query) => totalGpus(fleet.members(query)));
  serve(RESILIENCE, (fleet, query) => fleet.resilience(query));
  serve(EVENTS, (fleet, query, signal) => fleet.events(query, signal), OPEN_TO_TEAMS);
  serve(HISTORY_SERIES, (fleet, query) => fleet.historySeries(query));
  serve(TOKENS, async () => ({ items: await tokens.list() }), ADMIN_ONLY);
  // Volumes get their forecasts too, and workloads their gaps. Every other list of entries is its stored rows alone.
  serve(VOLUMES, (fleet, query, signal) => fleet.volumes(query, signal), OPEN_TO_TEAMS);
  serve(WORKLOADS, (fleet, query, signal) => fleet.workloads(query, signal), OPEN_TO_TEAMS);
  // It selects namespaces by the labels that they had at the time, and not by today's.
  const { path, summary, query: querystring, answer } = USAGE;
  api.get(
    `/${path}`,
    { config: OPEN_TO_TEAMS, schema: { summary, querystring, response: { 200: answer } } },
    ({ fleet, query }, reply) => readUsage(fleet, query, untilClosed(reply)),
  );
  const entryLists: EntryList<Collection>[] = Object.values(ENTRY_LISTS);
  for (const list of entryLists.filter(({ collection }) => collection !== "volumes" && collection !== "workloads"))
    serve(list, (fleet, query, signal) => fleet.entries(list, query, signal), list.namespaceOf && OPEN_TO_TEAMS);
}
