/** What is wrong with a cluster, once, and what was checked and is well. */

import { plural } from "@fleetstat/core/format";
import { SEVERITY_TONES } from "@fleetstat/core/lists";
import { type Condition, type Conditions, countAtLeast, own, problemKey } from "@fleetstat/core/model";
import type { ClusterDetail } from "@fleetstat/core/protocol";
import { type ReactNode, useState } from "react";
import { Badge } from "../parts/marks.tsx";
import { ProblemSubject, ProblemText, Unlisted } from "../parts/problems.tsx";
import { Panel, sentence } from "../parts/states.tsx";

const FIRST_PROBLEMS = 20;

const CONDITION_SUBJECTS = {
  ApiServerReachable: "API server",
  NodesReady: "Nodes",
  NoDiskPressure: "Node disks",
  NoMemoryPressure: "Node memory",
  NoPIDPressure: "Processes",
  NetworkAvailable: "Network",
  NodesWell: "Node faults",
  SystemWorkloadsWorking: "System",
  QuotasHaveRoom: "Quotas",
  VolumesHaveRoom: "Volumes",
  KubeletStatsAvailable: "Measuring",
  ObjectsReadable: "Objects",
};

export function HealthPanel({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { problems = [], problemSummary, status, stale } = cluster;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? problems : problems.slice(0, FIRST_PROBLEMS);
  const total = countAtLeast(problemSummary, "Notice");
  return (
    <Panel title={`${total === 0 ? "No problems" : "Problems"}${cluster.partial ? " in your namespaces" : ""}`}>
      {shown.length > 0 && (
        <ul className="problems">
          {shown.map((problem) => (
            <li key={problemKey(problem)} title={problem.kind}>
              <Badge tone={SEVERITY_TONES[problem.severity]}>{problem.severity}</Badge>
              <span>
                <ProblemSubject cluster={cluster.name} problem={problem} />
              </span>
              <span>
                <ProblemText problem={problem} />
              </span>
            </li>
          ))}
        </ul>
      )}
      {shown.length < problems.length ? (
        <footer className="pager">
          <button type="button" onClick={() => setShowsAll(true)}>
            Show all {problems.length}
          </button>
        </footer>
      ) : (
        <Unlisted count={total - problems.length} />
      )}
      {status && <Checks conditions={status.conditions} stale={stale} />}
    </Panel>
  );
}

/** A condition that is False is left out, since the problems say the same and name the cause. */
function Checks({ conditions, stale }: { conditions: Conditions; stale: boolean }): ReactNode {
  const having = (status: Condition["status"]): [string, Condition][] =>
    Object.entries(conditions).filter(([, condition]) => condition.status === status);
  const [unknown, well] = [having("Unknown"), having("True")];
  const summary = [
    well.length > 0 && `${plural(well.length, "check")} passed${stale ? " in the last report" : ""}`,
    unknown.length > 0 && `not known: ${unknown.map(([type]) => subjectOf(type)).join(", ")}`,
  ];
  if (unknown.length + well.length === 0) return undefined;
  return (
    <details className="checks">
      <summary>{sentence(summary.filter(Boolean).join(" · "))}</summary>
      <ul className="problems">
        {[...unknown, ...well].map(([type, { status, message }]) => (
          <li key={type} title={type}>
            {status === "True" ? <Badge tone="good">Well</Badge> : <Badge tone="idle">Unknown</Badge>}
            <span>{subjectOf(type)}</span>
            <span className="muted">{sentence(message)}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}

const subjectOf = (type: string): string => own(CONDITION_SUBJECTS, type) ?? type;
