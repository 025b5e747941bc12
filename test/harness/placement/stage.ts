/** Plays many losses and drains at once on one playground, since the pod collector takes a minute over each. */

import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@fleetstat/core/model";
import { inParallel, type KubeObject, pathOf, running, until } from "@fleetstat/demo/local";
import { hasStatus } from "@fleetstat/runtime";
import { HOST, POOL, ZONE } from "./classes.ts";
import type { LiveClaim, LivePod, Playground } from "./playground.ts";
import { type LossCase, labelsOf } from "./random-losses.ts";

/** Nothing has moved for this many rounds of the kubelets, each of which is slower on a busy machine. */
const QUIET_ROUNDS = 12;
/** What contradicts a prediction gets this long to turn out otherwise. */
const PATIENT_ROUNDS = 50;
const ROUND_MS = 400;
const PATIENCE_MS = 300 * SECOND;

const ownerOf = ({ metadata }: LivePod): string | undefined => metadata.ownerReferences?.[0]?.kind;

export class Stage {
  readonly #playground: Playground;
  readonly #namespaces = new Map<string, { pods: LivePod[]; state: string; quietRounds: number }>();
  #rounds = 0;

  constructor(playground: Playground) {
    this.#playground = playground;
  }

  /** Stands in for the kubelets and the provisioner, until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const { plane } = this.#playground;
    while (!signal.aborted) {
      const [pods, claims] = await Promise.all([
        this.#playground.list<LivePod>("/api/v1/pods"),
        this.#playground.list<LiveClaim>("/api/v1/persistentvolumeclaims"),
      ]);
      await this.#playground.provision(claims);
      const starting = pods.filter(({ spec, status }) => spec.nodeName && status.phase === "Pending");
      await inParallel(starting, ({ metadata: { name, namespace } }) =>
        plane
          .setStatus({ apiVersion: "v1", kind: "Pod", metadata: { name, namespace }, status: running(0) })
          .catch(() => {}),
      );
      for (const [namespace, last] of this.#namespaces) {
        const own = pods.filter(({ metadata }) => metadata.namespace === namespace);
        const ownClaims = claims
          .filter(({ metadata }) => metadata.namespace === namespace)
          .map(({ status }) => status.phase);
        const state = JSON.stringify([
          own.map(({ metadata, spec, status }) => [metadata.uid, spec.nodeName, status.phase]),
          ownClaims,
        ]);
        const isJudged = own.every(({ spec, status }) => spec.nodeName || status.conditions?.length);
        this.#namespaces.set(namespace, {
          pods: own,
          state,
          quietRounds: isJudged && state === last.state ? last.quietRounds + 1 : 0,
        });
      }
      this.#rounds++;
      await sleep(ROUND_MS);
    }
  }

  async setUp({ namespace, nodes, storage, daemonSets, workloads }: LossCase): Promise<void> {
    this.#namespaces.set(namespace, { pods: [], state: "", quietRounds: 0 });
    await this.#playground.plane.create(...nodes, ...storage, ...daemonSets);
    await this.#until(
      namespace,
      (pods) => pods.filter(({ spec }) => spec.nodeName).length === daemonSets.length * nodes.length,
    );
    await this.#playground.plane.create(...workloads);
    await this.#until(namespace, (pods) => workloads.every((each) => hasPods(each, pods)));
    await this.#settle(namespace, QUIET_ROUNDS);
  }

  /** Resolves to whether every pod that was to go has gone, and every workload has as many pods on nodes as before. */
  async play(lossCase: LossCase, isExpectedToGoWell: boolean): Promise<boolean> {
    const { namespace, nodes, whatIf } = lossCase;
    const key = { node: HOST, zone: ZONE, pool: POOL }[whatIf.kind];
    const targets = nodes.filter((node) => whatIf.names.includes(labelsOf(node)[key] ?? ""));
    const before = this.#runningIn(namespace);
    const rounds = isExpectedToGoWell ? PATIENT_ROUNDS : QUIET_ROUNDS;
    const isRestored = (): boolean => {
      const now = this.#runningIn(namespace);
      return [...before].every(([app, pods]) => (now.get(app) ?? 0) >= pods);
    };
    const recovers = async (): Promise<boolean> => {
      await this.#settle(namespace, rounds, isRestored);
      return isRestored();
    };
    const drains = async (some: KubeObject[]): Promise<boolean> =>
      (await this.#drain(namespace, some, rounds)) && recovers();

    if (whatIf.action === "lose") {
      await this.#playground.plane.delete(...targets);
      await this.#until(namespace, (pods) => !pods.some((pod) => isOn(targets, pod)));
      return recovers();
    }
    if (whatIf.kind !== "pool") return drains(targets);
    for (const node of targets) {
      if (whatIf.surge) await this.#addCopy(lossCase, node);
      if (!(await drains([node]))) return false;
      await this.#playground.plane.delete(node);
      if (!whatIf.surge) await this.#addCopy(lossCase, node);
    }
    return true;
  }

  /** As kubectl does: every eviction at once, and those that a budget refuses again and again. */
  async #drain(namespace: string, nodes: KubeObject[], rounds: number): Promise<boolean> {
    const { plane } = this.#playground;
    for (const node of nodes) {
      const taints = [
        ...((node.spec as { taints: unknown[] }).taints ?? []),
        { key: "node.kubernetes.io/unschedulable", effect: "NoSchedule" },
      ];
      await plane.request("PATCH", pathOf(node).item, { spec: { unschedulable: true, taints } });
    }
    for (let refusedRounds = 0; ; refusedRounds++) {
      await this.#nextRound();
      const { pods = [], quietRounds = 0 } = this.#namespaces.get(namespace) ?? {};
      const left = pods.filter((pod) => isOn(nodes, pod) && ownerOf(pod) !== "DaemonSet");
      if (left.length === 0) return true;
      if (await this.#hasEvictionOnRecord(namespace)) refusedRounds = 0;
      if (Math.min(refusedRounds, quietRounds) >= rounds) return false;
      await inParallel(left, ({ metadata: { name, uid } }) =>
        plane
          .request("POST", `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, {
            apiVersion: "policy/v1",
            kind: "Eviction",
            metadata: { name, namespace },
            deleteOptions: { preconditions: { uid } },
          })
          .catch((error) => hasStatus(error, 404, 409, 429, 500) || Promise.reject(error)),
      );
    }
  }

  /**
   * A budget counts an evicted pod as down until its controller sees that name gone, or for two minutes. Pods end at once here,
   * so a StatefulSet's replacement often has the name first. kubectl would keep trying.
   */
  async #hasEvictionOnRecord(namespace: string): Promise<boolean> {
    const budgets = await this.#playground.list<{ status?: { disruptedPods?: object } }>(
      `/apis/policy/v1/namespaces/${namespace}/poddisruptionbudgets`,
    );
    return budgets.some(({ status }) => status?.disruptedPods);
  }

  async #addCopy({ namespace, storage, daemonSets }: LossCase, node: KubeObject): Promise<void> {
    const name = `${node.metadata.name}-new`;
    const limits = storage.filter(({ kind, metadata }) => kind === "CSINode" && metadata.name === node.metadata.name);
    await this.#playground.plane.create(...limits.map((each) => ({ ...each, metadata: { name } })));
    await this.#playground.plane.create({ ...node, metadata: { name, labels: { ...labelsOf(node), [HOST]: name } } });
    const hasDaemons = (pods: LivePod[]): boolean =>
      pods.filter((pod) => pod.spec.nodeName === name && ownerOf(pod) === "DaemonSet").length === daemonSets.length;
    await this.#settle(namespace, QUIET_ROUNDS, () => hasDaemons(this.#namespaces.get(namespace)?.pods ?? []));
  }

  /** The pods on nodes, by workload, of those that somebody would miss. */
  #runningIn(namespace: string): Map<string, number> {
    const counts = new Map<string, number>();
    for (const { metadata, spec, status } of this.#namespaces.get(namespace)?.pods ?? []) {
      const app = metadata.labels?.app ?? "";
      if (app.startsWith("w") && spec.nodeName && status.phase === "Running")
        counts.set(app, (counts.get(app) ?? 0) + 1);
    }
    return counts;
  }

  async #settle(namespace: string, rounds: number, isOver = (): boolean => false): Promise<void> {
    for (let waited = 0; ; waited++) {
      await this.#nextRound();
      if (isOver() || Math.min(waited, this.#namespaces.get(namespace)?.quietRounds ?? 0) >= rounds) return;
    }
  }

  #until(namespace: string, test: (pods: LivePod[]) => boolean): Promise<unknown> {
    return until(
      () => test(this.#namespaces.get(namespace)?.pods ?? []),
      PATIENCE_MS,
      () => `the pods of ${namespace} to pass ${test}`,
    );
  }

  #nextRound(): Promise<unknown> {
    const rounds = this.#rounds;
    return until(() => this.#rounds > rounds, PATIENCE_MS);
  }
}

const isOn = (nodes: KubeObject[], pod: LivePod): boolean =>
  nodes.some(({ metadata }) => metadata.name === pod.spec.nodeName);

function hasPods({ metadata, spec }: KubeObject, pods: LivePod[]): boolean {
  const { replicas = 0 } = spec as { replicas?: number };
  return pods.filter((pod) => pod.metadata.labels?.app === metadata.name).length >= replicas;
}
