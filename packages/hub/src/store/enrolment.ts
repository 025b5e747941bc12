import { type Enrolment, Refusal } from "@fleetstat/core";
import type { Engine } from "./engine.ts";
import { alreadyConnected } from "./holdings.ts";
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
  const { name, clusterId, offlineAt } = request;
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
      .where((where) => where.or({ name, clusterId, credentialHash }));
    const known = (await engine.lock(related).execute()).map(decodeCluster);
    const same = known.find((cluster) => cluster.name === name && cluster.clusterId === clusterId);
    if (same?.credentialHash === credentialHash) return;

    await spendUse(db, token);
    const clash = known.find((cluster) => cluster !== same);
    if (clash) throw clashWith(clash, request);
    if (same) {
      // The agent has lost its credential. One that is still connected has not, so this would be somebody else.
      if (same.holder) throw alreadyConnected(name);
      return saveClusters(db, [{ ...same, credentialHash }]);
    }
    const now = Date.now();
    const cluster: StoredCluster = {
      name,
      clusterId,
      credentialHash,
      enrolledAt: now,
      labels: { agent: {}, token: {}, operator: {} },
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
    await saveClusters(db, [cluster]);
  });
}

async function spendUse(db: Database, token: TokenRow): Promise<void> {
  checkNotExpired(token);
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

function clashWith(known: StoredCluster, { name, clusterId }: Enrolment): Refusal {
  if (known.name === name) {
    return new Refusal(
      "NameTaken",
      `the name "${name}" belongs to another cluster; choose another --name, or run \`fleetstat delete cluster ${name}\``,
    );
  }
  const what = known.clusterId === clusterId ? "cluster" : "credential";
  return new Refusal(
    "IdentityMismatch",
    `this ${what} is already enrolled as "${known.name}"; use that name, or delete that cluster first`,
  );
}
