import { collectAll, type Params } from "@fleetstat/client";
import { own } from "@fleetstat/core/model";
import {
  NODE_GROUPINGS,
  type NodeFilter,
  type NodeGroup,
  type NodeGrouping,
  type Placed,
} from "@fleetstat/core/protocol";
import { UsageError } from "../../../host/usage.ts";
import { nodeGroupColumns } from "../../../views/fleet.ts";
import { nodeColumns } from "../../../views/nodes.ts";
import type { Listing, ListRequest } from "../listing.ts";
import { entries } from "./entries.ts";

const GROUPING_ALIASES: Record<string, NodeGrouping> = {
  version: "kubeletVersion",
  kubelet: "kubeletVersion",
  containerruntime: "runtime",
  kernelversion: "kernel",
  os: "osImage",
  arch: "architecture",
};

export function nodes(request: ListRequest): Listing<Placed<"nodes">> | Listing<NodeGroup> {
  const { notReady, problems, kubeletOlderThan, pool, zone, by } = request.flags;
  const filter = { notReady, problems, kubeletOlderThan, pool, zone };
  if (by) return groups(request, filter, by);
  return entries<Placed<"nodes">>(request, {
    kind: "node",
    nameForm: "NAME",
    pages: (client, query) => client.nodes({ ...query, ...filter }),
    columns: nodeColumns,
  });
}

function groups({ names, selection }: ListRequest, filter: Params<NodeFilter>, by: string): Listing<NodeGroup> {
  const word = by.toLowerCase().replace(/^.*\/|[-_ ]/g, "");
  const grouping = own(GROUPING_ALIASES, word) ?? NODE_GROUPINGS.find((each) => each.toLowerCase() === word);
  if (!grouping || names.length > 0)
    throw new UsageError(
      "nodes are totalled --by pool, zone or instance-type, or by version, runtime, kernel, os-image or architecture, and with no name",
    );
  return {
    selection,
    fetch: (client, scope) => collectAll(client.nodeGroups({ ...scope, ...filter, by: grouping })),
    key: ({ group = "" }) => group,
    metadata: ({ group }) => ({ name: group }),
    columns: nodeGroupColumns(by),
  };
}
