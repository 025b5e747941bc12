import { SECOND } from "@fleetstat/core/model";
import type { ClusterStatus, Grant, TokenRequest } from "@fleetstat/core/protocol";
import { type KubeObject, Sandbox, statusOf } from "@fleetstat/demo/local";
import { test as base } from "vitest";
import { scopesOf } from "../src/auth/scope.ts";
import { hashSecret } from "../src/auth/secrets.ts";
import { type Backend, openBackend } from "../src/backend.ts";
import { AgentWrites } from "../src/clusters/agent-writes.ts";
import type { FleetView } from "../src/fleet/view.ts";
import { recordAssessments } from "../src/housekeeping.ts";
import { confirm } from "../src/liveness/freshness.ts";
import { type Lease, release } from "../src/liveness/leases.ts";

export const OFFLINE_AFTER_MS = 30 * SECOND;

/** A hub's backend with no sockets, on a clock that the test moves. */
export class ClockedHub {
  now = Date.parse("2030-01-01T00:00:00Z");
  backend!: Backend;
  #lastEvent = "";

  async open(dataDir: string): Promise<void> {
    this.backend = await openBackend({ dataDir }, () => this.now);
  }

  async enrol(name: string, clusterId = name, terms: Partial<TokenRequest> = {}): Promise<void> {
    const { token } = await this.backend.tokens.create({ role: "join", ttlMs: 0, name, replace: true, ...terms });
    const request = { name, clusterId, credential: name, joinToken: token, offlineAt: this.now + OFFLINE_AFTER_MS };
    await this.backend.agentWrites.enrol(request);
  }

  /** `holder` is another hub process to connect through. */
  async connect(name: string, holder?: string): Promise<Lease> {
    const { engine, writer, agentWrites, view } = this.backend;
    const { clusterId } = view.require(name).stored;
    const hello = { type: "hello", protocol: 1, name, clusterId, instance: "first", labels: {} } as const;
    const writes = holder ? new AgentWrites(engine, writer, holder) : agentWrites;
    return writes.acquire(name, { hello, credentialHashes: [hashSecret(name)] });
  }

  report(lease: Lease, status: KubeObject[] | ClusterStatus): Promise<number> {
    const document = Array.isArray(status) ? statusOf(status, lease.name) : status;
    return this.backend.agentWrites.report(lease, { type: "status", digest: "digest", status: document });
  }

  async join(name: string, status: KubeObject[] | ClusterStatus): Promise<Lease> {
    await this.enrol(name);
    const lease = await this.connect(name);
    await this.report(lease, status);
    return lease;
  }

  /** As when its agent says that the stored figures still hold. */
  confirm(lease: Lease): Promise<void> {
    return this.backend.agentWrites.update(lease, confirm);
  }

  /** The fleet as someone with these grants sees it. */
  viewOf(...grants: Omit<Grant, "role">[]): Promise<FleetView> {
    return this.backend.view.within(scopesOf(grants));
  }

  /** Its health, whether it is stale, and the kinds of its problems. */
  assessment(name: string): string {
    const { health, stale, problems } = this.backend.view.require(name);
    return [health, stale ? "stale" : "live", ...problems.items.map(({ kind }) => kind)].join(" ");
  }

  disconnect(lease: Lease): Promise<void> {
    return this.backend.agentWrites.update(lease, (cluster, now) =>
      release(cluster, { seenAt: now, offlineAt: now + OFFLINE_AFTER_MS }),
    );
  }

  async pass(ms: number): Promise<void> {
    this.now += ms;
    this.backend.cache.advance(this.now);
    await recordAssessments(this.backend, this.now);
  }

  /** Those since the last call, oldest first. */
  async events(): Promise<string[]> {
    const { items } = await this.backend.view.events({ limit: 5000 });
    const fresh = items.filter(({ id }) => id > this.#lastEvent);
    this.#lastEvent = items[0]?.id ?? this.#lastEvent;
    return fresh.reverse().map(({ type, message }) => `${type}: ${message}`);
  }
}

export const test = base.extend<{ hub: ClockedHub }>({
  hub: async ({ task: _task }, use) => {
    const sandbox = new Sandbox();
    const hub = new ClockedHub();
    await hub.open(sandbox.path("data"));
    sandbox.defer(hub.backend.close);
    await use(hub).finally(() => sandbox.close());
  },
});
