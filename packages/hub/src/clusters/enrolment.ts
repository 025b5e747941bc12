import type { Enrolment } from "@fleetstat/core/protocol";
import { lockJoinToken, spendUse } from "../auth/join-tokens.ts";
import { hashSecret } from "../auth/secrets.ts";
import { readRelatedClusters } from "../db/cluster-rows.ts";
import type { Engine } from "../db/engine.ts";
import type { Database, StoredCluster } from "../db/tables.ts";
import { normal } from "../events/event.ts";
import { Conflict } from "../liveness/conflicts.ts";
import { alreadyConnected, revoked } from "../liveness/leases.ts";
import { commitDeletion, type Decision } from "./commit.ts";
import { inheritedLabels, withTokenLabels } from "./labels.ts";

export interface EnrolmentRequest extends Enrolment {
  joinToken: string;
  /** When the cluster turns Offline if its agent does not go on to connect. */
  offlineAt: number;
}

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
  if (named && !token.replaces) checkReturning(named, request);

  const returning = named?.clusterId === clusterId ? named : undefined;
  const replaced = returning ? undefined : named;
  // The successor may be another team's, so it starts as it would after `delete cluster`, but for the labels.
  if (replaced) await commitDeletion(db, name, now);
  const before = returning ?? newCluster(request, now);
  const cluster: StoredCluster = {
    ...withTokenLabels(replaced ? { ...before, labels: inheritedLabels(replaced, token) } : before, token),
    credentialHash,
    credentialAt: now,
    revokedAt: null,
    conflict: null,
    // A cluster that was meant to stay is not put at risk by a token that merely gave it a new credential.
    forgetAfterMs: named && !named.forgetAfterMs && !token.replaces ? null : token.forgetAfterMs,
    holder: null,
    epoch: (named?.epoch ?? 0) + 1,
  };
  const how = returning
    ? "enrolled again, with a new credential"
    : replaced
      ? "enrolled in place of another cluster"
      : "enrolled";
  return { cluster, events: [normal("Joined", how)] };
}

function enrolledAlready(other: StoredCluster, claimant: Enrolment): Conflict {
  const what = other.clusterId === claimant.clusterId ? "cluster" : "credential";
  const advice = `this ${what} is already enrolled under another name, which the hub's log has; check that the agent is in the cluster that you meant, and if so use that name, or delete that cluster first`;
  const account = `an agent tried to enrol this ${what} again, under another name`;
  return new Conflict("IdentityMismatch", advice, { cluster: other.name, account, claimant });
}

/** An agent that has lost its credential may come back as the same cluster. One that is still connected has not lost it. */
function checkReturning({ name, clusterId, holder }: StoredCluster, claimant: Enrolment): void {
  if (clusterId !== claimant.clusterId) {
    const advice = `the name "${name}" belongs to another cluster; choose another, or if this one replaces it, use a token from \`fleetstat create token --role join --name ${name} --replace\``;
    const account = "another cluster tried to enrol under this name";
    throw new Conflict("NameTaken", advice, { cluster: name, account, claimant });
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
    namespaceSilences: null,
    forgetAfterMs: null,
    health: "Pending",
    revision: 0,
    summary: null,
    digest: null,
    entryBytes: 0,
    reportedAt: null,
    confirmedAt: null,
    confirmBy: null,
    reportError: null,
    derived: null,
    forecasts: null,
    ledger: null,
    holder: null,
    instance: null,
    epoch: 0,
    seenAt: now,
    offlineAt,
  };
}
