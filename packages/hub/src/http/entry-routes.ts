import {
  EphemeralVolumesQuerySchema,
  listOf,
  NamespaceGroupsPageSchema,
  NamespaceGroupsQuerySchema,
  NamespacesQuerySchema,
  NodeGroupSchema,
  NodeGroupsQuerySchema,
  NodesQuerySchema,
  PLACED_SCHEMAS,
  PoolsPageSchema,
  PoolsQuerySchema,
  QuotasQuerySchema,
  VolumesQuerySchema,
} from "@fleetstat/core/protocol";
import type * as z from "zod";
import { ephemeralVolumeList, NAMESPACE_LIST, nodeList, quotaList } from "../fleet/entry-lists.ts";
import { type Server, untilClosed } from "./server.ts";

function listing<Query extends z.ZodType, Item extends z.ZodType>(summary: string, querystring: Query, item: Item) {
  return { schema: { summary, querystring, response: { 200: listOf(item) } } };
}

/** Lists of what clusters hold, across the fleet. */
export function entryRoutes(api: Server): void {
  api.get(
    "/pools",
    {
      schema: {
        summary: "Pools of nodes, and how far each may grow",
        querystring: PoolsQuerySchema,
        response: { 200: PoolsPageSchema },
      },
    },
    async ({ fleet, query }) => fleet.pools(query),
  );
  api.get(
    "/nodes",
    listing("Nodes, the unwell ones first", NodesQuerySchema, PLACED_SCHEMAS.nodes),
    ({ fleet, query }, reply) => fleet.entries(query, nodeList(query), untilClosed(reply)),
  );
  api.get(
    "/nodes/groups",
    listing("Nodes totalled by where they are or by what they run", NodeGroupsQuerySchema, NodeGroupSchema),
    async ({ fleet, query }) => ({ items: await fleet.nodeGroups(query) }),
  );
  api.get(
    "/namespaces",
    listing("Namespaces that have pods or claims", NamespacesQuerySchema, PLACED_SCHEMAS.namespaces),
    ({ fleet, query }, reply) => fleet.entries(query, NAMESPACE_LIST, untilClosed(reply)),
  );
  api.get(
    "/namespaces/groups",
    {
      schema: {
        summary: "Namespaces totalled by one of their labels",
        querystring: NamespaceGroupsQuerySchema,
        response: { 200: NamespaceGroupsPageSchema },
      },
    },
    ({ fleet, query }, reply) => fleet.namespaceGroups(query, untilClosed(reply)),
  );
  api.get(
    "/quotas",
    listing("Resource quotas, fullest first", QuotasQuerySchema, PLACED_SCHEMAS.quotas),
    ({ fleet, query }, reply) => fleet.entries(query, quotaList(query), untilClosed(reply)),
  );
  api.get(
    "/volumes",
    listing("Persistent volume claims, fullest first", VolumesQuerySchema, PLACED_SCHEMAS.volumes),
    ({ fleet, query }, reply) => fleet.volumes(query, untilClosed(reply)),
  );
  api.get(
    "/ephemeral-volumes",
    listing(
      "Each cluster's largest ephemeral volumes, fullest first",
      EphemeralVolumesQuerySchema,
      PLACED_SCHEMAS.ephemeralVolumes,
    ),
    ({ fleet, query }, reply) => fleet.entries(query, ephemeralVolumeList(query), untilClosed(reply)),
  );
}
