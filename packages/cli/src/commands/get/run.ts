import { connect } from "../../connection/connect.ts";
import { refresh } from "../../connection/refresh.ts";
import type { Column } from "../../output/column.ts";
import { notice, print, printData } from "../../output/print.ts";
import { sortRows } from "../../output/sort.ts";
import { renderTable } from "../../output/table.ts";
import type { GetFlags, ListName } from "./flags.ts";
import type { Listing } from "./listing.ts";
import { listingOf } from "./listings.ts";
import { watch } from "./watch.ts";

export async function run(what: ListName, name: string | undefined, flags: GetFlags): Promise<void> {
  const scope = { labelSelector: flags.selector, cluster: flags.cluster };
  const listing = listingOf(what, { name, flags, scope });
  const { client } = await connect(flags);
  if (flags.refresh)
    await refresh(client, (what === "clusters" || what === "problems") && name ? { cluster: name } : scope);

  const fetch = async (): Promise<unknown[]> => {
    const rows = await listing.fetch(client);
    return flags.sortBy && !listing.single ? sortRows(rows, listing.columns, flags.sortBy) : rows;
  };
  const show = printer(listing, flags);
  const rows = await fetch();
  if (rows.length === 0 && name && what !== "events" && what !== "problems" && !flags.watch)
    throw new Error(
      `none of the ${what} is named ${JSON.stringify(name)}${what === "volumes" || what === "quotas" ? "; their names are NAMESPACE/NAME" : ""}`,
    );
  if (rows.length === 0 && (!flags.output || flags.output === "wide")) notice(`No ${what} found.`);
  else show(rows);
  if (what === "fleet" || what === "problems")
    for (const problem of (await client.hub()).problems) notice(`Warning: the hub ${problem}`);
  if (flags.watch) {
    const { key, fetchRecent } = listing;
    await watch({
      client,
      rows,
      fetch: fetchRecent ? () => fetchRecent(client) : fetch,
      key,
      show,
      tellGone: !fetchRecent,
    });
  }
}

/** Prints rows. Those of later calls line up under the first, with no header of their own. */
function printer<Row>({ columns, render, fold, single }: Listing<Row>, flags: GetFlags): (rows: Row[]) => void {
  const widths: number[] = [];
  let first = true;
  return (rows) => {
    const { output } = flags;
    if (output === "json" || output === "yaml") {
      if (output === "yaml" && !first) print(["---"]);
      printData(single ? rows[0] : { items: rows }, output);
    } else if (render) {
      print([...(first ? [] : [""]), ...render(rows, flags)]);
    } else {
      const shown = fold && output !== "csv" ? fold(rows) : rows;
      // A watch cannot add a column later.
      const matters = ({ mattersFor }: Column<Row>): boolean =>
        Boolean(mattersFor && (flags.watch || rows.some(mattersFor)));
      const visible = columns.map((column) => (matters(column) ? { ...column, wide: false } : column));
      print(renderTable(visible, shown, { output, headers: first && flags.headers }, widths));
    }
    first = false;
  };
}
