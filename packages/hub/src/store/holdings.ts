import { type Hello, Refusal, type Report } from "@fleetstat/core";
import { checkLabelCount } from "./clusters.ts";
import { Clash } from "./conflicts.ts";
import { applyReport, splitReport } from "./document.ts";
import type { StoredCluster } from "./tables.ts";
import type { ClusterWriter } from "./writer.ts";

/** The right to write a cluster, for as long as its epoch is the stored one. */
export interface Holding {
  name: string;
  epoch: number;
}

export interface Claim {
  hello: Hello;
  /** Newest first. The stored one must be among them, and the newest then takes its place. */
  credentialHashes: readonly string[];
  /** The epoch of a connected agent that was asked and did not answer, and whose place may be taken. */
  displacing?: number;
}

/** A patch named a revision that is not the stored one. */
export class OutOfStep extends Error {}

/** Who holds each cluster's socket, and the writes that only its holder may make. */
export class Holdings {
  readonly #writer: ClusterWriter;
  /** This hub process. */
  readonly holder: string;

  constructor(writer: ClusterWriter, holder: string) {
    this.#writer = writer;
    this.holder = holder;
  }

  isHeld(cluster: StoredCluster | undefined, { epoch }: Holding): boolean {
    return cluster?.holder === this.holder && cluster.epoch === epoch;
  }

  claim(name: string, { hello, credentialHashes, displacing }: Claim): Promise<StoredCluster> {
    return this.#writer.edit(name, {
      decide: (cluster) => {
        if (!cluster || !credentialHashes.includes(cluster.credentialHash)) throw unknownCredential();
        if (cluster.revokedAt) throw revoked(name);
        checkIdentity(cluster, hello);
        if (cluster.holder && cluster.instance !== hello.instance && cluster.epoch !== displacing)
          throw alreadyConnected(name);
        const labels = { ...cluster.labels, agent: hello.labels };
        checkLabelCount(labels);
        const now = Date.now();
        const [newest = cluster.credentialHash] = credentialHashes;
        const rotated = newest !== cluster.credentialHash && { credentialHash: newest, credentialAt: now };
        const holding = { holder: this.holder, instance: hello.instance, epoch: cluster.epoch + 1 };
        // An overlap that ended in a change of hands was a rolling update.
        const conflict = cluster.conflict?.shown ? cluster.conflict : null;
        return { cluster: { ...cluster, ...rotated, ...holding, labels, conflict, seenAt: now } };
      },
    });
  }

  /** Resolves to the new revision, once the report is durable. */
  async report(holding: Holding, report: Report): Promise<number> {
    const split = splitReport(holding.name, report);
    const stored = await this.#writer.edit(holding.name, {
      wanted: split.wanted,
      decide: (cluster, bodies) => {
        if (!cluster || !this.isHeld(cluster, holding)) throw superseded();
        if (report.type === "patch" && (report.base !== cluster.revision || !cluster.summary)) throw new OutOfStep();
        const { entries, readiness, ...document } = applyReport(cluster, bodies, split);
        const now = Date.now();
        return {
          cluster: {
            ...cluster,
            ...document,
            conflict: cluster.conflict?.reason === "ReportRefused" ? null : cluster.conflict,
            revision: cluster.revision + 1,
            digest: report.digest,
            reportedAt: now,
            seenAt: now,
          },
          entries,
          readiness,
        };
      },
    });
    return stored.revision;
  }

  /** Does nothing if the cluster has changed hands since: the close of an old socket must not disconnect a new one. */
  async release(holding: Holding, times: Pick<StoredCluster, "seenAt" | "offlineAt">): Promise<void> {
    await this.#writer
      .edit(holding.name, {
        decide: (cluster) => {
          if (!cluster || !this.isHeld(cluster, holding)) throw superseded();
          return { cluster: { ...cluster, ...times, holder: null } };
        },
      })
      .catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
      });
  }
}

function checkIdentity(cluster: StoredCluster, { name, clusterId }: Hello): void {
  if (name === cluster.name && clusterId === cluster.clusterId) return;
  const [ours, theirs] =
    name === cluster.name
      ? [`id ${cluster.clusterId}`, `id ${clusterId}`]
      : [`name "${cluster.name}"`, `name "${name}"`];
  const message = `this credential belongs to the cluster with the ${ours}, not the ${theirs}`;
  throw new Clash(
    "IdentityMismatch",
    message,
    cluster.name,
    `its credential was used by an agent with the ${theirs}, and refused`,
  );
}

export function revoked(name: string): Refusal {
  return new Refusal(
    "Revoked",
    `the cluster "${name}" was revoked; it needs a token from \`fleetstat create token --role join --name ${name} --replace\``,
  );
}

export function unknownCredential(): Refusal {
  return new Refusal(
    "Unauthorized",
    "the hub does not know this agent's credential; enrol it again with a join token (--token)",
  );
}

export function alreadyConnected(name: string): Refusal {
  const account =
    "a second agent claims to be this cluster, and is kept out; is the cluster a clone, or its credential stolen?";
  return new Clash("AlreadyConnected", `another agent is connected as "${name}"`, name, account);
}

export function superseded(): Refusal {
  return new Refusal("Superseded", "this connection no longer speaks for the cluster");
}
