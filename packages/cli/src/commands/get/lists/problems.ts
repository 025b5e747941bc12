import { collect } from "@fleetstat/client";
import { printable, showSilence, showUnlisted } from "@fleetstat/core/format";
import { namespaceOf, problemKey, SEVERITIES } from "@fleetstat/core/model";
import type { FleetProblem } from "@fleetstat/core/protocol";
import { notice } from "../../../output/print.ts";
import { fleetProblemColumns } from "../../../views/problems.ts";
import { type Listing, type ListRequest, namedClusters, PAGE_SIZE, severityOf } from "../listing.ts";

export function problems(request: ListRequest): Listing<FleetProblem> {
  const query = { severity: severityOf(SEVERITIES, request.flags), namespace: request.namespace, limit: PAGE_SIZE };
  let mostUnlisted = 0;
  /** Those that have been told of, by cluster. */
  const silences = new Map<string, string>();
  return {
    selection: namedClusters(request),
    fetch: async (client, scope) => {
      const { items, omitted = 0 } = await collect(client.problems({ ...scope, ...query }));
      if (omitted > mostUnlisted) notice(showUnlisted(omitted));
      mostUnlisted = Math.max(mostUnlisted, omitted);
      for (const { cluster, silence } of items) {
        if (!silence || silences.get(cluster) === silence.since) continue;
        silences.set(cluster, silence.since);
        notice(`${cluster} is silenced ${printable(showSilence(silence, Date.now()))}`);
      }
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
