import { collect } from "@fleetstat/client";
import { showUnlisted } from "@fleetstat/core/format";
import { namespaceOf, problemKey, SEVERITIES } from "@fleetstat/core/model";
import type { FleetProblem } from "@fleetstat/core/protocol";
import { notice } from "../../../output/print.ts";
import { fleetProblemColumns } from "../../../views/problems.ts";
import { type Listing, type ListRequest, namedClusters, PAGE_SIZE, severityOf } from "../listing.ts";

export function problems(request: ListRequest): Listing<FleetProblem> {
  const query = { severity: severityOf(SEVERITIES, request.flags), namespace: request.namespace, limit: PAGE_SIZE };
  let mostUnlisted = 0;
  return {
    selection: namedClusters(request),
    fetch: async (client, scope) => {
      const { items, omitted = 0 } = await collect(client.problems({ ...scope, ...query }));
      if (omitted > mostUnlisted) notice(showUnlisted(omitted));
      mostUnlisted = Math.max(mostUnlisted, omitted);
      return items;
    },
    key: (problem) => `${problem.cluster} ${problemKey(problem)}`,
    clusterOf: ({ cluster }) => cluster,
    metadata: (problem) => ({
      name: problem.subject,
      namespace: namespaceOf(problem),
      creationTimestamp: problem.since,
    }),
    columns: fleetProblemColumns,
  };
}
