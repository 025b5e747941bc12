import { connect } from "../../connection/connect.ts";
import { refresh } from "../../connection/refresh.ts";
import {
  explainEmptyNamespaces,
  explainEmptySelector,
  fetchIn,
  reportUnknownClusters,
} from "../../connection/selection.ts";
import { namesOf, type Target } from "../../flags/targets.ts";
import { UsageError } from "../../host/usage.ts";
import { readListFormat } from "../../output/list-format.ts";
import { ListPrinter } from "../../output/list-printer.ts";
import { notice, reportFailure } from "../../output/print.ts";
import { sortRows } from "../../output/sort.ts";
import type { GetFlags, ListName } from "./flags.ts";
import { explainEmptyLabelColumns, withLabels } from "./labels.ts";
import { isNamespaced, listingOf } from "./listings.ts";
import { watch } from "./watch.ts";

export async function run(target: Target<ListName>, words: string[], flags: GetFlags): Promise<void> {
  const what = target.noun;
  const format = await readListFormat(flags);
  const listing = withLabels(listingOf(what, namesOf(target, words), flags), flags, format);
  if (format.kind === "name" && !listing.kind)
    throw new UsageError("these rows have no names for -o name; -o custom-columns= prints any field");
  const { selection } = listing;
  const printer = new ListPrinter(listing, { format, headers: flags.headers, watch: flags.watch });
  const { client } = await connect(flags);
  if (flags.refresh) await refresh(client, selection);

  const showFirst = async (rows: object[]): Promise<void> => {
    // A watch waits for what is not there yet.
    const missing = flags.watch ? [] : (listing.missing?.(rows) ?? []);
    const sorted = flags.sortBy && !listing.single ? sortRows(rows, listing, flags.sortBy) : rows;
    const isTable = format.kind === "table" || format.kind === "wide";
    if (rows.length > 0 || (missing.length === 0 && !isTable)) printer.print(sorted);
    else if (missing.length === 0) notice(`No ${what} found.`);

    for (const note of listing.notes?.(rows) ?? []) notice(note);
    for (const message of missing) reportFailure(message);
    if (selection.clusters && !listing.missing) await reportUnknownClusters(client, selection.clusters);
    if (flags.selector && (rows.length === 0 || listing.single))
      await explainEmptySelector(client, flags.selector, isNamespaced(what));
    if (isNamespaced(what) && (listing.isEmpty?.(rows) ?? rows.length === 0))
      await explainEmptyNamespaces(client, { ...flags, namespace: flags.allNamespaces ? undefined : flags.namespace });
    if (!["clusters", "namespaces", "tokens"].includes(what)) explainEmptyLabelColumns(listing, rows, flags);
    if (what === "fleet" || what === "problems")
      for (const problem of (await client.hub()).problems) notice(`Warning: the hub ${problem}`);
  };
  if (flags.watch) await watch({ client, listing, showFirst, showChanged: (rows) => printer.print(rows) });
  else await showFirst(await fetchIn(selection, (scope) => listing.fetch(client, scope)));
}
