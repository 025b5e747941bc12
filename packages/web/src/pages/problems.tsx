import { inWords } from "@fleetstat/core/format";
import { PROBLEMS } from "@fleetstat/core/lists";
import type { FleetProblem, ProblemsPage as Problems } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { pageColumns } from "../parts/cells.tsx";
import { Chip, Choice } from "../parts/controls.tsx";
import { type Listing, listingOf } from "../parts/hub-table.tsx";
import { ProblemSubject } from "../parts/problems.tsx";
import { ListPage } from "./lists.tsx";

const LISTING: Listing<FleetProblem, Problems> = {
  ...listingOf(PROBLEMS),
  columns: pageColumns(PROBLEMS.columns, {
    cells: {
      Problem: (problem) => (
        <>
          <span className="own-line">
            <b title={problem.kind}>{inWords(problem.kind)}</b>{" "}
            <code>
              <ProblemSubject cluster={problem.cluster} problem={problem} />
            </code>
          </span>
          {problem.message}
        </>
      ),
    },
  }),
};

export function ProblemsPage(): ReactNode {
  const [severity] = useParam("severity");
  const [cluster] = useParam("cluster");
  const tools = (
    <>
      <Chip param="cluster" />
      <Choice
        param="severity"
        label="Show"
        choices={{ notice: "All", warning: "Warnings and worse", critical: "Critical" }}
      />
    </>
  );
  return <ListPage list={LISTING} order="Worst first" filters={{ cluster, severity }} tools={tools} />;
}
