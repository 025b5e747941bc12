import { showEstimate, showNodeCounts } from "@fleetstat/core/format";
import { formatAge } from "@fleetstat/core/model";
import type { ClusterDetail, Forecast } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { useLive } from "../data/queries.ts";
import { Capacity } from "../parts/capacity.tsx";
import { Chart } from "../parts/chart.tsx";
import { Choice, useChoice } from "../parts/controls.tsx";
import { Gpus } from "../parts/gpus.tsx";
import { Age, HealthBadge, LabelList } from "../parts/marks.tsx";
import { Empty, Loaded, Panel, Title } from "../parts/states.tsx";
import { ClusterContents } from "./cluster-contents.tsx";
import { HealthPanel } from "./cluster-health.tsx";
import { ClusterMap } from "./cluster-map.tsx";
import { ClusterSilence } from "./cluster-silence.tsx";

const PERIODS = { "1d": "Day", "14d": "2 weeks", "365d": "Year" };

export function ClusterPage({ name }: { name: string }): ReactNode {
  const query = useLive(["cluster"], (hub) => hub.cluster(name), name);
  const cluster = query.error ? undefined : query.data;
  return (
    <>
      <div className="heading">
        <Title>{name}</Title>
        {cluster && (
          <>
            <HealthBadge health={cluster.health} />
            <LabelList labels={cluster.labels} />
            <ClusterSilence cluster={cluster} />
          </>
        )}
      </div>
      <Loaded query={query}>
        {(loaded) => (loaded.partial ? <SharedCluster cluster={loaded} /> : <Cluster cluster={loaded} />)}
      </Loaded>
    </>
  );
}

/** For a reader who sees only some of its namespaces. */
function SharedCluster({ cluster }: { cluster: ClusterDetail }): ReactNode {
  return (
    <>
      <p className="muted facts">Kubernetes {cluster.version ?? "unknown"} · only your namespaces are shown</p>
      {cluster.stale && <StaleNote />}
      <HealthPanel cluster={cluster} />
      <ClusterContents cluster={cluster.name} isPartial />
    </>
  );
}

function StaleNote(): ReactNode {
  return (
    <p className="note">
      <strong>These figures are stale.</strong> They are the last that the agent could report.
    </p>
  );
}

function Cluster({ cluster }: { cluster: ClusterDetail }): ReactNode {
  const { name, status, stale, connected, lastSeen, lastConfirmed, lastReport, forgetAfterMs } = cluster;
  return (
    <>
      <p className="muted facts">
        {status && (
          <>
            Kubernetes {status.cluster.version ?? "unknown"} · nodes: {showNodeCounts(status.nodeSummary)} ·{" "}
          </>
        )}
        {cluster.cost && `${showEstimate(cluster.cost)} · `}
        {connected || !lastSeen ? (
          "agent connected"
        ) : (
          <>
            agent last heard <Age time={lastSeen} />
          </>
        )}
        {lastConfirmed && (
          <>
            {" "}
            · figures from <Age time={lastConfirmed} />
          </>
        )}
        {lastReport && (
          <>
            {" "}
            · last change <Age time={lastReport} />
          </>
        )}
        {forgetAfterMs && ` · deleted after ${formatAge(forgetAfterMs)} Offline`}
      </p>
      {stale && status && <StaleNote />}
      <HealthPanel cluster={cluster} />
      {status && (
        <>
          <Capacity totals={status} forecast={cluster.forecast} />
          <Gpus cluster={name} />
          <HistoryPanel name={name} limits={cluster.forecast?.limits} />
          <ClusterMap cluster={name} status={status} />
          <ClusterContents cluster={name} />
        </>
      )}
    </>
  );
}

function HistoryPanel({ name, limits }: { name: string; limits: Forecast["limits"] }): ReactNode {
  const since = useChoice("since", PERIODS);
  const query = useLive(["history", since], (hub) => hub.history({ cluster: name, since }), name);
  return (
    <Panel title="History" tools={<Choice param="since" label="Period" choices={PERIODS} />}>
      <Loaded query={query}>
        {(history) =>
          history.items.length < 2 ? (
            <Empty title="Too little history yet">The hub takes a sample every 15 minutes.</Empty>
          ) : (
            <div className="halves charts">
              <Chart history={history} resource="cpu" title="CPU, in cores" limit={limits?.cpu} />
              <Chart history={history} resource="memory" title="Memory" limit={limits?.memory} />
              {history.items.some(({ allocatable }) => allocatable.gpus) && (
                <Chart history={history} resource="gpus" title="Whole GPUs" />
              )}
            </div>
          )
        }
      </Loaded>
    </Panel>
  );
}
