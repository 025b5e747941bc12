/** Lists that span the fleet. */

import type { FleetEvent, Placed } from "@fleetstat/core";
import type { ReactNode } from "react";
import { list, useLive } from "../data/api.ts";
import { useParam } from "../location.ts";
import { clusterColumn, eventColumns, quotaColumns, type Volume, volumeColumns } from "../parts/columns.tsx";
import { Search, SelectorInput, Switch, useSearch, useSelector } from "../parts/controls.tsx";
import { Loaded, Panel, sentence, Title } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";

/** The hub lists the worst or newest first, so these are the ones that matter. */
const MOST = 1000;

interface ListProps<Row> {
  what: string;
  order: string;
  columns: Column<Row>[];
  keyOf(row: Row): string;
  textOf(row: Row): string;
  problems: { label: string; test(row: Row): boolean };
}

function FleetList<Row extends { cluster: string }>({
  what,
  order,
  columns,
  keyOf,
  textOf,
  problems,
}: ListProps<Row>): ReactNode {
  const { text: labelSelector } = useSelector();
  const found = useSearch();
  const [problemsOnly] = useParam("problems");
  const query = useLive([what, labelSelector], () => list<Row>(what, { labelSelector }, MOST));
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
              rows={items.filter((row) => found(row.cluster, textOf(row)) && (!problemsOnly || problems.test(row)))}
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

type PlacedVolume = Placed<"volumes"> & Volume;
const VOLUMES: Column<PlacedVolume>[] = [clusterColumn("volumes"), ...volumeColumns];
const QUOTAS: Column<Placed<"quotas">>[] = [clusterColumn("quotas"), ...quotaColumns];
const EVENTS: Column<FleetEvent>[] = eventColumns.toSpliced(1, 0, clusterColumn("events"));

export function VolumesPage(): ReactNode {
  const test = ({ percent = 0, daysUntilFull = Number.POSITIVE_INFINITY }: PlacedVolume): boolean =>
    percent >= 80 || daysUntilFull <= 30;
  return (
    <FleetList
      what="volumes"
      order="Fullest"
      columns={VOLUMES}
      keyOf={placeOf}
      textOf={placeOf}
      problems={{ label: "Over 80% or filling", test }}
    />
  );
}

export function QuotasPage(): ReactNode {
  const test = ({ percent = 0, outOfSync }: Placed<"quotas">): boolean => percent >= 80 || outOfSync !== undefined;
  return (
    <FleetList
      what="quotas"
      order="Fullest"
      columns={QUOTAS}
      keyOf={placeOf}
      textOf={placeOf}
      problems={{ label: "Over 80% or out of sync", test }}
    />
  );
}

export function EventsPage(): ReactNode {
  const test = ({ severity }: FleetEvent): boolean => severity === "Warning";
  return (
    <FleetList
      what="events"
      order="Newest"
      columns={EVENTS}
      keyOf={({ id }) => id}
      textOf={({ type, message }) => `${type} ${message}`}
      problems={{ label: "Warnings only", test }}
    />
  );
}
