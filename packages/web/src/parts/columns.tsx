import { inWords, showDays, showNodeState, showPercent, showQuotaKey, showVolumeNote } from "@fleetstat/core/format";
import { FILLING_SOON_DAYS, nodeSeverity, own, quotaKeys, tightestKey, volumePercents } from "@fleetstat/core/model";
import type {
  FleetEvent,
  NodeStatus,
  Placed,
  PlacedVolume,
  QuotaStatus,
  Silence,
  SortKey,
} from "@fleetstat/core/protocol";
import { Age, Amount, Badge, ClusterName, Fullness, None, Share, type Tone, Unknown } from "./marks.tsx";
import type { Column } from "./table.tsx";

export const nodeTone = (node: NodeStatus): Tone =>
  (["good", "idle", "warn", "bad"] as const)[nodeSeverity(node)] ?? "bad";

function text<Row, Key extends string>(
  title: string,
  sortBy: Key,
  read: (row: Row) => string | undefined,
  kind: Column<Row>["kind"] = "minor",
): Column<Row, Key> {
  return { title, kind, sortBy, cell: (row) => read(row) || <None /> };
}

export function nameColumn<Row extends { name: string }>(title: string): Column<Row, "name"> {
  return { title, kind: "name", sortBy: "name", cell: ({ name }) => name };
}

export function amount<Row, Key extends string>(
  title: string,
  key: Key,
  resource: string,
  read: (row: Row) => string | undefined,
  kind: Column<Row>["kind"] = "number",
): Column<Row, Key> {
  return { title, kind, sortBy: `-${key}`, cell: (row) => <Amount resource={resource} quantity={read(row)} /> };
}

export function requestedColumns<Row>(
  read: (row: Row) => Pick<NodeStatus, "requested" | "allocatable"> | undefined,
): Column<Row, "cpu" | "memory" | "pods">[] {
  const titles = { cpu: "CPU requested", memory: "Memory requested", pods: "Pods" };
  return (["cpu", "memory", "pods"] as const).map((resource) => ({
    title: titles[resource],
    kind: resource === "pods" ? "minor" : undefined,
    sortBy: `-${resource}`,
    cell: (row) => (
      <Share resource={resource} part={read(row)?.requested[resource]} whole={read(row)?.allocatable[resource]} />
    ),
  }));
}

export function clusterColumn<Row extends { cluster: string; stale?: boolean; silence?: Silence }>(
  tab?: string,
): Column<Row, "cluster"> {
  return {
    title: "Cluster",
    kind: "name",
    sortBy: "cluster",
    cell: ({ cluster, stale, silence }) => <ClusterName name={cluster} stale={stale} silence={silence} tab={tab} />,
  };
}

export function asOfColumn<Row extends { lastConfirmed?: string }>(): Column<Row, "lastConfirmed"> {
  return {
    title: "As of",
    kind: "minor",
    sortBy: "lastConfirmed",
    cell: ({ lastConfirmed }) => (lastConfirmed ? <Age time={lastConfirmed} /> : <Unknown />),
  };
}

export const nodeColumns: Column<Placed<"nodes">, SortKey<"nodes">>[] = [
  nameColumn("Node"),
  {
    title: "Status",
    sortBy: "-status",
    kind: "name",
    cell: (node) => <Badge tone={nodeTone(node)}>{showNodeState(node).replaceAll(",", ", ")}</Badge>,
  },
  ...requestedColumns<Placed<"nodes">>((node) => node),
  text("Zone", "zone", ({ zone }) => zone),
  text("Type", "instanceType", ({ instanceType }) => instanceType),
  text("Kubelet", "kubeletVersion", ({ kubeletVersion }) => kubeletVersion),
  text("Runtime", "runtime", ({ runtime }) => runtime),
];

export const quotaColumns: Column<Placed<"quotas">, SortKey<"quotas">>[] = [
  nameColumn("Quota"),
  { title: "Full", sortBy: "-percent", cell: ({ percent }) => <Fullness percent={percent} /> },
  {
    title: "Tightest key",
    kind: "name",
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
    sortBy: "-outOfSync",
    kind: "name",
    cell: ({ outOfSync }) =>
      outOfSync ? <Badge tone="warn">Out of sync: {outOfSync.join(", ")}</Badge> : <Unknown>In sync</Unknown>,
  },
];

export const volumeColumns: Column<PlacedVolume, SortKey<"volumes">>[] = [
  nameColumn("Volume"),
  { title: "Full", sortBy: "-percent", cell: ({ percent }) => <Fullness percent={percent} /> },
  {
    title: "Full in",
    sortBy: "daysUntilFull",
    cell: ({ daysUntilFull: days }) =>
      days === undefined ? (
        <None />
      ) : (
        <Badge tone={days <= FILLING_SOON_DAYS ? "warn" : "idle"}>{showDays(days)}</Badge>
      ),
  },
  amount("Used", "used", "storage", ({ used }) => used),
  amount("Size", "size", "storage", ({ capacity, requested }) => capacity ?? requested),
  {
    title: "Inodes",
    kind: "number minor",
    sortBy: "-inodes",
    cell: (volume) => (volume.inodes ? showPercent(volumePercents(volume).inodes) : <None />),
  },
  text("Class", "storageClass", ({ storageClass }) => storageClass),
  text("Note", "note", showVolumeNote, "name"),
];

function eventTone({ type, severity }: FleetEvent): Tone {
  if (severity === "Warning") return "warn";
  return type === "ProblemOpened" ? "idle" : "good";
}

export const eventColumns: Column<FleetEvent, SortKey<"events">>[] = [
  { title: "When", sortBy: "-time", cell: ({ time }) => <Age time={time} /> },
  {
    title: "Event",
    sortBy: "type",
    cell: (event) => <Badge tone={eventTone(event)}>{inWords(event.type)}</Badge>,
  },
  { title: "Details", kind: "text", cell: ({ message }) => message },
];
