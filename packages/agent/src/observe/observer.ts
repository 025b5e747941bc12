import { type ClusterStatus, MINUTE, SECOND } from "@fleetstat/core";
import { Bell, every, type KubeClient, Mirror, type MirrorOptions, runTogether } from "@fleetstat/kube";
import type { Logger } from "pino";
import { isJoining } from "../status/nodes.ts";
import { explainFailure, fetchVersion, isAccessDenied } from "./identity.ts";
import { type NodeRecord, toNodeRecord } from "./node.ts";
import type { Observation } from "./observation.ts";
import { type PodRecord, toPodRecord } from "./pod.ts";

const CUT_OFF_AFTER_MS = MINUTE;
const VERSION_PERIOD_MS = 5 * MINUTE;

export interface ObserverOptions {
  client: KubeClient;
  clusterId: string;
  agentVersion: string;
  log: Pick<Logger, "warn">;
  /** Called when something that bears on health may have changed. */
  onChange(): void;
}

/** Keeps the records of a live cluster current. */
export class Observer {
  readonly #options: ObserverOptions;
  readonly #nodes: Mirror<NodeRecord>;
  readonly #pods: Mirror<PodRecord>;
  /** Rings when a mirror lists, fails or recovers. */
  readonly #mirrorState = new Bell();
  #version: { fetched: boolean; text?: string } = { fetched: false };

  constructor(options: ObserverOptions) {
    this.#options = options;
    this.#nodes = this.#mirror("nodes", toNodeRecord, options.onChange);
    this.#pods = this.#mirror("pods", toPodRecord);
  }

  /** Follows the cluster until the signal aborts. Fails only when access is denied from the start. */
  run(signal: AbortSignal): Promise<void> {
    return runTogether(signal, [
      (scope) => this.#nodes.run(scope),
      (scope) => this.#pods.run(scope),
      (scope) => this.#followVersion(scope),
      (scope) => this.#followClock(scope),
    ]);
  }

  /** Resolves once every cache is complete: a half-filled one would pass for a small cluster. */
  synced(signal: AbortSignal): Promise<void> {
    return this.#mirrorState.until(() => this.#nodes.synced && this.#pods.synced && this.#version.fetched, signal);
  }

  /** Reads the cluster once instead of following it. */
  readOnce(signal: AbortSignal): Promise<void> {
    return runTogether(signal, [
      (scope) => this.#nodes.list(scope),
      (scope) => this.#pods.list(scope),
      (scope) => this.#refreshVersion(scope),
    ]);
  }

  get progress(): Record<"nodes" | "pods", Mirror<unknown>["progress"]> {
    return { nodes: this.#nodes.progress, pods: this.#pods.progress };
  }

  observe(): Observation {
    const { client, clusterId, agentVersion } = this.#options;
    const agent: ClusterStatus["agent"] = {
      namespace: client.inCluster ? client.namespace : undefined,
      version: agentVersion,
    };
    return {
      cluster: { id: clusterId, version: this.#version.text },
      agent,
      now: client.now(),
      cutOff: this.#cutOff(),
      unreadable: [this.#nodes, this.#pods].flatMap((mirror) =>
        [...mirror.unreadable].map(([key, why]) => `${key} (${why})`),
      ),
      nodes: this.#nodes.records,
      pods: this.#pods.records,
    };
  }

  #cutOff(): string | undefined {
    return [this.#nodes.failure, this.#pods.failure].find(
      (failure) => failure && performance.now() - failure.since >= CUT_OFF_AFTER_MS,
    )?.error.message;
  }

  #mirror<Item>(
    resource: string,
    toRecord: MirrorOptions<Item>["toRecord"],
    onRecordChange?: () => void,
  ): Mirror<Item> {
    const { client, log, onChange } = this.#options;
    const mirror: Mirror<Item> = new Mirror({
      client,
      path: `/api/v1/${resource}`,
      toRecord,
      onChange: (key) => {
        if (key) return onRecordChange?.();
        this.#mirrorState.ring();
        onChange();
      },
      onFailure: (err, retryInMs) => {
        if (!mirror.synced && isAccessDenied(err)) throw explainFailure(client, err);
        log.warn({ resource, err, retryInMs }, "cannot read from the API server");
      },
    });
    return mirror;
  }

  /** An upgrade restarts the API server, so a mirror's recovery is a reason to ask again. */
  async #followVersion(signal: AbortSignal): Promise<never> {
    for (;;) {
      if (!this.#version.fetched || !this.#nodes.failure) await this.#refreshVersion(signal);
      await this.#mirrorState.next(signal, this.#version.text ? VERSION_PERIOD_MS : MINUTE);
    }
  }

  async #refreshVersion(signal: AbortSignal): Promise<void> {
    const text = await fetchVersion(this.#options.client, signal).catch((err: unknown) => {
      signal.throwIfAborted();
      this.#options.log.warn({ err }, "cannot read the server's version; keeping the last known one");
      return this.#version.text;
    });
    this.#version = { fetched: true, text };
    this.#mirrorState.ring();
  }

  /** Time alone can change health: an outage grows too long, or a node stops counting as joining. */
  #followClock(signal: AbortSignal): Promise<never> {
    let before = "";
    return every(SECOND, signal, () => {
      const now = this.#options.client.now();
      let joining = 0;
      for (const node of this.#nodes.records.values()) if (isJoining(node, now)) joining++;
      const state = `${joining} ${this.#cutOff() !== undefined}`;
      if (state !== before) this.#options.onChange();
      before = state;
    });
  }
}
