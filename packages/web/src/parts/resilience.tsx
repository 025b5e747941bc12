import { CHANGED_SINCE, plural, showRemedy, showSurvives, showWorst } from "@fleetstat/core/format";
import { LOSSES, RESILIENCE, VERDICT_TONES } from "@fleetstat/core/lists";
import type { Resilience, Survival } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { linkTo } from "../data/location.ts";
import { useLive } from "../data/queries.ts";
import { pageColumns } from "./cells.tsx";
import { firstPage } from "./hub-table.tsx";
import { Age, Badge, ClusterName, None } from "./marks.tsx";
import { Loaded, Panel, sentence } from "./states.tsx";
import { Table } from "./table.tsx";

const WORST = { problems: true, limit: 6 };

interface LossProps {
  cluster: string;
  loss: (typeof LOSSES)[number];
  survival: Survival | undefined;
}

/** Its link plays the loss out on the cluster's node map. */
function Loss({ cluster, loss, survival }: LossProps): ReactNode {
  if (!survival) return <None />;
  const { verdict, worst, reason, remedy } = survival;
  return (
    <>
      <Badge tone={VERDICT_TONES[verdict]}>{sentence(showSurvives(survival))}</Badge>{" "}
      {worst && (
        <span>
          · worst: <a href={linkTo(`/clusters/${cluster}`, { whatif: "lose", [loss]: worst })}>{showWorst(survival)}</a>
        </span>
      )}
      {reason && <small className="own-line muted">{reason}</small>}
      {remedy && (
        <small className="own-line">
          To survive any {loss}: {showRemedy(remedy)}.
        </small>
      )}
    </>
  );
}

function Outdated({ resilience }: { resilience: Resilience | undefined }): ReactNode {
  if (!resilience?.outdated || !resilience.asOf) return undefined;
  return (
    <small className="own-line muted">
      As of <Age time={resilience.asOf} />; {CHANGED_SINCE}.
    </small>
  );
}

export const RESILIENCE_COLUMNS = pageColumns(RESILIENCE.columns, {
  cells: {
    Cluster: (row) => (
      <>
        <ClusterName name={row.cluster} stale={row.stale} />
        <Outdated resilience={row} />
        {row.whyUnknown && <small className="own-line muted">{sentence(row.whyUnknown)}.</small>}
      </>
    ),
    "Survives a node": (row) => <Loss cluster={row.cluster} loss="node" survival={row.node} />,
    "Survives a zone": (row) => <Loss cluster={row.cluster} loss="zone" survival={row.zone} />,
  },
});

/** Absent while every cluster that has said would survive. */
export function FragileClusters({ labelSelector }: { labelSelector: string }): ReactNode {
  const query = useLive(["resilience", labelSelector], (hub) =>
    firstPage(hub.list(RESILIENCE, { ...WORST, labelSelector })),
  );
  if (!query.error && !query.data?.items.length) return undefined;
  const { items = [], total = 0 } = query.data ?? {};
  const tools = total > items.length && (
    <span className="muted">
      The worst {items.length} of {plural(total, "cluster")}
    </span>
  );
  return (
    <Panel title="May not survive a loss" tools={tools}>
      <Loaded query={query}>
        {(page) => (
          <Table what="fragile clusters" columns={RESILIENCE_COLUMNS} rows={page.items} keyOf={RESILIENCE.keyOf} />
        )}
      </Loaded>
    </Panel>
  );
}

export function ResilienceFacts({ cluster, resilience }: { cluster: string; resilience?: Resilience }): ReactNode {
  const losses = LOSSES.filter((loss) => resilience?.[loss]);
  if (losses.length === 0) return undefined;
  return (
    <div className="survivals">
      {losses.map((loss) => (
        <p key={loss}>
          <b>Survives a {loss}</b> <Loss cluster={cluster} loss={loss} survival={resilience?.[loss]} />
        </p>
      ))}
      <Outdated resilience={resilience} />
    </div>
  );
}
