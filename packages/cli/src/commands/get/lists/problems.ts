import { printable, showSilence } from "@fleetstat/core/format";
import { PROBLEMS } from "@fleetstat/core/lists";
import { namespaceOf, SEVERITIES } from "@fleetstat/core/model";
import type { FleetProblem } from "@fleetstat/core/protocol";
import { notice } from "../../../output/print.ts";
import { type Listing, type ListRequest, namedClusters, severityOf } from "../listing.ts";
import { wholeList } from "../whole-list.ts";

export function problems(request: ListRequest): Listing<FleetProblem> {
  const { flags, namespace } = request;
  const query = { severity: severityOf(SEVERITIES, flags), namespace, namespaceSelector: flags.namespaceSelector };
  const read = wholeList(PROBLEMS);
  /** The silences that have been told of. */
  const told = new Set<string>();
  return {
    selection: namedClusters(request),
    fetch: async (client, scope) => {
      const items = await read(client, { ...scope, ...query });
      for (const { cluster, silence } of items) {
        const what = silence?.namespace ? `${silence.namespace} in ${cluster}` : cluster;
        if (!silence || told.has(`${what} ${silence.since}`)) continue;
        told.add(`${what} ${silence.since}`);
        notice(`${what} is silenced ${printable(showSilence(silence, Date.now()))}`);
      }
      return items;
    },
    key: PROBLEMS.keyOf,
    clusterOf: ({ cluster }) => cluster,
    metadata: (problem) => ({
      name: problem.subject,
      namespace: namespaceOf(problem),
      creationTimestamp: problem.since,
    }),
    columns: PROBLEMS.columns,
  };
}
