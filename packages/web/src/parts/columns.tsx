import {
  inWords,
  mergeEvents,
  showDays,
  showNodeState,
  showPercent,
  showQuotaKey,
  showVolumeNote,
} from "@fleetstat/core/format";
import {
  FILLING_SOON_DAYS,
  type Named,
  nodeSeverity,
  own,
  percentOf,
  quotaKeys,
  tightestKey,
  toUnits,
  volumePercents,
} from "@fleetstat/core/model";
import type { FleetEvent, NamespaceStatus, NodeStatus, QuotaStatus, VolumeStatus } from "@fleetstat/core/protocol";
import { Age, Amount, Badge, ClusterName, Fullness, Share, type Tone, Unknown } from "./marks.tsx";
import type { Column } from "./table.tsx";

type Volume = Named<VolumeStatus> & { daysUntilFull?: number };

export const nodeTone = (node: NodeStatus): Tone =>
  (["good", "idle", "warn", "bad"] as const)[nodeSeverity(node)] ?? "bad";

function text<Row>(title: string, read: (row: Row) => string | undefined, kind?: "minor"): Column<Row> {
  return { title, kind, cell: (row) => read(row) || <Unknown>–</Unknown>, sort: read };
}

function amount<Row>(
  title: string,
  resource: string,
  read: (row: Row) => string | undefined,
  kind: Column<Row>["kind"] = "number",
): Column<Row> {
  return {
    title,
    kind,
    cell: (row) => <Amount resource={resource} quantity={read(row)} />,
    sort: (row) => toUnits(read(row)),
  };
}

export function requestedColumns<Row>(
  read: (row: Row) => Pick<NodeStatus, "requested" | "allocatable"> | undefined,
): Column<Row>[] {
  return Object.entries({ cpu: "CPU requested", memory: "Memory requested", pods: "Pods" }).map(
    ([resource, title]) => ({
      title,
      kind: resource === "pods" ? "minor" : undefined,
      cell: (row) => (
        <Share resource={resource} part={read(row)?.requested[resource]} whole={read(row)?.allocatable[resource]} />
      ),
      sort: (row) => percentOf(read(row)?.requested[resource], read(row)?.allocatable[resource]),
    }),
  );
}

export function clusterColumn<Row extends { cluster: string; stale?: boolean }>(tab?: string): Column<Row> {
  return {
    title: "Cluster",
    cell: ({ cluster, stale }) => <ClusterName name={cluster} stale={stale} tab={tab} />,
    sort: ({ cluster }) => cluster,
  };
}

export function asOfColumn<Row extends { lastConfirmed?: string }>(): Column<Row> {
  return {
    title: "As of",
    kind: "minor",
    cell: ({ lastConfirmed }) => (lastConfirmed ? <Age time={lastConfirmed} /> : <Unknown />),
    sort: ({ lastConfirmed }) => (lastConfirmed ? -Date.parse(lastConfirmed) : undefined),
  };
}

/** The hub lists them newest first. */
export const mergedEvents = (events: FleetEvent[]): FleetEvent[] => mergeEvents(events.toReversed()).reverse();

export const nodeColumns: Column<Named<NodeStatus>>[] = [
  text("Node", ({ name }) => name),
  {
    title: "Status",
    cell: (node) => <Badge tone={nodeTone(node)}>{showNodeState(node).replaceAll(",", ", ")}</Badge>,
    sort: nodeSeverity,
  },
  ...requestedColumns<Named<NodeStatus>>((node) => node),
  text("Zone", ({ zone }) => zone, "minor"),
  text("Type", ({ instanceType }) => instanceType, "minor"),
  text("Kubelet", ({ kubeletVersion }) => kubeletVersion, "minor"),
  text("Runtime", ({ runtime }) => runtime, "minor"),
];

export const namespaceColumns: Column<Named<NamespaceStatus>>[] = [
  text("Namespace", ({ name }) => name),
  amount("Pods", "pods", ({ requested }) => requested.pods),
  amount("Pending", "pods", ({ pending }) => pending?.pods ?? "0", "number minor"),
  amount("CPU requested", "cpu", ({ requested }) => requested.cpu),
  amount("CPU used", "cpu", ({ used }) => used?.cpu),
  amount("Memory requested", "memory", ({ requested }) => requested.memory),
  amount("Memory used", "memory", ({ used }) => used?.memory),
  amount("Storage claimed", "storage", ({ storage }) => storage?.requested ?? "0", "number minor"),
];

export const quotaColumns: Column<Named<QuotaStatus>>[] = [
  text("Quota", ({ name }) => name),
  { title: "Full", cell: ({ percent }) => <Fullness percent={percent} />, sort: ({ percent }) => percent },
  {
    title: "Tightest key",
    cell: (quota) => <code title={quotaKeys(quota).map(showQuotaKey).join("\n")}>{tightestKey(quota)?.key}</code>,
  },
  ...(["used", "observed", "hard"] as const).map(
    (figure): Column<QuotaStatus> => ({
      title: { used: "Used", observed: "Counted by the agent", hard: "Limit" }[figure],
      kind: figure === "observed" ? "number minor" : "number",
      cell: (quota) => (
        <Amount
          resource={tightestKey(quota)?.key ?? ""}
          quantity={figure === "hard" ? tightestKey(quota)?.hard : own(quota[figure], tightestKey(quota)?.key ?? "")}
        />
      ),
    }),
  ),
  {
    title: "Status",
    cell: ({ outOfSync }) =>
      outOfSync ? <Badge tone="warn">Out of sync: {outOfSync.join(", ")}</Badge> : <Unknown>In sync</Unknown>,
    sort: ({ outOfSync }) => outOfSync?.length,
  },
];

export const volumeColumns: Column<Volume>[] = [
  text("Volume", ({ name }) => name),
  { title: "Full", cell: ({ percent }) => <Fullness percent={percent} />, sort: ({ percent }) => percent },
  {
    title: "Full in",
    cell: ({ daysUntilFull: days }) =>
      days === undefined ? (
        <Unknown>–</Unknown>
      ) : (
        <Badge tone={days <= FILLING_SOON_DAYS ? "warn" : "idle"}>{showDays(days)}</Badge>
      ),
    sort: ({ daysUntilFull }) => (daysUntilFull === undefined ? undefined : -daysUntilFull),
  },
  amount("Used", "storage", ({ used }) => used),
  amount("Size", "storage", ({ capacity, requested }) => capacity ?? requested),
  {
    title: "Inodes",
    kind: "number minor",
    cell: (volume) => (volume.inodes ? showPercent(volumePercents(volume).inodes) : <Unknown>–</Unknown>),
    sort: (volume) => volumePercents(volume).inodes,
  },
  text("Class", ({ storageClass }) => storageClass, "minor"),
  text("Note", showVolumeNote),
];

export const eventColumns: Column<FleetEvent>[] = [
  { title: "When", cell: ({ time }) => <Age time={time} />, sort: ({ time }) => Date.parse(time) },
  {
    title: "Event",
    cell: ({ type, severity }) => <Badge tone={severity === "Warning" ? "warn" : "good"}>{inWords(type)}</Badge>,
    sort: ({ type }) => type,
  },
  { title: "Details", kind: "text", cell: ({ message }) => message },
];
