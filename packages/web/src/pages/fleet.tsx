import { plural, showAmount, showEstimate, showNodeCounts } from "@fleetstat/core/format";
import { CLUSTERS, HEALTH_TONES } from "@fleetstat/core/lists";
import { countAtLeast, HEALTHS, type Health, lowerCase, problemKey } from "@fleetstat/core/model";
import type { Cluster, Fleet, Page } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { linkTo, useParam } from "../data/location.ts";
import { useLive } from "../data/queries.ts";
import { useReader } from "../data/reader.ts";
import { scrollToPart } from "../data/scroll.ts";
import { Capacity } from "../parts/capacity.tsx";
import { SelectorInput, useSelector } from "../parts/controls.tsx";
import { Gpus } from "../parts/gpus.tsx";
import { firstPage } from "../parts/hub-table.tsx";
import { Badge, ClusterName, HealthBadge } from "../parts/marks.tsx";
import { ProblemText } from "../parts/problems.tsx";
import { FragileClusters } from "../parts/resilience.tsx";
import { Empty, Loaded, Panel, Title } from "../parts/states.tsx";
import { ClusterTable } from "./cluster-table.tsx";

const ATTENTION = { problems: true, sortBy: "-health", limit: 6 };

export function FleetPage(): ReactNode {
  const { isAdmin } = useReader();
  const labelSelector = useSelector();
  const query = useLive(["fleet", labelSelector], async (hub) => {
    const [fleet, unwell] = await Promise.all([
      hub.fleet({ labelSelector }),
      firstPage(hub.list(CLUSTERS, { ...ATTENTION, labelSelector })),
    ]);
    return { fleet, unwell, isEmpty: fleet.clusters.total === 0 && !labelSelector };
  });
  const totals = query.data?.fleet;
  if (query.data?.isEmpty) {
    return (
      <>
        <Title>Fleet</Title>
        <div className="panel">
          <Empty title="No cluster has joined yet">
            {isAdmin ? <a href="#/add">Add the first one</a> : "An admin can add one."}
          </Empty>
        </div>
      </>
    );
  }
  return (
    <>
      <div className="heading">
        <Title>Fleet</Title>
        <p className="muted">
          {totals && `${plural(totals.clusters.total, "cluster")} · nodes: ${showNodeCounts(totals.nodeSummary)}`}
          {totals?.cost && ` · ${showEstimate(totals.cost)}`}
        </p>
        <div className="tools">
          <SelectorInput />
        </div>
      </div>
      <Loaded query={query}>
        {({ fleet, unwell }) => (
          <>
            <HealthStrip fleet={fleet} />
            <Capacity totals={fleet} />
            <StaleNote fleet={fleet} />
            <Attention unwell={unwell} labelSelector={labelSelector} />
            <FragileClusters labelSelector={labelSelector} />
            <Gpus labelSelector={labelSelector} />
          </>
        )}
      </Loaded>
      <ClusterTable labelSelector={labelSelector} />
    </>
  );
}

function HealthStrip({ fleet: { clusters } }: { fleet: Fleet }): ReactNode {
  const [chosen, choose] = useParam("health");
  const countOf = (health: Health): number => clusters[lowerCase(health)];
  return (
    <section className="panel health" aria-label="Health">
      <div className="counts">
        {HEALTHS.map((health) => (
          <button
            key={health}
            type="button"
            className={countOf(health) ? "" : "none"}
            aria-pressed={chosen === health}
            onClick={() => {
              choose(chosen === health ? "" : health);
              if (chosen !== health) scrollToPart("clusters");
            }}
          >
            <span className="figure">{countOf(health).toLocaleString()}</span>
            <Badge tone={HEALTH_TONES[health]}>{health}</Badge>
          </button>
        ))}
      </div>
      <div className="strip" aria-hidden="true">
        {HEALTHS.filter(countOf).map((health) => (
          <span key={health} className={HEALTH_TONES[health]} style={{ flexGrow: countOf(health) }} />
        ))}
      </div>
    </section>
  );
}

function StaleNote({ fleet: { stale } }: { fleet: Fleet }): ReactNode {
  const { cpu, memory } = stale.resources.allocatable;
  if (stale.nodeSummary.total === 0) return undefined;
  return (
    <p className="note">
      <strong>Stale, and not counted above:</strong> {plural(stale.nodeSummary.total, "node")} with{" "}
      {showAmount("cpu", cpu)} cores and {showAmount("memory", memory)} of memory, in clusters whose figures are not
      current.
    </p>
  );
}

function Attention({ unwell, labelSelector }: { unwell: Page<Cluster>; labelSelector: string }): ReactNode {
  const { items, total = 0 } = unwell;
  if (total === 0) return undefined;
  const tools = (
    <>
      {total > items.length && (
        <span className="muted">
          The worst {items.length} of {plural(total, "cluster")}
        </span>
      )}
      <a href={linkTo("/problems", { l: labelSelector })}>See all problems</a>
    </>
  );
  return (
    <Panel title="Needs attention" tools={tools}>
      <ul className="problems">
        {items.map((cluster) => (
          <li key={cluster.name}>
            <HealthBadge health={cluster.health} />
            <span>
              <ClusterName name={cluster.name} silence={cluster.silence} />
            </span>
            <span>
              {cluster.problemSummary?.worst
                .filter(({ severity }) => severity !== "Notice" || cluster.health === "Pending")
                .map((problem) => (
                  <span key={problemKey(problem)} className="own-line">
                    <code>{problem.subject}</code> <ProblemText problem={problem} />
                  </span>
                ))}
              <MoreProblems cluster={cluster} />
            </span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

function MoreProblems({ cluster: { name, problemSummary } }: { cluster: Cluster }): ReactNode {
  const more = countAtLeast(problemSummary, "Warning") - (problemSummary?.worst.length ?? 0);
  return (
    more > 0 && (
      <a href={linkTo("/problems", { cluster: name, severity: "warning" })}>and {more.toLocaleString()} more</a>
    )
  );
}
