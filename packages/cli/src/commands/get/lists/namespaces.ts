import { hasAllLabels, showGroupName, showOmittedNamespaces } from "@fleetstat/core/format";
import { labelKeyProblem } from "@fleetstat/core/model";
import type { NamespaceGroup, Placed } from "@fleetstat/core/protocol";
import { UsageError } from "../../../host/usage.ts";
import { notice } from "../../../output/print.ts";
import { namespaceColumns, namespaceGroupColumns } from "../../../views/namespaces.ts";
import { type Listing, type ListRequest, PAGE_SIZE } from "../listing.ts";
import { entries } from "./entries.ts";

export function namespaces(request: ListRequest): Listing<Placed<"namespaces">> | Listing<NamespaceGroup> {
  if (request.flags.by !== undefined) return groups(request, request.flags.by);
  const listing = entries<Placed<"namespaces">>(request, {
    kind: "namespace",
    nameForm: "NAME",
    pages: (client, query) => client.namespaces({ ...query, name: query.name ?? request.namespace }),
    columns: namespaceColumns,
  });
  return { ...listing, labelsOf: ({ labels = {} }) => labels, hasAllLabels };
}

function groups({ names, selection, namespace, flags }: ListRequest, by: string): Listing<NamespaceGroup> {
  const problem = labelKeyProblem(by);
  if (problem) throw new UsageError(`--by: ${problem}`);
  if (names.length > 0)
    throw new UsageError("namespaces are totalled with no name; narrow them with -n, -l or --cluster");
  return {
    selection,
    fetch: async (client, scope) => {
      const rows: NamespaceGroup[] = [];
      let omitted: number | undefined;
      for await (const page of client.namespaceGroups({ ...scope, by, name: namespace, limit: PAGE_SIZE })) {
        rows.push(...page.items);
        omitted = page.omitted;
      }
      if (!flags.watch) explainGaps(rows, omitted);
      return rows;
    },
    key: showGroupName,
    metadata: ({ group }) => ({ name: group }),
    columns: namespaceGroupColumns(by),
  };
}

function explainGaps(rows: NamespaceGroup[], omitted: number | undefined): void {
  if (omitted) notice(showOmittedNamespaces(omitted));
  if (rows.some(({ labelUnknown }) => labelUnknown))
    notice("<unknown>: their agent is too old to send labels, may not list namespaces, or left some labels out.");
}
