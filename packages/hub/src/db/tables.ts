import type { Health, Labels, Problem, ProblemList } from "@fleetstat/core/model";
import type { Collection, FleetEvent, Role, Silence, StatusSummary } from "@fleetstat/core/protocol";
import { type Generated, type Kysely, type RawBuilder, sql } from "kysely";

/** Times are milliseconds since 1970, by the hub's clock. */
export interface StoredCluster {
  name: string;
  clusterId: string;
  credentialHash: string;
  credentialAt: number;
  enrolledAt: number;
  revokedAt: number | null;
  conflict: StoredConflict | null;
  /** Each source's labels are kept apart, because the operator's win over the token's, and those over the agent's. */
  labels: { agent: Labels; token: Labels; operator: Labels };
  /** The last one, which may have ended. */
  silence: Silence | null;
  /** The same, by namespace. */
  namespaceSilences: Record<string, Silence> | null;
  /** From its join token. Absent for a cluster that is meant to stay. */
  forgetAfterMs: number | null;

  /** As it was judged at the last write. Absent in a database from before there were events. */
  health: Health | null;

  revision: number;
  digest: string | null;
  /** The status document without its per-object maps, which are rows of `entries`. */
  summary: StatusSummary | null;
  entryBytes: number;
  reportedAt: number | null;
  /** Written with a report, with a connection's first confirmation and at its end, and never for a routine check-in. */
  confirmedAt: number | null;
  /** When it turns Offline unless its agent has confirmed the figures by then. Absent once it has. */
  confirmBy: number | null;
  /** Why the agent's last report is not the stored one. */
  reportError: ReportError | null;

  /** The problems that release 0.1 stored beside a document that lists none. They go with that document. */
  derived: { problems: ProblemList } | null;
  /** The problems that its history, or the calendar, shows coming. */
  forecasts: Problem[] | null;
  /** What the log of events has said of it so far. Absent until the first write after an upgrade. */
  ledger: LastEmitted | null;

  /** The hub process that has the agent's socket, and with it the lease. */
  holder: string | null;
  /** The agent process at the other end. */
  instance: string | null;
  /** Grows with each change of hands. A write that names an older one is refused. */
  epoch: number;
  /** Written when the socket opens, reports or closes, and never for a ping. */
  seenAt: number;
  /** When it turns Offline, unless it has a holder by then. */
  offlineAt: number;
}

export interface StoredConflict {
  reason: string;
  message: string;
  since: number;
  lastAt: number;
  shown: boolean;
  /** Who was refused for claiming its name, id or credential, and when last. No reader of the cluster is shown them. */
  claimants?: (Identity & { at: number })[];
}

export type Identity = Pick<StoredCluster, "name" | "clusterId">;

export interface ReportError {
  /**
   * `refused` is the report's fault, and `unstored` the hub's. With `reading`, the agent has none to send yet. With
   * `missed`, no hub was there to take any for a long time, or the database is an old backup.
   */
  kind: "refused" | "unstored" | "reading" | "missed";
  message: string;
  since: number;
}

export interface LastEmitted {
  health: Health | null;
  /** The statuses of those that are not True. */
  conditions: Record<string, string>;
  /** By key. Only a problem that must outlast an agent's restart has its message. */
  open: Record<string, Pick<Problem, "severity" | "kind" | "subject" | "since"> & { message?: string }>;
  /** The problems that have ended lately, and so may be flapping, by key. */
  unsteady: Record<string, Unsteady>;
  /** The version that kubelets were last said to be going to. */
  kubeletsTo?: string;
  /** The nodes that a pool was last said to have, for each that has changed since by too little to tell of. */
  poolSizes?: Record<string, number>;
  /** When the silence that the log has told of began. Absent when it has told of its end. */
  silencedSince?: string;
  /** The same, by namespace. */
  namespacesSilencedSince?: Record<string, string>;
  /** A digest of what the outbox was last given. Absent when that had no problems. */
  standing?: string;
  /** The hub process to which the agent last confirmed its figures, and since when. That is 0 for a cluster's first. */
  watch?: { hub: string; since: number };
  /** When time alone calls for the next write. */
  dueAt?: number;
}

export interface Unsteady {
  present: boolean;
  changedAt: number;
  /** How long it must stay away before it counts as resolved. Absent until it has come back once. */
  holdMs?: number;
}

/** The columns that are stored as JSON. */
export const JSON_COLUMNS = [
  "labels",
  "silence",
  "namespaceSilences",
  "summary",
  "conflict",
  "reportError",
  "derived",
  "forecasts",
  "ledger",
] as const;
type JsonColumn = (typeof JSON_COLUMNS)[number];

export type ClusterRow = Omit<StoredCluster, JsonColumn> & Record<JsonColumn, string | null>;

export interface EntryRow {
  /** Cluster, kind and name, with a space between them: a cluster's entries are one range of the key. */
  id: string;
  kind: Collection;
  /** Lists come in this order, so the worst entry has the lowest. */
  rank: number;
  body: string;
}

export interface TokenRow {
  id: string;
  hash: string;
  role: Role;
  description: string | null;
  createdAt: number;
  expiresAt: number | null;
  usesLeft: number | null;
  clusterName: string | null;
  /** As JSON. */
  labels: string;
  replaces: 0 | 1;
  forgetAfterMs: number | null;
  selector: string | null;
  namespaceSelector: string | null;
  createdBy: string | null;
  lastUsedAt: number | null;
  lastRefusal: string | null;
  /** These two are set on a token that is somebody's session. The second is JSON. */
  personId: string | null;
  person: string | null;
}

export interface HubRow {
  id: string;
  aliveAt: number;
  /** A JSON list. */
  problems: string;
}

export interface EventRow extends Pick<FleetEvent, "id" | "cluster" | "type" | "severity" | "message"> {
  at: number;
  /** As JSON. */
  facts: string | null;
  /** The only fact that the first release stored. */
  nodes: string | null;
}

export interface SampleRow {
  /** A cluster's name, or the id of a volume's entry. */
  id: string;
  at: number;
  tier: number;
  expiresAt: number;
  /** A JSON list of numbers. */
  figures: string;
}

export interface SessionRow {
  hash: string;
  kind: "cookie" | "code" | "terminalCode";
  tokenHash: string;
  expiresAt: number;
}

/** A receiver of the configuration file, as it was last seen there. */
export interface ReceiverRow {
  /** Its first name, which its alerts and notifications stay under when it is renamed. */
  id: string;
  name: string;
  /** This and `route` are absent for a receiver from schema 6, until the file has been read. */
  kind: string | null;
  /** Its selectors and its severity. */
  route: string | null;
  /** A JSON list, with a slow and salted hash of each of its URLs. */
  fingerprints: string;
  isRemoved: 0 | 1;
}

/** What one receiver has been told, or is to be told, of one cluster. */
export interface AlertsRow {
  /** The receiver's id. */
  receiver: string;
  cluster: string;
  /** When the first of them is to be announced. */
  dueAt: number | null;
  /** A JSON list. */
  alerts: string;
  /** As JSON: what keeps a problem that returns from getting an id that it has had. */
  ended: string | null;
  changedAt: number | null;
}

/** A notification that its receiver has not taken yet. */
export interface NotificationRow {
  receiver: string;
  number: number;
  id: string;
  /** The id of the problem, which all of its notifications share. */
  openingId: string;
  /** Whether the receiver has been sent nothing of the problem before it. */
  isFirst: Generated<0 | 1>;
  /** The HTTP status for which its problem was set aside. Absent while it waits its turn. */
  refusedWith: number | null;
  type: "problem.opened" | "problem.resolved";
  at: number;
  /** As JSON. */
  body: string;
}

/** A cluster that has recorded usage. It stays when the cluster is deleted. */
export interface UsageClusterRow extends Identity {
  number: number;
  /** As JSON: the last that it had. */
  labels: string;
  /** The quarter-hours in which it enrolled, and in which it was last recorded. */
  firstSlot: number;
  lastSlot: number;
}

export interface Tables {
  clusters: ClusterRow;
  entries: EntryRow;
  tokens: TokenRow;
  sessions: SessionRow;
  hubs: HubRow;
  events: EventRow;
  samples: SampleRow;
  trends: { id: string; trends: string; expiresAt: number };
  settings: { name: string; value: string };
  counters: {
    name: "lastEvent" | "lastStanding" | "lastNotification" | "lastUsageCluster" | "prunedUpTo" | "clock";
    value: number;
  };
  /** Clusters whose volumes' samples up to that time are still being deleted. */
  deletions: { cluster: string; at: number };
  outbox: { number: number; standing: string };
  receivers: ReceiverRow;
  alerts: AlertsRow;
  notifications: NotificationRow;
  usage_clusters: UsageClusterRow;
  /** What the numbers in a cluster's days of one month stand for, as JSON. */
  usage_keys: { cluster: number; month: number; keys: string };
  usage_days: { cluster: number; day: number; figures: Uint8Array };
}

export const TABLE_NAMES = Object.keys({
  clusters: 0,
  entries: 0,
  tokens: 0,
  hubs: 0,
  sessions: 0,
  settings: 0,
  counters: 0,
  events: 0,
  samples: 0,
  trends: 0,
  deletions: 0,
  outbox: 0,
  receivers: 0,
  alerts: 0,
  notifications: 0,
  usage_clusters: 0,
  usage_keys: 0,
  usage_days: 0,
} satisfies Record<keyof Tables, 0>) as (keyof Tables)[];

export type Database = Kysely<Tables>;

/** For an upsert: takes these columns from the row that was offered. */
export function fromExcluded(columns: readonly string[]): Record<string, RawBuilder<never>> {
  return Object.fromEntries(columns.map((column) => [column, sql.ref<never>(`excluded.${column}`)]));
}

export function effectiveLabels({ agent, token, operator }: StoredCluster["labels"]): Labels {
  return { ...agent, ...token, ...operator };
}

/** The labels that decide who may see a cluster. Its own agent has no say in that. */
export function trustedLabels({ token, operator }: StoredCluster["labels"]): Labels {
  return { ...token, ...operator };
}

/** Pure. Returning the cluster that it was given writes only what time has changed. */
export type Update = (cluster: StoredCluster, now: number) => StoredCluster;
