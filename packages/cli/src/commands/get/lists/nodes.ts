import { collectAll } from "@fleetstat/client";
import { NODE_GROUPS, NODES } from "@fleetstat/core/lists";
import { own } from "@fleetstat/core/model";
import { NODE_GROUPINGS, type NodeGroup, type NodeGrouping, type Placed } from "@fleetstat/core/protocol";
import { UsageError } from "../../../host/usage.ts";
import type { Listing, ListRequest } from "../listing.ts";
import { entries, filtersOf } from "./entries.ts";

const GROUPING_ALIASES: Record<string, NodeGrouping> = {
  version: "kubeletVersion",
  kubelet: "kubeletVersion",
  containerruntime: "runtime",
  kernelversion: "kernel",
  os: "osImage",
  arch: "architecture",
};

export function nodes(request: ListRequest): Listing<Placed<"nodes">> | Listing<NodeGroup> {
  if (request.flags.by) return groups(request, request.flags.by);
  return {
    ...entries(NODES, request),
    labelsOf: ({ labels = {} }) => labels,
    hasClusterLabels: true,
    hasAllLabels: ({ omittedLabels }) => !omittedLabels,
  } satisfies Listing<Placed<"nodes">>;
}

function groups(request: ListRequest, by: string): Listing<NodeGroup> {
  const { names, selection } = request;
  const word = by.toLowerCase().replace(/^.*\/|[-_ ]/g, "");
  const grouping = own(GROUPING_ALIASES, word) ?? NODE_GROUPINGS.find((each) => each.toLowerCase() === word);
  if (!grouping || names.length > 0)
    throw new UsageError(
      "nodes are totalled --by pool, zone or instance-type, or by version, runtime, kernel, os-image or architecture, and with no name",
    );
  return {
    selection,
    fetch: (client, scope) =>
      collectAll(client.list(NODE_GROUPS, { ...scope, ...filtersOf(NODES, request), by: grouping })),
    key: NODE_GROUPS.keyOf,
    metadata: ({ group }) => ({ name: group }),
    columns: NODE_GROUPS.columnsBy(by),
  };
}
