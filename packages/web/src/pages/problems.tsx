import { collect } from "@fleetstat/client";
import { inWords } from "@fleetstat/core/format";
import { problemKey } from "@fleetstat/core/model";
import type { FleetProblem } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { client, PAGE_SIZE, useLive } from "../data/api.ts";
import { useParam } from "../data/location.ts";
import { clusterColumn } from "../parts/columns.tsx";
import { Choice, Search, SelectorInput, useSearch, useSelector } from "../parts/controls.tsx";
import { problemColumns, Unlisted } from "../parts/problems.tsx";
import { Loaded, Panel, Title } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";

const MOST = 5000;
const COLUMNS: Column<FleetProblem>[] = [...problemColumns.slice(0, 1), clusterColumn(), ...problemColumns.slice(1)];

export function ProblemsPage(): ReactNode {
  const { text: labelSelector } = useSelector();
  const found = useSearch();
  const [severity] = useParam("severity", "notice");
  const [cluster, setCluster] = useParam("cluster");
  const query = useLive(["problems", labelSelector, cluster, severity], () =>
    collect(client.problems({ labelSelector, cluster, severity, limit: PAGE_SIZE }), MOST),
  );
  const tools = (
    <>
      {cluster && (
        <button type="button" className="quiet" onClick={() => setCluster("")}>
          Show every cluster
        </button>
      )}
      <Choice
        param="severity"
        label="Show"
        choices={{ notice: "All", warning: "Warnings and worse", critical: "Critical" }}
      />
      <Search what="problems" />
    </>
  );
  return (
    <>
      <div className="heading">
        <Title>Problems</Title>
        <div className="tools">
          <SelectorInput />
        </div>
      </div>
      <Panel title={cluster ? `Of ${cluster}, worst first` : "Worst first"} tools={tools}>
        <Loaded query={query}>
          {({ items }) => (
            <Table
              what="problems"
              columns={COLUMNS}
              rows={items.filter((row) => found(row.cluster, row.kind, inWords(row.kind), row.subject, row.message))}
              keyOf={(row) => `${row.cluster} ${problemKey(row)}`}
              filtered={items.length > 0 || Boolean(labelSelector) || severity !== "notice"}
            />
          )}
        </Loaded>
      </Panel>
      {query.data?.continue && (
        <p className="note">
          These are the worst {MOST.toLocaleString()}. Narrow the clusters with a selector to see others.
        </p>
      )}
      <Unlisted count={query.data?.omitted} />
    </>
  );
}
