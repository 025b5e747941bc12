import { collectAll } from "@fleetstat/client";
import { figuresAgeMs, plural, showProblemCounts, showShare } from "@fleetstat/core/format";
import { CLUSTERS, FLEET_GROUPS, LABEL_KEYS } from "@fleetstat/core/lists";
import { countAtLeast, own } from "@fleetstat/core/model";
import type { Cluster, FleetGroup, Page } from "@fleetstat/core/protocol";
import { type ReactNode, useContext } from "react";
import { DoubtContext } from "../data/live.ts";
import { linkTo, useParam } from "../data/location.ts";
import { useLive } from "../data/queries.ts";
import { pageColumns } from "../parts/cells.tsx";
import { Search, Switch } from "../parts/controls.tsx";
import { firstPage, HubTable, type Listing } from "../parts/hub-table.tsx";
import { Age, LabelList, None, Unknown } from "../parts/marks.tsx";
import { Panel } from "../parts/states.tsx";

const COLUMNS = pageColumns(CLUSTERS.columns, {
  cells: {
    Seen: (cluster) => <Seen cluster={cluster} />,
    Labels: ({ labels }) => <LabelList labels={labels} />,
    Problems: ({ name, problemSummary: counts }) =>
      countAtLeast(counts, "Notice") > 0 ? (
        <a href={linkTo("/problems", { cluster: name })} title={showProblemCounts(counts)}>
          {countAtLeast(counts, "Notice")}
        </a>
      ) : (
        <None />
      ),
  },
});

/** `by` is the label that the answer was grouped by, which may no longer be the one that is chosen. */
type GroupedClusters = Page<Cluster> & { by?: string; totals?: FleetGroup[] };

const LISTING: Listing<Cluster, GroupedClusters> = {
  what: CLUSTERS.path,
  columns: COLUMNS,
  keyOf: CLUSTERS.keyOf,
  sortBy: "-health",
  read: async (hub, query) => {
    const { groupBy, labelSelector, search, health, problems } = query;
    if (!groupBy) return firstPage(hub.list(CLUSTERS, query));
    const [page, totals] = await Promise.all([
      firstPage(hub.list(CLUSTERS, query)),
      collectAll(hub.list(FLEET_GROUPS, { by: groupBy, labelSelector, search, health, problems })),
    ]);
    return { ...page, by: String(groupBy), totals };
  },
  groups: ({ by, totals }) =>
    by === undefined
      ? undefined
      : {
          of: ({ labels }) => own(labels, by),
          heading: (value) => (
            <>
              {value === undefined ? `No ${by}` : `${by}=${value}`}{" "}
              <span className="muted">{showGroup(totals?.find(({ group }) => group === value))}</span>
            </>
          ),
        },
};

function showGroup(group: FleetGroup | undefined): string {
  if (!group) return "";
  const { requested, allocatable } = group.resources;
  const staleNodes = group.stale.nodeSummary.total;
  const parts = [
    plural(group.clusters.total, "cluster"),
    allocatable.cpu && `CPU ${showShare("cpu", requested.cpu ?? "0", allocatable.cpu)}`,
    allocatable.memory && `memory ${showShare("memory", requested.memory ?? "0", allocatable.memory)}`,
    staleNodes > 0 && `${plural(staleNodes, "stale node")} not counted`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function Seen({ cluster: { connected, lastSeen, lastConfirmed } }: { cluster: Cluster }): ReactNode {
  const doubt = useContext(DoubtContext);
  if (!lastSeen) return <Unknown />;
  const now = Date.now();
  const lags = figuresAgeMs({ lastSeen: connected ? new Date(now).toISOString() : lastSeen, lastConfirmed }, now);
  const seenAt = connected ? doubt?.since : lastSeen;
  return (
    <>
      {seenAt === undefined ? <Unknown>now</Unknown> : <Age time={seenAt} />}
      {lags !== undefined && lastConfirmed && (
        <small className="muted own-line">
          figures <Age time={lastConfirmed} />
        </small>
      )}
    </>
  );
}

export function ClusterTable({ labelSelector }: { labelSelector: string }): ReactNode {
  const [health] = useParam("health");
  const [problems] = useParam("problems");
  const [groupBy, setGroupBy] = useParam("by");
  const labels = useLive(["labels", labelSelector], (hub) => collectAll(hub.list(LABEL_KEYS, { labelSelector })));
  const keys = new Set([...(labels.data ?? []).map(({ key }) => key), groupBy].filter(Boolean));
  const tools = (
    <>
      <Switch param="problems">Problems only</Switch>
      <select aria-label="Group by label" value={groupBy} onChange={(event) => setGroupBy(event.target.value)}>
        <option value="">No grouping</option>
        {[...keys].map((key) => (
          <option key={key} value={key}>
            By {key}
          </option>
        ))}
      </select>
      <Search what="clusters" />
    </>
  );
  return (
    <Panel id="clusters" title={health ? `${health} clusters` : "Clusters"} tools={tools}>
      <HubTable list={LISTING} filters={{ labelSelector, health, problems: problems && "true", groupBy }} />
    </Panel>
  );
}
