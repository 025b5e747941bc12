import { applyPatch, type Labels } from "@fleetstat/core/model";
import { Refusal, type SilenceRequest } from "@fleetstat/core/protocol";
import type { Update } from "../db/tables.ts";
import { revoke } from "../liveness/leases.ts";
import { silencesAt } from "../liveness/silences.ts";
import { withLabels } from "./labels.ts";
import type { ClusterWriter } from "./writer.ts";

const MOST_SILENCED_NAMESPACES = 200;

/** What operators do to clusters. `by` names who did it, for everyone who reads the cluster's events. */
export class OperatorWrites {
  readonly #writer: ClusterWriter;

  constructor(writer: ClusterWriter) {
    this.#writer = writer;
  }

  /** Null removes a label, and lets the join token's or the agent's value show again. */
  label(name: string, changes: Record<string, string | null>, by: string): Promise<void> {
    return this.#update(name, by, (cluster) =>
      withLabels(cluster, "operator", applyPatch(cluster.labels.operator, changes) as Labels),
    );
  }

  /** Ends its credential and keeps its data. */
  revoke(name: string, by: string): Promise<void> {
    return this.#update(name, by, revoke);
  }

  /** Replaces any silence that it has, or that the namespace has. */
  silence(name: string, { forMs, reason, namespace }: SilenceRequest, by: string): Promise<void> {
    return this.#update(name, by, (cluster, now) => {
      const [since, until] = [new Date(now).toISOString(), new Date(now + forMs).toISOString()];
      const silence = forMs > 0 ? { since, until, by, reason: reason || undefined } : null;
      if (namespace === undefined) return { ...cluster, silence };
      const { [namespace]: _earlier, ...others } = silencesAt(cluster, now).namespaceSilences ?? {};
      if (silence && Object.keys(others).length >= MOST_SILENCED_NAMESPACES)
        throw new Refusal("Invalid", `${name} is at the limit of ${MOST_SILENCED_NAMESPACES} silenced namespaces`);
      return { ...cluster, namespaceSilences: silence ? { ...others, [namespace]: silence } : others };
    });
  }

  delete(name: string): Promise<void> {
    return this.#writer.delete(name);
  }

  async #update(name: string, by: string, update: Update): Promise<void> {
    await this.#writer.edit(name, { decide: (cluster, now) => ({ cluster: update(cluster, now), by }) });
  }
}
