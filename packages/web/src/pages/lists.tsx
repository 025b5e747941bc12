/** Lists that span the fleet. */

import type { PlacedList } from "@fleetstat/core/lists";
import type { Page } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { Search, SelectorInput, Switch, useSelector } from "../parts/controls.tsx";
import { type Filters, HubTable, type Listing } from "../parts/hub-table.tsx";
import { eventListing, placedListing } from "../parts/lists.tsx";
import { Panel, sentence, Title } from "../parts/states.tsx";

interface ListPageProps<Row, Answer extends Page<Row>> {
  list: Listing<Row, Answer>;
  /** Says which rows come first, until the reader sorts them. */
  order?: string;
  filters?: Filters;
  tools?: ReactNode;
  /** True for rows that are in no namespace. */
  isOfClusters?: boolean;
}

export function ListPage<Row, Answer extends Page<Row>>(props: ListPageProps<Row, Answer>): ReactNode {
  const { list, filters, isOfClusters } = props;
  const [labelSelector, ofNamespaces] = [useSelector(), useSelector("ns")];
  const namespaceSelector = isOfClusters ? "" : ofNamespaces;
  return (
    <ListFrame {...props} what={list.what}>
      <HubTable list={list} filters={{ ...filters, labelSelector, namespaceSelector }} />
    </ListFrame>
  );
}

interface ListFrameProps extends Pick<ListPageProps<unknown, Page<unknown>>, "order" | "tools" | "isOfClusters"> {
  what: string;
  children: ReactNode;
}

export function ListFrame({ what, order = "By name", tools, isOfClusters, children }: ListFrameProps): ReactNode {
  const [sort] = useParam("sort");
  return (
    <>
      <div className="heading">
        <Title>{sentence(what)}</Title>
        <div className="tools">
          {!isOfClusters && <SelectorInput param="ns" />}
          <SelectorInput />
        </div>
      </div>
      <Panel
        title={sort ? "Sorted" : order}
        tools={
          <>
            {tools}
            <Search what={what} />
          </>
        }
      >
        {children}
      </Panel>
    </>
  );
}

export function PlacedPage({ list }: { list: PlacedList<unknown> }): ReactNode {
  const [problems] = useParam("problems");
  const label = list.page?.problems;
  return (
    <ListPage
      list={placedListing(list)}
      order={list.page?.order}
      isOfClusters={!list.namespaceOf}
      filters={{ problems: label && problems && "true" }}
      tools={label && <Switch param="problems">{label}</Switch>}
    />
  );
}

export function EventsPage(): ReactNode {
  return (
    <ListPage
      list={eventListing()}
      order="Newest first"
      filters={{ severity: useParam("problems")[0] && "warning" }}
      tools={<Switch param="problems">Warnings only</Switch>}
    />
  );
}
