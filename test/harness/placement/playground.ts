/** A real API server with the scheduler and the controllers, on which seeded cases are played out. */

import { setTimeout as sleep } from "node:timers/promises";
import { readForPlanning } from "@fleetstat/agent";
import { SECOND } from "@fleetstat/core/model";
import { type ControlPlane, type KubeObject, type Program, pathOf, type Sandbox, until } from "@fleetstat/demo/local";
import { KubeClient } from "@fleetstat/kube";
import type { KnownCluster } from "@fleetstat/planner";
import { hasStatus } from "@fleetstat/runtime";
import { CLASSES, DRIVER, disk, ZONE } from "./classes.ts";

const CONTROLLERS = [
  "deployment",
  "replicaset",
  "statefulset",
  "daemonset",
  "job",
  "resourcequota",
  "persistentvolume-binder",
  "disruption",
  "podgc",
];
/** The scheduler looks once a second whether a pod's volumes are bound. */
const QUIET_MS = 1300;
/** What contradicts a prediction gets this long to turn out otherwise, so that a slow machine is no wrong answer. */
const PATIENCE_MS = 15 * SECOND;

export interface LivePod {
  metadata: {
    name: string;
    namespace: string;
    uid: string;
    labels?: Record<string, string>;
    deletionTimestamp?: string;
    ownerReferences?: { kind: string }[];
  };
  spec: { nodeName?: string };
  status: { phase?: string; conditions?: { type: string; status: string; reason?: string }[] };
}

export interface LiveClaim {
  metadata: { name: string; namespace: string; uid: string; annotations?: Record<string, string> };
  spec: { volumeName?: string; storageClassName?: string; accessModes: string[] };
  status: { phase: string };
}

export class Playground {
  readonly plane: ControlPlane;
  readonly #client: KubeClient;
  readonly #programs: Program[];

  static async start(sandbox: Sandbox, plane: ControlPlane): Promise<Playground> {
    await plane.create(...CLASSES);
    const playground = new Playground(plane, [plane.startScheduler(), plane.startControllers(...CONTROLLERS)]);
    sandbox.defer(() => playground.#stop());
    return playground;
  }

  private constructor(plane: ControlPlane, programs: Program[]) {
    this.plane = plane;
    this.#client = new KubeClient({ kubeconfig: plane.kubeconfig });
    this.#programs = programs;
  }

  async list<Item = KubeObject>(path: string): Promise<Item[]> {
    return (await this.plane.request<{ items: Item[] }>("GET", path)).items;
  }

  /** As `--context` reads it. */
  read(): Promise<KnownCluster> {
    const options = {
      client: this.#client,
      version: "test",
      log: { warn: (): void => {} },
      onProgress: (): void => {},
    };
    return readForPlanning(options, new AbortController().signal);
  }

  /** Resolves once the controllers have bound the claims that name a volume, and counted the quotas. */
  async ready(namespace: string): Promise<void> {
    await until(async () => {
      const [claims, quotas, volumes] = await Promise.all([
        this.list<LiveClaim>(`/api/v1/namespaces/${namespace}/persistentvolumeclaims`),
        this.list(`/api/v1/namespaces/${namespace}/resourcequotas`),
        this.list("/api/v1/persistentvolumes"),
      ]);
      return (
        claims.every(({ status }) => status.phase === "Bound") &&
        quotas.every(({ status }) => status?.used) &&
        volumes.every(({ status }) => status?.phase !== "Pending")
      );
    });
  }

  /** Runs something while the scheduler does not, so that pending pods stay so. */
  async whileSchedulerWaits<Result>(work: () => Promise<Result>): Promise<Result> {
    this.#programs[0]?.signal("SIGSTOP");
    return work().finally(() => this.#programs[0]?.signal("SIGCONT"));
  }

  /**
   * Resolves to the pods once nothing moves. `isOver` ends the wait at once, and `isExpected` after a short quiet.
   */
  async settle(
    namespace: string,
    waits: {
      isOver?(pods: LivePod[]): boolean;
      isExpected(pods: LivePod[]): boolean;
    },
  ): Promise<LivePod[]> {
    let last = { state: "", since: 0 };
    for (;;) {
      const [pods, claims] = await Promise.all([
        this.list<LivePod>(`/api/v1/namespaces/${namespace}/pods`),
        this.list<LiveClaim>(`/api/v1/namespaces/${namespace}/persistentvolumeclaims`),
      ]);
      if (waits.isOver?.(pods)) return pods;
      await this.provision(claims);
      const state = JSON.stringify([
        pods.map(({ metadata, spec, status }) => [
          metadata.uid,
          spec.nodeName,
          status.phase,
          status.conditions?.length,
        ]),
        claims,
      ]);
      if (state !== last.state) last = { state, since: Date.now() };
      const isJudged = pods.every(({ spec, status }) => spec.nodeName || status.conditions?.length);
      if (Date.now() - last.since >= (isJudged && waits.isExpected(pods) ? QUIET_MS : PATIENCE_MS)) return pods;
      await sleep(120);
    }
  }

  /** No garbage collector runs, so each kind goes by itself, the controllers before their pods. */
  async clear(namespaces: string[]): Promise<void> {
    const remove = (paths: string[]): Promise<unknown> =>
      Promise.all(
        paths.map((path) =>
          this.plane.request("DELETE", path, { gracePeriodSeconds: 0, propagationPolicy: "Background" }),
        ),
      );
    const inEach = (root: string, ...resources: string[]): string[] =>
      namespaces.flatMap((namespace) => resources.map((resource) => `${root}/namespaces/${namespace}/${resource}`));
    await remove([
      ...inEach("/apis/apps/v1", "deployments", "statefulsets", "daemonsets"),
      ...inEach("/apis/batch/v1", "jobs"),
    ]);
    await until(async () => {
      await remove(inEach("/apis/apps/v1", "replicasets"));
      await remove(inEach("/api/v1", "pods"));
      return (await this.list("/api/v1/pods")).length === 0;
    });
    await remove([
      ...inEach("/api/v1", "persistentvolumeclaims", "resourcequotas", "limitranges", "services"),
      ...inEach("/apis/policy/v1", "poddisruptionbudgets"),
    ]);
    await remove([
      "/api/v1/nodes",
      "/api/v1/persistentvolumes",
      "/apis/storage.k8s.io/v1/csinodes",
      "/apis/storage.k8s.io/v1/volumeattachments",
    ]);
  }

  /** As a CSI provisioner would: in the zone of the chosen node, or in the first zone when none is chosen. */
  async provision(claims: LiveClaim[]): Promise<void> {
    for (const { metadata, spec } of claims) {
      const { name, namespace, uid, annotations = {} } = metadata;
      if (spec.volumeName || annotations["volume.kubernetes.io/storage-provisioner"] !== DRIVER) continue;
      const node = annotations["volume.kubernetes.io/selected-node"];
      const labels = node && (await this.plane.request("GET", `/api/v1/nodes/${node}`)).metadata.labels;
      const zone = labels ? (labels as Record<string, string>)[ZONE] : "a";
      const made = disk(`pvc-${uid}`, zone, {
        storageClassName: spec.storageClassName,
        accessModes: spec.accessModes,
        claimRef: { namespace, name, uid },
      });
      await this.plane
        .request("POST", pathOf(made).collection, made)
        .catch((error) => hasStatus(error, 409) || Promise.reject(error));
    }
  }

  async #stop(): Promise<void> {
    this.#client.close();
    await Promise.all(this.#programs.map((program) => program.stop("SIGKILL")));
  }
}
