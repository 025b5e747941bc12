import { NAMESPACE_GROUPS, NAMESPACES } from "@fleetstat/core/lists";
import { hasAllLabels, labelKeyError } from "@fleetstat/core/model";
import type { NamespaceGroup, Placed } from "@fleetstat/core/protocol";
import { UsageError } from "../../../host/usage.ts";
import { notice } from "../../../output/print.ts";
import type { Listing, ListRequest } from "../listing.ts";
import { wholeList } from "../whole-list.ts";
import { entries } from "./entries.ts";

export function namespaces(request: ListRequest): Listing<Placed<"namespaces">> | Listing<NamespaceGroup> {
  if (request.flags.by !== undefined) return groups(request, request.flags.by);
  const listing = entries(NAMESPACES, request, request.namespace);
  return { ...listing, labelsOf: ({ labels = {} }) => labels, hasAllLabels };
}

function groups({ names, selection, namespace, flags }: ListRequest, by: string): Listing<NamespaceGroup> {
  const error = labelKeyError(by);
  if (error) throw new UsageError(`--by: ${error}`);
  if (names.length > 0)
    throw new UsageError("namespaces are totalled with no name; narrow them with -n, -l or --cluster");
  const read = wholeList(NAMESPACE_GROUPS);
  return {
    selection,
    fetch: async (client, scope) => {
      const rows = await read(client, { ...scope, by, name: namespace, namespaceSelector: flags.namespaceSelector });
      if (!flags.watch && rows.some(({ labelUnknown }) => labelUnknown))
        notice("<unknown>: their agent may not list namespaces, or left some labels out.");
      return rows;
    },
    key: NAMESPACE_GROUPS.keyOf,
    metadata: ({ group }) => ({ name: group }),
    columns: NAMESPACE_GROUPS.columnsBy(by),
  };
}
