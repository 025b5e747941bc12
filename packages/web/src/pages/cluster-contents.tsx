import { collect } from "@fleetstat/client";
import { inWords } from "@fleetstat/core/format";
import { fullestFirst, largestFirst, own, unwellFirst } from "@fleetstat/core/model";
import type { ClusterDetail, ClusterStatus } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { client, PAGE_SIZE, useLive } from "../data/api.ts";
import { setParams, useParam } from "../data/location.ts";
import {
  eventColumns,
  mergedEvents,
  namespaceColumns,
  nodeColumns,
  quotaColumns,
  volumeColumns,
} from "../parts/columns.tsx";
import { Choice, Search, useSearch } from "../parts/controls.tsx";
import { Loaded } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";

export function ClusterContents({
  cluster: { name, forecast },
  status,
}: {
  cluster: ClusterDetail;
  status: ClusterStatus;
}): ReactNode {
  const [tab] = useParam("tab", "nodes");
  const found = useSearch();
  const table = <Row extends { name: string }>(columns: Column<Row>[], rows: Row[]): ReactNode => (
    <Table
      what={tab}
      columns={columns}
      rows={rows.filter((row) => found(row.name))}
      keyOf={(row) => row.name}
      filtered={rows.length > 0}
    />
  );
  const tabs: Record<string, () => ReactNode> = {
    nodes: () => table(nodeColumns, unwellFirst(status.nodes)),
    namespaces: () => table(namespaceColumns, largestFirst(status.namespaces)),
    quotas: () => table(quotaColumns, fullestFirst(status.quotas)),
    volumes: () =>
      table(
        volumeColumns,
        fullestFirst(status.volumes).map((volume) => ({
          ...volume,
          daysUntilFull: own(forecast?.volumes, volume.name),
        })),
      ),
    events: () => <Events cluster={name} />,
  };
  const choices = { nodes: "Nodes", namespaces: "Namespaces", quotas: "Quotas", volumes: "Volumes", events: "Events" };
  return (
    <section className="panel" aria-label="Contents">
      <header>
        <Choice param="tab" label="Show" choices={choices} onChoose={() => setParams({ q: "", sort: "" })} />
        <div className="tools">
          <Search what={tab} />
        </div>
      </header>
      {own(tabs, tab)?.()}
    </section>
  );
}

function Events({ cluster }: { cluster: string }): ReactNode {
  const found = useSearch();
  const query = useLive(["events"], () => collect(client.events({ cluster, limit: PAGE_SIZE }), PAGE_SIZE), cluster);
  return (
    <Loaded query={query}>
      {({ items }) => (
        <Table
          what="events"
          columns={eventColumns}
          rows={mergedEvents(items).filter(({ type, message }) => found(type, inWords(type), message))}
          keyOf={({ id }) => id}
          filtered={items.length > 0}
        />
      )}
    </Loaded>
  );
}
