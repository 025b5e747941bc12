/** Lists that span the fleet. */

import { collect } from "@fleetstat/client";
import { inWords } from "@fleetstat/core/format";
import { FILLING_DAYS, NEARLY_FULL_PERCENT } from "@fleetstat/core/model";
import type { FleetEvent, Page, Placed, PlacedVolume } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { client, useLive } from "../data/api.ts";
import { useParam } from "../data/location.ts";
import {
  asOfColumn,
  clusterColumn,
  eventColumns,
  mergedEvents,
  quotaColumns,
  volumeColumns,
} from "../parts/columns.tsx";
import { Search, SelectorInput, Switch, useSearch, useSelector } from "../parts/controls.tsx";
import { Loaded, Panel, sentence, Title } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";

/** The hub lists the worst or newest first, so these are the ones that matter. */
const MOST = 1000;

interface ListProps<Row> {
  what: string;
  order: string;
  pages(query: { labelSelector?: string; limit: number }): AsyncIterable<Page<Row>>;
  columns: Column<Row>[];
  keyOf(row: Row): string;
  textOf(row: Row): string;
  /** Folds rows together for display. */
  fold?(rows: Row[]): Row[];
  problems: { label: string; test(row: Row): boolean };
}

function FleetList<Row extends { cluster: string }>({
  what,
  order,
  pages,
  columns,
  keyOf,
  textOf,
  fold = (rows) => rows,
  problems,
}: ListProps<Row>): ReactNode {
  const { text: labelSelector } = useSelector();
  const found = useSearch();
  const [problemsOnly] = useParam("problems");
  const query = useLive([what, labelSelector], () => collect(pages({ labelSelector, limit: MOST }), MOST));
  return (
    <>
      <div className="heading">
        <Title>{sentence(what)}</Title>
        <div className="tools">
          <SelectorInput />
        </div>
      </div>
      <Panel
        title={`${order} first`}
        tools={
          <>
            <Switch param="problems">{problems.label}</Switch>
            <Search what={what} />
          </>
        }
      >
        <Loaded query={query}>
          {({ items }) => (
            <Table
              what={what}
              columns={columns}
              rows={fold(items).filter(
                (row) => found(row.cluster, textOf(row)) && (!problemsOnly || problems.test(row)),
              )}
              keyOf={keyOf}
              filtered={items.length > 0 || Boolean(labelSelector)}
            />
          )}
        </Loaded>
      </Panel>
      {query.data?.continue && (
        <p className="note">
          These are the {order.toLowerCase()} {query.data.items.length.toLocaleString()}. Narrow the clusters with a
          selector to see others.
        </p>
      )}
    </>
  );
}

const placeOf = ({ cluster, name }: { cluster: string; name: string }): string => `${cluster}/${name}`;

const VOLUMES: Column<PlacedVolume>[] = [clusterColumn("volumes"), ...volumeColumns, asOfColumn()];
const QUOTAS: Column<Placed<"quotas">>[] = [clusterColumn("quotas"), ...quotaColumns, asOfColumn()];
const EVENTS: Column<FleetEvent>[] = eventColumns.toSpliced(1, 0, clusterColumn("events"));

export function VolumesPage(): ReactNode {
  const test = ({ percent = 0, readOnly, daysUntilFull = Number.POSITIVE_INFINITY }: PlacedVolume): boolean =>
    (percent >= NEARLY_FULL_PERCENT && !readOnly) || daysUntilFull <= FILLING_DAYS;
  return (
    <FleetList
      what="volumes"
      pages={(query) => client.volumes(query)}
      order="Fullest"
      columns={VOLUMES}
      keyOf={placeOf}
      textOf={placeOf}
      problems={{ label: `Over ${NEARLY_FULL_PERCENT}% or filling`, test }}
    />
  );
}

export function QuotasPage(): ReactNode {
  const test = ({ percent = 0, outOfSync }: Placed<"quotas">): boolean =>
    percent >= NEARLY_FULL_PERCENT || outOfSync !== undefined;
  return (
    <FleetList
      what="quotas"
      pages={(query) => client.quotas(query)}
      order="Fullest"
      columns={QUOTAS}
      keyOf={placeOf}
      textOf={placeOf}
      problems={{ label: `Over ${NEARLY_FULL_PERCENT}% or out of sync`, test }}
    />
  );
}

export function EventsPage(): ReactNode {
  const test = ({ severity }: FleetEvent): boolean => severity === "Warning";
  return (
    <FleetList
      what="events"
      pages={(query) => client.events(query)}
      order="Newest"
      columns={EVENTS}
      keyOf={({ id }) => id}
      textOf={({ type, message }) => `${type} ${inWords(type)} ${message}`}
      fold={mergedEvents}
      problems={{ label: "Warnings only", test }}
    />
  );
}
