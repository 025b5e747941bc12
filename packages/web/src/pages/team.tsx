/** Where the page opens for someone who sees only a team's namespaces. */

import { CLUSTERS, notesOf, PROBLEMS, SEVERITY_TONES, WORKLOADS } from "@fleetstat/core/lists";
import type { Cluster, ProblemsPage } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useLive } from "../data/queries.ts";
import { Search } from "../parts/controls.tsx";
import { firstPage, HubTable } from "../parts/hub-table.tsx";
import { placedListing } from "../parts/lists.tsx";
import { Badge, ClusterName, HealthBadge } from "../parts/marks.tsx";
import { ProblemSubject, ProblemText } from "../parts/problems.tsx";
import { Empty, Loaded, Panel, Title } from "../parts/states.tsx";

const FIRST_PROBLEMS = 8;
const FIRST_CLUSTERS = 24;

export function TeamPage(): ReactNode {
  const query = useLive(["team"], (hub) =>
    Promise.all([
      firstPage(hub.list(CLUSTERS, { sortBy: "-health", limit: FIRST_CLUSTERS })),
      firstPage(hub.list(PROBLEMS, { offset: 0, limit: FIRST_PROBLEMS })),
    ]),
  );
  return (
    <>
      <Title>Your namespaces</Title>
      <Loaded query={query}>
        {([clusters, problems]) =>
          clusters.items.length === 0 ? (
            <div className="panel">
              <Empty title="No namespace is yours yet">None that the hub knows has the labels of your access.</Empty>
            </div>
          ) : (
            <>
              <Clusters clusters={clusters.items} total={clusters.total} />
              <Problems problems={problems} />
              <Panel title="Workloads" tools={<Search what="workloads" />}>
                <HubTable list={placedListing(WORKLOADS)} />
              </Panel>
            </>
          )
        }
      </Loaded>
    </>
  );
}

function Clusters({ clusters, total = 0 }: { clusters: Cluster[]; total?: number }): ReactNode {
  return (
    <section className="panel runs-in" aria-label="Clusters">
      <h2>They run in</h2>
      {clusters.map(({ name, stale, silence, health, version }) => (
        <span key={name}>
          <ClusterName name={name} stale={stale} silence={silence} /> <HealthBadge health={health} />{" "}
          <span className="muted">{version}</span>
        </span>
      ))}
      {total > clusters.length && <span className="muted">and {total - clusters.length} more, no worse off</span>}
    </section>
  );
}

function Problems({ problems }: { problems: ProblemsPage }): ReactNode {
  const { items, total = 0 } = problems;
  const note = notesOf(PROBLEMS, problems);
  const none = note ? "No known problems" : "No problems";
  return (
    <Panel
      title={total > 0 ? "Problems" : none}
      tools={total > items.length && <a href="#/problems">See all {total}</a>}
    >
      {items.length > 0 && (
        <ul className="problems">
          {items.map((problem) => (
            <li key={PROBLEMS.keyOf(problem)} title={problem.kind}>
              <Badge tone={SEVERITY_TONES[problem.severity]}>{problem.severity}</Badge>
              <span>
                <ClusterName name={problem.cluster} stale={problem.stale} silence={problem.silence} />
              </span>
              <span>
                <code>
                  <ProblemSubject cluster={problem.cluster} problem={problem} />
                </code>{" "}
                <ProblemText problem={problem} />
              </span>
            </li>
          ))}
        </ul>
      )}
      {note && <p className="pager muted">{note}</p>}
    </Panel>
  );
}
