import { type Enrolment, type Labels, Refusal } from "@fleetstat/core";
import { checkLabelCount } from "./clusters.ts";
import { Clash } from "./conflicts.ts";
import type { Engine } from "./engine.ts";
import { idsUnder } from "./entries.ts";
import { recordEvents } from "./events.ts";
import { alreadyConnected, revoked } from "./holdings.ts";
import { type Database, decodeCluster, type StoredCluster, type TokenRow } from "./tables.ts";
import { checkNotExpired, hashSecret } from "./tokens.ts";
import { type ClusterWriter, saveClusters } from "./writer.ts";

export interface EnrolmentRequest extends Enrolment {
  joinToken: string;
  /** When the cluster turns Offline if its agent does not go on to connect. */
  offlineAt: number;
}

/** Binds an agent's credential to a name and a cluster id, for one use of a join token. Doing it twice is harmless. */
export function enrol(engine: Engine, writer: ClusterWriter, request: EnrolmentRequest): Promise<void> {
  const { name, clusterId } = request;
  const credentialHash = hashSecret(request.credential);
  return writer.transact(name, async (db) => {
    const token = await engine
      .lock(db.selectFrom("tokens").selectAll().where("hash", "=", hashSecret(request.joinToken)))
      .executeTakeFirst();
    if (token?.role !== "join") {
      throw new Refusal(
        "Unauthorized",
        "the hub knows no such join token; make one with `fleetstat create token --role join`",
      );
    }
    const related = db
      .selectFrom("clusters")
      .selectAll()
      .where((where) => where.or({ name, clusterId, credentialHash }))
      .orderBy("name");
    const known = (await engine.lock(related).execute()).map(decodeCluster);
    const named = known.find((cluster) => cluster.name === name);
    if (named?.revokedAt && (!token.replaces || named.credentialHash === credentialHash)) throw revoked(name);
    if (named?.clusterId === clusterId && named.credentialHash === credentialHash) return;

    await spendUse(db, token, name);
    const other = known.find((cluster) => cluster !== named);
    if (other) {
      const what = other.clusterId === clusterId ? "cluster" : "credential";
      const advice = `this ${what} is already enrolled as "${other.name}"; use that name, or delete that cluster first`;
      throw new Clash(
        "IdentityMismatch",
        advice,
        other.name,
        `an agent tried to enrol this ${what} again, as "${name}"`,
      );
    }
    if (named && !token.replaces) checkReturning(named, clusterId);

    const before = named ?? newCluster(request);
    const labels = { ...before.labels, token: { ...before.labels.token, ...(JSON.parse(token.labels) as Labels) } };
    checkLabelCount(labels);
    const identity = { clusterId, credentialHash, credentialAt: Date.now(), revokedAt: null, conflict: null };
    // Another cluster's figures must not pass for this one's.
    const blank = before.clusterId !== clusterId && { summary: null, digest: null, entryBytes: 0, reportedAt: null };
    if (blank) await db.deleteFrom("entries").where(idsUnder(name)).execute();
    await saveClusters(db, [{ ...before, ...identity, ...blank, labels, holder: null, epoch: before.epoch + 1 }]);
    const message = !named
      ? "enrolled"
      : named.clusterId === clusterId
        ? "enrolled again, with a new credential"
        : "replaced by a cluster with another id";
    await recordEvents(db, [{ cluster: name, type: "Joined", severity: "Normal", message }]);
  });
}

/** An agent that has lost its credential may come back as the same cluster. One that is still connected has not lost it. */
function checkReturning({ name, clusterId, holder }: StoredCluster, offeredId: string): void {
  if (clusterId !== offeredId) {
    const advice = `the name "${name}" belongs to another cluster; choose another, or if this one replaces it, use a token from \`fleetstat create token --role join --name ${name} --replace\``;
    throw new Clash("NameTaken", advice, name, `another cluster, with id ${offeredId}, tried to enrol under this name`);
  }
  if (holder) throw alreadyConnected(name);
}

async function spendUse(db: Database, token: TokenRow, name: string): Promise<void> {
  checkNotExpired(token);
  if (token.clusterName && token.clusterName !== name) {
    throw new Refusal("Forbidden", `the join token is only for a cluster named "${token.clusterName}"`);
  }
  if (token.usesLeft === null) return;
  if (token.usesLeft === 0) {
    throw new Refusal(
      "TokenUsedUp",
      "the join token has no uses left; make a new one with `fleetstat create token --role join --uses N`",
    );
  }
  await db
    .updateTable("tokens")
    .set({ usesLeft: token.usesLeft - 1 })
    .where("id", "=", token.id)
    .execute();
}

function newCluster({ name, clusterId, offlineAt }: EnrolmentRequest): StoredCluster {
  const now = Date.now();
  return {
    name,
    clusterId,
    credentialHash: "",
    credentialAt: now,
    enrolledAt: now,
    revokedAt: null,
    conflict: null,
    labels: { agent: {}, token: {}, operator: {} },
    health: "Pending",
    revision: 0,
    digest: null,
    summary: null,
    entryBytes: 0,
    reportedAt: null,
    holder: null,
    instance: null,
    epoch: 0,
    seenAt: now,
    offlineAt,
  };
}
