/** Lists that span the fleet. */

import { NEARLY_FULL_PERCENT } from "@fleetstat/core/model";
import type { Page } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { asOfColumn, clusterColumn } from "../parts/columns.tsx";
import { Search, SelectorInput, Switch, useSelector } from "../parts/controls.tsx";
import { type Filters, HubTable, type List } from "../parts/hub-table.tsx";
import { EVENTS, QUOTAS, VOLUMES } from "../parts/lists.ts";
import { POOLS } from "../parts/pools.tsx";
import { Panel, sentence, Title } from "../parts/states.tsx";

interface ListPageProps<Row, Answer extends Page<Row>> {
  list: List<Row, Answer>;
  /** Says which rows come first, until the reader sorts them. */
  order: string;
  filters?: Filters;
  tools?: ReactNode;
}

export function ListPage<Row, Answer extends Page<Row>>(props: ListPageProps<Row, Answer>): ReactNode {
  const { list, order, filters, tools } = props;
  const labelSelector = useSelector();
  return (
    <ListFrame what={list.what} order={order} tools={tools}>
      <HubTable list={list} filters={{ ...filters, labelSelector }} />
    </ListFrame>
  );
}

export function ListFrame(props: { what: string; order: string; tools: ReactNode; children: ReactNode }): ReactNode {
  const { what, order, tools, children } = props;
  const [sort] = useParam("sort");
  return (
    <>
      <div className="heading">
        <Title>{sentence(what)}</Title>
        <div className="tools">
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

export function PoolsPage(): ReactNode {
  return (
    <ListPage
      list={{ ...POOLS, columns: [clusterColumn("pools"), ...POOLS.columns, asOfColumn()] }}
      order="By cluster"
    />
  );
}

export function VolumesPage(): ReactNode {
  return (
    <ListPage
      list={{ ...VOLUMES, columns: [clusterColumn("volumes"), ...VOLUMES.columns, asOfColumn()] }}
      order="Fullest first"
      filters={{ problems: useParam("problems")[0] && "true" }}
      tools={<Switch param="problems">{`Over ${NEARLY_FULL_PERCENT}% or filling`}</Switch>}
    />
  );
}

export function QuotasPage(): ReactNode {
  return (
    <ListPage
      list={{ ...QUOTAS, columns: [clusterColumn("quotas"), ...QUOTAS.columns, asOfColumn()] }}
      order="Fullest first"
      filters={{ problems: useParam("problems")[0] && "true" }}
      tools={<Switch param="problems">{`Over ${NEARLY_FULL_PERCENT}% or out of sync`}</Switch>}
    />
  );
}

export function EventsPage(): ReactNode {
  return (
    <ListPage
      list={{ ...EVENTS, columns: EVENTS.columns.toSpliced(1, 0, clusterColumn("events")) }}
      order="Newest first"
      filters={{ severity: useParam("problems")[0] && "warning" }}
      tools={<Switch param="problems">Warnings only</Switch>}
    />
  );
}
