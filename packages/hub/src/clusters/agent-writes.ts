import { Refusal, type Report } from "@fleetstat/core/protocol";
import { noteRefusal } from "../auth/join-tokens.ts";
import { nameOfCredential } from "../db/cluster-rows.ts";
import type { Engine } from "../db/engine.ts";
import type { StoredCluster, Update } from "../db/tables.ts";
import { workloadEvents } from "../events/workloads.ts";
import { type Conflict, noteConflict, settleConflict } from "../liveness/conflicts.ts";
import { confirm } from "../liveness/freshness.ts";
import {
  acquire,
  holds,
  type Lease,
  type LeaseRequest,
  superseded,
  unknownCredential,
  whileHeld,
} from "../liveness/leases.ts";
import { applyReport, splitReport } from "./documents.ts";
import { type EnrolmentRequest, enrol } from "./enrolment.ts";
import { withLabels } from "./labels.ts";
import type { ClusterWriter, Edit } from "./writer.ts";

/** A patch named a revision that is not the stored one. */
export class OutOfStep extends Error {}

/** What agents do to their clusters, through one hub process. */
export class AgentWrites {
  readonly #engine: Engine;
  readonly #writer: ClusterWriter;
  readonly #holder: string;
  /** By name, the clusters that a refused agent has claimed. It spares each enrolment a scan of the fleet. */
  readonly #claimed = new Map<string, StoredCluster>();

  constructor(engine: Engine, writer: ClusterWriter, holder: string) {
    this.#engine = engine;
    this.#writer = writer;
    this.#holder = holder;
    writer.subscribe((name, cluster) => {
      if (cluster?.conflict?.claimants) this.#claimed.set(name, cluster);
      else this.#claimed.delete(name);
    });
  }

  /** Also ends the conflicts that this agent caused while it was in the wrong place. */
  async enrol(request: EnrolmentRequest): Promise<void> {
    try {
      await this.#writer.transact(request.name, (db, now) => enrol(db, this.#engine.lock, request, now));
    } catch (error) {
      if (error instanceof Refusal && error.reason !== "Unauthorized")
        await noteRefusal(this.#engine.db, request.joinToken, error);
      throw error;
    }
    const settle = (cluster: StoredCluster): StoredCluster => settleConflict(cluster, request);
    const names = [...this.#claimed].flatMap(([name, cluster]) => (settle(cluster) === cluster ? [] : name));
    await this.#writer.updateAll(names, settle);
  }

  async nameOf(credentialHashes: readonly string[]): Promise<string> {
    const name = await nameOfCredential(this.#engine.reader, credentialHashes);
    if (!name) throw unknownCredential();
    return name;
  }

  holds(cluster: StoredCluster | undefined, lease: Lease): boolean {
    return holds(this.#holder, cluster, lease);
  }

  acquire(name: string, request: LeaseRequest): Promise<StoredCluster> {
    return this.#writer.edit(name, {
      whenGone: unknownCredential,
      decide: (cluster, now) => ({
        cluster: withLabels(acquire(cluster, this.#holder, request, now), "agent", request.hello.labels),
      }),
    });
  }

  /** Resolves to the new revision, once the report is durable. `lastConfirmed` may be later than the row has it. */
  async report(lease: Lease, report: Report, lastConfirmed?: number): Promise<number> {
    const split = splitReport(lease.name, report);
    const decide: Edit["decide"] = (cluster, now, bodies) => {
      if (!this.holds(cluster, lease)) throw superseded();
      if (report.type === "patch" && (report.base !== cluster.revision || !cluster.summary)) throw new OutOfStep();
      const { entries, readiness, workloads, ...document } = applyReport(cluster, bodies, split);
      return {
        cluster: {
          ...confirm({ ...cluster, ...document }, now, lastConfirmed),
          derived: null,
          revision: cluster.revision + 1,
          digest: report.digest,
          reportedAt: now,
          seenAt: now,
        },
        entries,
        readiness,
        events: workloadEvents(cluster.summary, document.summary, workloads),
      };
    };
    return (await this.#writer.edit(lease.name, { wanted: split.wanted, whenGone: superseded, decide })).revision;
  }

  /** Changes the cluster if the lease still holds. */
  update(lease: Lease, update: Update): Promise<void> {
    return this.#writer.updateAll([lease.name], this.whileHeld(lease, update));
  }

  whileHeld(lease: Lease, update: Update): Update {
    return whileHeld(this.#holder, lease, update);
  }

  async noteConflict(conflict: Conflict, overlapMs: number): Promise<void> {
    await this.#writer.update(conflict.cluster, (cluster, now) => noteConflict(cluster, conflict, overlapMs, now));
  }
}
