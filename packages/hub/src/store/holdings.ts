import { type Hello, Refusal, type Report } from "@fleetstat/core";
import { checkLabelCount } from "./clusters.ts";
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

  isHeld(cluster: StoredCluster | undefined, { epoch }: Holding): cluster is StoredCluster {
    return cluster?.holder === this.holder && cluster.epoch === epoch;
  }

  claim(name: string, { hello, credentialHashes, displacing }: Claim): Promise<StoredCluster> {
    return this.#writer.edit(name, {
      decide: (cluster) => {
        if (!cluster || !credentialHashes.includes(cluster.credentialHash)) throw unknownCredential();
        checkIdentity(cluster, hello);
        if (cluster.holder && cluster.instance !== hello.instance && cluster.epoch !== displacing)
          throw alreadyConnected(name);
        const labels = { ...cluster.labels, agent: hello.labels };
        checkLabelCount(labels);
        const { instance } = hello;
        return {
          cluster: { ...cluster, labels, holder: this.holder, instance, epoch: cluster.epoch + 1, seenAt: Date.now() },
        };
      },
    });
  }

  /** Resolves to the new revision, once the report is durable. */
  async report(holding: Holding, report: Report): Promise<number> {
    const split = splitReport(holding.name, report);
    const stored = await this.#writer.edit(holding.name, {
      wanted: split.wanted,
      decide: (cluster, bodies) => {
        if (!this.isHeld(cluster, holding)) throw superseded();
        if (report.type === "patch" && (report.base !== cluster.revision || !cluster.summary)) throw new OutOfStep();
        const { entries, ...document } = applyReport(cluster, bodies, split);
        const now = Date.now();
        return {
          cluster: {
            ...cluster,
            ...document,
            revision: cluster.revision + 1,
            digest: report.digest,
            reportedAt: now,
            seenAt: now,
          },
          entries,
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
          if (!this.isHeld(cluster, holding)) throw superseded();
          return { cluster: { ...cluster, ...times, holder: null } };
        },
      })
      .catch((error: unknown) => {
        if (!(error instanceof Refusal)) throw error;
      });
  }
}

function checkIdentity(cluster: StoredCluster, { name, clusterId }: Hello): void {
  if (name !== cluster.name) {
    throw new Refusal("IdentityMismatch", `this credential belongs to the cluster "${cluster.name}", not "${name}"`);
  }
  if (clusterId !== cluster.clusterId) {
    throw new Refusal(
      "IdentityMismatch",
      `this credential belongs to the cluster with id ${cluster.clusterId}, and the agent is reading ${clusterId}`,
    );
  }
}

export function unknownCredential(): Refusal {
  return new Refusal(
    "Unauthorized",
    "the hub does not know this agent's credential; enrol it again with a join token (--token)",
  );
}

export function alreadyConnected(name: string): Refusal {
  return new Refusal("AlreadyConnected", `another agent is connected as "${name}"`);
}

export function superseded(): Refusal {
  return new Refusal("Superseded", "this connection no longer speaks for the cluster");
}
