import { inWords } from "@fleetstat/core/format";
import { problemKey } from "@fleetstat/core/model";
import type { FleetProblem, ProblemsPage as Problems, SortKey } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { clusterColumn } from "../parts/columns.tsx";
import { Choice } from "../parts/controls.tsx";
import { firstPage, type List } from "../parts/hub-table.tsx";
import { Age, Badge, SEVERITY_TONES, Unknown } from "../parts/marks.tsx";
import { Unlisted } from "../parts/problems.tsx";
import type { Column } from "../parts/table.tsx";
import { ListPage } from "./lists.tsx";

const COLUMNS: Column<FleetProblem, SortKey<"problems">>[] = [
  {
    title: "Severity",
    sortBy: "-severity",
    cell: ({ severity }) => <Badge tone={SEVERITY_TONES[severity]}>{severity}</Badge>,
  },
  clusterColumn(),
  {
    title: "Problem",
    kind: "text",
    sortBy: "kind",
    cell: ({ kind, subject, message }) => (
      <>
        <span className="own-line">
          <b title={kind}>{inWords(kind)}</b> <code>{subject}</code>
        </span>
        {message}
      </>
    ),
  },
  { title: "Since", sortBy: "-since", cell: ({ since }) => (since ? <Age time={since} /> : <Unknown />) },
];

const PROBLEMS: List<FleetProblem, Problems> = {
  what: "problems",
  columns: COLUMNS,
  keyOf: (row) => `${row.cluster} ${problemKey(row)}`,
  read: (hub, query) => firstPage(hub.problems(query)),
  footer: ({ omitted }) => <Unlisted count={omitted} />,
};

export function ProblemsPage(): ReactNode {
  const [severity] = useParam("severity");
  const [cluster, setCluster] = useParam("cluster");
  const tools = (
    <>
      {cluster && (
        <button type="button" className="chip" title="Show every cluster" onClick={() => setCluster("")}>
          × Only {cluster}
        </button>
      )}
      <Choice
        param="severity"
        label="Show"
        choices={{ notice: "All", warning: "Warnings and worse", critical: "Critical" }}
      />
    </>
  );
  return <ListPage list={PROBLEMS} order="Worst first" filters={{ cluster, severity }} tools={tools} />;
}
