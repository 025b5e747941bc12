/** A table that the hub searches, sorts and pages. The page holds only the rows that it shows. */

import { collect, type HubClient, type Params } from "@fleetstat/client";
import { type List, MAX_OFFSET, notesOf } from "@fleetstat/core/lists";
import type { Page } from "@fleetstat/core/protocol";
import { type ReactNode, useEffect, useRef } from "react";
import { setParams, useParam } from "../data/location.ts";
import { useLive } from "../data/queries.ts";
import { useSearch } from "./controls.tsx";
import { Empty, Loaded } from "./states.tsx";
import { type Column, type Groups, sortKeyOf, Table } from "./table.tsx";

const PAGE_ROWS = 50;

/** What narrows a list, by the names of the hub's parameters. An empty value narrows nothing. */
export type Filters = Record<string, string | undefined>;
export type ListQuery = Record<string, string | number | undefined>;

export interface Listing<Row, Answer extends Page<Row> = Page<Row>> {
  what: string;
  columns: Column<Row>[];
  keyOf(row: Row): string;
  read(hub: HubClient, query: ListQuery): Promise<Answer>;
  /** Absent where the hub's own order is the one to begin with. */
  sortBy?: string;
  groups?(answer: Answer): Groups<Row> | undefined;
  note?(answer: Answer): string | undefined;
}

export const firstPage = <Answer extends Page<unknown>>(pages: AsyncIterable<Answer>): Promise<Answer> =>
  collect(pages, 0);

/** All but the columns follow from the list's description. */
export function listingOf<Query, Row, Answer extends Page<Row>>(
  list: List<Query, Answer> & { keyOf(row: Row): string },
  fixed?: Params<NoInfer<Query>>,
): Omit<Listing<Row, Answer>, "columns"> {
  const { path, keyOf, note } = list;
  return {
    what: path,
    keyOf,
    note,
    read: (hub, query) => firstPage(hub.list(list, { ...query, ...fixed } as Params<Query>)),
  };
}

interface HubTableProps<Row, Answer extends Page<Row>> {
  list: Listing<Row, Answer>;
  filters?: Filters;
  /** Present on a cluster's own page. */
  cluster?: string;
}

export function HubTable<Row, Answer extends Page<Row>>(props: HubTableProps<Row, Answer>): ReactNode {
  const { list, filters = {}, cluster } = props;
  const { what, columns, keyOf } = list;
  const search = useSearch();
  const [chosen, onSort] = useParam("sort");
  const page = Math.floor(Number(useParam("page")[0])) || 1;
  const top = useRef<HTMLDivElement>(null);

  const isColumn = chosen !== "" && columns.some((column) => sortKeyOf(column.sortBy) === sortKeyOf(chosen));
  const sortBy = isColumn ? chosen : list.sortBy;
  const offset = Math.min(Math.max(0, page - 1) * PAGE_ROWS, MAX_OFFSET);
  const asked = { cluster, ...filters, search, sortBy, offset, limit: PAGE_ROWS };
  const query = useLive([what, asked], async (hub) => ({ offset, answer: await list.read(hub, asked) }), cluster);

  const total = query.isPlaceholderData ? undefined : query.data?.answer.total;
  useEffect(() => {
    // The list has shrunk, or the link was for a longer one.
    if (total !== undefined && offset > 0 && offset >= total) turnTo(Math.ceil(total / PAGE_ROWS));
  }, [total, offset]);

  const turn = (by: number): void => {
    turnTo(offset / PAGE_ROWS + 1 + by);
    top.current?.scrollIntoView({ block: "start" });
    top.current?.focus({ preventScroll: true });
  };
  const isFiltered = search !== "" || Object.values(filters).some(Boolean);
  return (
    <div ref={top} className="table-top" tabIndex={-1}>
      <Loaded query={query}>
        {({ offset: first, answer }) => (
          <>
            {answer.items.length === 0 ? (
              <NoRows what={what} isFiltered={isFiltered} />
            ) : (
              <Table
                {...{ what, columns, keyOf }}
                rows={answer.items}
                sorting={{ sortBy, onSort }}
                groups={list.groups?.(answer)}
              />
            )}
            <Pager offset={first} page={answer} onTurn={turn} />
            {notesOf(list, answer) && <p className="pager muted">{notesOf(list, answer)}</p>}
          </>
        )}
      </Loaded>
    </div>
  );
}

const turnTo = (page: number): void => setParams({ page: page > 1 ? String(page) : "" });

function NoRows({ what, isFiltered }: { what: string; isFiltered: boolean }): ReactNode {
  if (!isFiltered) return <Empty title={`No ${what}`} />;
  return <Empty title={`No ${what} match`}>Loosen the filters to see more.</Empty>;
}

function Pager({ offset, page, onTurn }: { offset: number; page: Page<unknown>; onTurn(by: number): void }): ReactNode {
  const { items, total = 0, uncounted } = page;
  if (total <= PAGE_ROWS) return undefined;
  return (
    <footer className="pager">
      <span className="muted">
        {(offset + 1).toLocaleString()}–{(offset + items.length).toLocaleString()} of {total.toLocaleString()}
        {uncounted && " or more"}
      </span>
      <button type="button" disabled={offset === 0} onClick={() => onTurn(-1)}>
        Previous
      </button>
      <button type="button" disabled={!page.continue || offset >= MAX_OFFSET} onClick={() => onTurn(1)}>
        Next
      </button>
    </footer>
  );
}
