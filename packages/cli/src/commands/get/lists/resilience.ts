import { collectAll } from "@fleetstat/client";
import type { ClusterResilience } from "@fleetstat/core/protocol";
import { resilienceColumns } from "../../../views/resilience.ts";
import { type Listing, type ListRequest, namedClusters, PAGE_SIZE } from "../listing.ts";

export function resilience(request: ListRequest): Listing<ClusterResilience> {
  const { problems } = request.flags;
  return {
    selection: namedClusters(request),
    fetch: (client, scope) => collectAll(client.resilience({ ...scope, problems, limit: PAGE_SIZE })),
    kind: "cluster",
    key: ({ cluster }) => cluster,
    clusterOf: ({ cluster }) => cluster,
    metadata: ({ cluster }) => ({ name: cluster }),
    columns: resilienceColumns,
  };
}
