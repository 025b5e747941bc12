import type { Enrolment } from "@fleetstat/core/protocol";
import { lockJoinToken, spendUse } from "../auth/join-tokens.ts";
import { hashSecret } from "../auth/secrets.ts";
import { readRelatedClusters } from "../db/cluster-rows.ts";
import type { Engine } from "../db/engine.ts";
import { deleteEntries } from "../db/entries.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import { type NewEvent, normal } from "../events/event.ts";
import { deleteHistory } from "../history/deletion.ts";
import { Conflict } from "../liveness/conflicts.ts";
import { alreadyConnected, revoked } from "../liveness/leases.ts";
import type { Decision } from "./commit.ts";
import { withLabels } from "./labels.ts";

export interface EnrolmentRequest extends Enrolment {
  joinToken: string;
  /** When the cluster turns Offline if its agent does not go on to connect. */
  offlineAt: number;
}

const NO_DOCUMENT = {
  summary: null,
  digest: null,
  entryBytes: 0,
  reportedAt: null,
  confirmedAt: null,
  confirmBy: null,
  reportError: null,
  derived: null,
  forecasts: null,
} satisfies Partial<StoredCluster>;

/** Binds an agent's credential to a name and a cluster id, for one use of a join token. Doing it twice is harmless. */
export async function enrol(
  db: Database,
  lock: Engine["lock"],
  request: EnrolmentRequest,
  now: number,
): Promise<Decision | undefined> {
  const { name, clusterId } = request;
  const credentialHash = hashSecret(request.credential);
  const token = await lockJoinToken(db, lock, request.joinToken);
  const known = await readRelatedClusters(db, { name, clusterId, credentialHash });
  const named = known.find((cluster) => cluster.name === name);
  if (named?.revokedAt && (!token.replaces || named.credentialHash === credentialHash)) throw revoked(name);
  if (named?.clusterId === clusterId && named.credentialHash === credentialHash) return undefined;

  await spendUse(db, token, name, now);
  const other = known.find((cluster) => cluster !== named);
  if (other) throw enrolledAlready(other, request);
  if (named && !token.replaces) checkReturning(named, clusterId);

  const before = named ?? newCluster(request, now);
  const cluster: StoredCluster = {
    ...withLabels(before, "token", { ...before.labels.token, ...JSON.parse(token.labels) }),
    clusterId,
    credentialHash,
    credentialAt: now,
    revokedAt: null,
    conflict: null,
    // A cluster that was meant to stay is not put at risk by a token that merely gave it a new credential.
    forgetAfterMs: named && !named.forgetAfterMs && !token.replaces ? null : token.forgetAfterMs,
    holder: null,
    epoch: before.epoch + 1,
  };
  const joined = (message: string): NewEvent[] => [normal("Joined", message)];
  if (!named) return { cluster, events: joined("enrolled") };
  if (named.clusterId === clusterId) return { cluster, events: joined("enrolled again, with a new credential") };
  // Another cluster's figures must not pass for this one's.
  await deleteEntries(db, name);
  await deleteHistory(db, name, now);
  return {
    cluster: { ...cluster, ...NO_DOCUMENT, seenAt: now, offlineAt: request.offlineAt },
    events: joined("replaced by a cluster with another id"),
  };
}

function enrolledAlready(other: StoredCluster, { name, clusterId }: Enrolment): Conflict {
  const what = other.clusterId === clusterId ? "cluster" : "credential";
  const advice = `this ${what} is already enrolled as "${other.name}"; use that name, or delete that cluster first`;
  return new Conflict(
    "IdentityMismatch",
    advice,
    other.name,
    `an agent tried to enrol this ${what} again, as "${name}"`,
  );
}

/** An agent that has lost its credential may come back as the same cluster. One that is still connected has not lost it. */
function checkReturning({ name, clusterId, holder }: StoredCluster, offeredId: string): void {
  if (clusterId !== offeredId) {
    const advice = `the name "${name}" belongs to another cluster; choose another, or if this one replaces it, use a token from \`fleetstat create token --role join --name ${name} --replace\``;
    throw new Conflict(
      "NameTaken",
      advice,
      name,
      `another cluster, with id ${offeredId}, tried to enrol under this name`,
    );
  }
  if (holder) throw alreadyConnected(name);
}

function newCluster({ name, clusterId, offlineAt }: EnrolmentRequest, now: number): StoredCluster {
  return {
    name,
    clusterId,
    credentialHash: "",
    credentialAt: now,
    enrolledAt: now,
    revokedAt: null,
    conflict: null,
    labels: { agent: {}, token: {}, operator: {} },
    silence: null,
    forgetAfterMs: null,
    health: "Pending",
    revision: 0,
    ...NO_DOCUMENT,
    ledger: null,
    holder: null,
    instance: null,
    epoch: 0,
    seenAt: now,
    offlineAt,
  };
}
