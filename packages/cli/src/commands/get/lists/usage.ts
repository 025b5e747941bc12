import { usageNotes } from "@fleetstat/core/format";
import { USAGE } from "@fleetstat/core/lists";
import { labelKeyError } from "@fleetstat/core/model";
import type { Usage } from "@fleetstat/core/protocol";
import { UsageError } from "../../../host/usage.ts";
import { sortRows } from "../../../output/sort.ts";
import { renderTable } from "../../../output/table.ts";
import type { Listing, ListRequest } from "../listing.ts";

export function usage({ names, flags, selection, namespace }: ListRequest): Listing<Usage> {
  if (names.length > 0)
    throw new UsageError("usage has no name; narrow it with -n, --namespace-selector, -l or --cluster");
  if (flags.watch) throw new UsageError("usage is added up every 15 minutes, and cannot be watched");
  const { since, until, namespaceSelector, sortBy } = flags;
  const by = /^namespaces?$/.test(flags.by ?? "") ? undefined : flags.by;
  const error = by === undefined ? undefined : labelKeyError(by);
  if (error) throw new UsageError(`--by: ${error}`);
  return {
    selection,
    fetch: async (client, scope) => {
      const answer = await client.usage({ ...scope, by, since, until, namespace, namespaceSelector });
      const view = { key: USAGE.keyOf, columns: USAGE.columnsOf(answer, by) };
      return [sortBy ? { ...answer, items: sortRows(answer.items, view, sortBy) } : answer];
    },
    key: () => "usage",
    columns: [],
    render: (answers, output) =>
      answers.flatMap((answer) => {
        if (answer.coverage === 0 && answer.items.length === 0 && output.output !== "csv") return [];
        const rows = USAGE.rowsOf(answer, output.output !== "csv");
        return renderTable(USAGE.columnsOf(answer, by), answer.coverage > 0 ? rows : answer.items, output);
      }),
    isEmpty: (answers) => answers.every(({ items }) => items.length === 0),
    notes: (answers) => answers.flatMap((answer) => remarksOn(answer, by)),
    single: true,
  };
}

function remarksOn(answer: Usage, by: string | undefined): string[] {
  const isUnlabelled = by && answer.items.length > 0 && answer.items.every(({ group }) => group === undefined);
  return [
    ...usageNotes(answer),
    ...(isUnlabelled
      ? [
          `No namespace had the label ${by}; \`fleetstat get namespaces --show-labels\` shows theirs. For one cluster's usage, give --cluster or -l.`,
        ]
      : []),
  ];
}
