/** Real agents on changing clusters, behind a relay that misbehaves, while processes are killed at random. */

import { deepStrictEqual, ok } from "node:assert";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { addAmounts, MINUTE, readAmounts, writeAmounts } from "@fleetstat/core/model";
import type { ClusterStatus, Fleet } from "@fleetstat/core/protocol";
import {
  claim,
  type KubeObject,
  node,
  type Program,
  pod,
  ReplayServer,
  type Sandbox,
  statusOf,
  until,
} from "@fleetstat/demo/local";
import { planResilience, Snapshot } from "@fleetstat/planner";
import { observeWhole } from "../../packages/agent/src/dump/records.ts";
import { startFleetstat, type TestHub } from "./fleetstat.ts";
import { Relay } from "./relay.ts";
import type { Dice } from "./seeded.ts";

/** Short deadlines make rounds quick, and credentials rotate in the midst of the faults. */
export const FAULT_RUN_FLAGS = ["--offline-after=1s", "--rotate-after=5s"];
const CLUSTERS = 3;
/** Two minutes to return after a hub's outage, and five to confirm. */
const LONGEST_GRACE_MS = 7 * MINUTE;

class ChangingCluster {
  readonly name: string;
  readonly #server: ReplayServer;
  readonly #objects = new Map<string, KubeObject>();
  readonly #start: (...args: string[]) => Program;
  #agent: Program;
  #acknowledgedBefore = 0;
  #returns = 0;
  #marker?: KubeObject;

  constructor(name: string, server: ReplayServer, start: (...args: string[]) => Program) {
    this.name = name;
    this.#server = server;
    this.#start = start;
    this.#put(node("first"));
    this.#agent = start();
  }

  change(dice: Dice): void {
    const nodeName = `n${dice.int(1, 5)}`;
    const item = dice.pick([
      node(nodeName, {
        conditions: { Ready: dice.pick(["True", "True", "False"]) },
        resources: { cpu: `${dice.int(1, 64)}` },
      }),
      pod(`ns${dice.int(1, 3)}/p${dice.int(1, 8)}`, { node: nodeName, requests: { cpu: `${dice.int(1, 4000)}m` } }),
      claim(`ns1/c${dice.int(1, 3)}`, `${dice.int(1, 9)}Gi`),
    ]);
    if (dice.chance(75)) this.#put(item);
    else if (this.#objects.delete(keyOf(item))) this.#server.delete(item);
  }

  /** What its agent computes, apart from the agent's own description. */
  get expected(): ClusterStatus {
    return statusOf([...this.#objects.values()], this.#server.id);
  }

  /** The highest revision that a hub has told any of its agents is stored. */
  get acknowledged(): number {
    const revisions = [...this.#agent.stderr.matchAll(/"revision":(\d+)/g)].map(([, revision]) => Number(revision));
    return Math.max(this.#acknowledgedBefore, ...revisions);
  }

  async killAgent(): Promise<void> {
    await this.#agent.stop("SIGKILL");
    this.#restart();
  }

  /**
   * Lets the cluster turn Offline, changes it, and starts an agent that connects long before it may report. No hub may
   * call the cluster live on the figures from before.
   */
  async returnFromOffline(hubs: readonly TestHub[]): Promise<void> {
    for (const hub of hubs) await this.converge(hub);
    await this.#agent.stop("SIGKILL");
    for (const hub of hubs) await hub.until(this.name, ({ health }) => health === "Offline", 180_000);
    const marker = `returned-${++this.#returns}`;
    this.#replaceMarker(marker);
    this.#restart("--initial-delay=1s");
    await this.#agent.until(async () => {
      let live = 0;
      for (const hub of hubs) {
        const { stale, health, status } = await hub.cluster(this.name);
        ok(stale || status?.nodes[marker], `${this.name} is ${health} on figures that its agent has not confirmed`);
        live += Number(!stale);
      }
      return live === hubs.length;
    });
  }

  /** Throws if a hub calls the cluster live on figures that have gone unconfirmed for longer than any grace allows. */
  async checkConfirmed(hub: TestHub): Promise<void> {
    const cluster = await hub.cluster(this.name).catch(() => undefined);
    if (!cluster?.status || cluster.stale) return;
    const ageMs = Date.now() - Date.parse(cluster.lastConfirmed ?? "");
    ok(ageMs < LONGEST_GRACE_MS, `${this.name} is live on figures that were confirmed ${ageMs} ms ago`);
  }

  async converge(hub: TestHub): Promise<void> {
    const dump = { name: "objects", bytes: Buffer.from(JSON.stringify([...this.#objects.values()])) };
    const resilience = await planResilience(new Snapshot(observeWhole([dump], "test", 0)));
    const expected = { ...this.expected, resilience: JSON.parse(JSON.stringify({ ...resilience, outdated: false })) };
    await this.#agent.until(async () => {
      const cluster = await hub.cluster(this.name).catch(() => undefined);
      return (
        cluster?.connected &&
        !cluster.stale &&
        isDeepStrictEqual({ ...cluster.status, agent: expected.agent }, expected)
      );
    });
  }

  #restart(...args: string[]): void {
    this.#acknowledgedBefore = this.acknowledged;
    this.#agent = this.#start(...args);
  }

  /** A node that no earlier document has. */
  #replaceMarker(name: string): void {
    if (this.#marker && this.#objects.delete(keyOf(this.#marker))) this.#server.delete(this.#marker);
    this.#marker = node(name);
    this.#put(this.#marker);
  }

  #put(item: KubeObject): void {
    this.#objects.set(keyOf(item), item);
    this.#server.put(item);
  }
}

const keyOf = ({ kind, metadata }: KubeObject): string => `${kind} ${metadata.namespace} ${metadata.name}`;

export interface FaultRun {
  sandbox: Sandbox;
  hubs: [TestHub, ...TestHub[]];
  dice: Dice;
  rounds: number;
  /** More faults to choose from, by name. */
  faults?: Record<string, () => Promise<unknown>>;
}

/** Throws at the first broken promise, and otherwise resolves to how often each fault was tried. */
export async function runFaults({
  sandbox,
  hubs,
  dice,
  rounds,
  faults: more,
}: FaultRun): Promise<Record<string, number>> {
  const relay = await Relay.start(sandbox, ...hubs.map(({ port }) => port));
  const clusters: ChangingCluster[] = [];
  for (let index = 0; index < CLUSTERS; index++) {
    const [name, server] = [`c${index}`, await ReplayServer.start(sandbox)];
    const flags = [
      `--hub=${relay.url}`,
      `--token=${await hubs[0].token()}`,
      `--name=${name}`,
      `--kubeconfig=${server.kubeconfig}`,
    ];
    const args = ["agent", ...flags, "--initial-delay=0", "--checkin-interval=100ms", "--kubelet=off"];
    clusters.push(new ChangingCluster(name, server, (...more) => startFleetstat(sandbox, [...args, ...more])));
  }

  const killHub = async (): Promise<void> => {
    const hub = dice.pick(hubs);
    // Agents are kept away until the check, so that none can make a loss good by reporting again.
    relay.mode = "refuse";
    await hub.restart("SIGKILL");
    for (const { name, acknowledged } of clusters.filter((cluster) => cluster.acknowledged > 0)) {
      const { revision = 0 } = await hub.cluster(name);
      ok(revision >= acknowledged, `${name}: revision ${acknowledged} was acknowledged, and the hub has ${revision}`);
    }
    relay.mode = "forward";
  };
  const faults = Object.entries({
    cut: () => relay.cut(),
    stall: () => relay.stall(),
    "half-close": () => relay.halfClose(dice.pick(["client", "server"] as const)),
    "kill an agent": () => dice.pick(clusters).killAgent(),
    "kill a hub": killHub,
    "return from Offline": () => dice.pick(clusters).returnFromOffline(hubs),
    ...more,
  });

  const tried: Record<string, number> = {};
  for (let round = 0; round < rounds; round++) {
    // Each fault comes first in its turn, so that even a short run has them all.
    for (const [name, fault] of [
      ...faults.slice(round % faults.length).slice(0, 1),
      ...dice.list(0, 1, () => dice.pick(faults)),
    ]) {
      for (let change = 0; change < 9; change++) dice.pick(clusters).change(dice);
      await sleep(dice.int(0, 150));
      await fault();
      for (const hub of hubs) for (const cluster of clusters) await cluster.checkConfirmed(hub);
      tried[name] = (tried[name] ?? 0) + 1;
    }
    for (const cluster of clusters) cluster.change(dice);
    for (const hub of hubs) {
      for (const cluster of clusters) await cluster.converge(hub);
      await checkTotal(
        hub,
        clusters.map(({ expected }) => expected),
      );
    }
  }
  return tried;
}

async function checkTotal(hub: TestHub, statuses: ClusterStatus[]): Promise<void> {
  const recount = (figure: "capacity" | "requested" | "available"): object =>
    writeAmounts(
      statuses.reduce(
        (sum, { resources }) => addAmounts(sum, readAmounts(resources[figure])),
        new Map<string, bigint>(),
      ),
    );
  const expected = [
    statuses.reduce((sum, { nodeSummary }) => sum + nodeSummary.ready, 0),
    recount("capacity"),
    recount("requested"),
    recount("available"),
  ];
  let actual: unknown;
  // A replica hears of another's commit a moment after it.
  await until(async () => {
    const { nodeSummary, resources } = await hub.api<Fleet>("fleet");
    actual = [nodeSummary.ready, resources.capacity, resources.requested, resources.available];
    return isDeepStrictEqual(actual, expected);
  }, 30_000).catch(() => deepStrictEqual(actual, expected));
}
