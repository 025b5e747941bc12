/** Seeded applications that mix every rule of the planner. Their workloads are named and labelled `w0`, `w1` and so on. */

import { container, type KubeObject, object } from "@fleetstat/demo/local";
import type { Dice } from "../seeded.ts";
import { GPU, HOST, inNodes, POOL, ZONE } from "./classes.ts";

type Fields = Record<string, unknown>;

export const selecting = (app: string): Fields => ({ matchLabels: { app } });
export const required = (...terms: Fields[]): Fields => ({ requiredDuringSchedulingIgnoredDuringExecution: terms });

export function claimSpec(storageClassName?: string, storage = "10Gi", mode = "ReadWriteOnce"): Fields {
  return { storageClassName, accessModes: [mode], resources: { requests: { storage } } };
}

/** With no grace, since no kubelet is there to end a pod. */
export function workload(kind: string, key: string, replicas: number, podSpec: Fields, more: Fields = {}): KubeObject {
  const name = key.split("/").at(-1) ?? "";
  const template = {
    metadata: { labels: { app: name } },
    spec: { terminationGracePeriodSeconds: 0, restartPolicy: kind === "Job" ? "Never" : undefined, ...podSpec },
  };
  const selector = selecting(name);
  const specs: Record<string, Fields> = {
    Job: { parallelism: replicas },
    DaemonSet: { selector },
    StatefulSet: { selector, replicas, serviceName: name, podManagementPolicy: "Parallel" },
  };
  return object(
    kind,
    key,
    { spec: { ...(specs[kind] ?? { selector, replicas }), template, ...more } },
    kind === "Job" ? "batch/v1" : "apps/v1",
  );
}

export function randomSpread(dice: Dice, name: string, topologyKey: string): Fields {
  return {
    topologyKey,
    maxSkew: dice.pick([1, 1, 2]),
    whenUnsatisfiable: dice.chance(90) ? "DoNotSchedule" : "ScheduleAnyway",
    labelSelector: selecting(name),
    nodeTaintsPolicy: dice.maybe(40, () => "Honor"),
    nodeAffinityPolicy: dice.maybe(15, () => "Ignore"),
  };
}

function randomAffinity(dice: Dice, name: string, kind: string): Fields {
  const key = (): string => dice.pick([HOST, HOST, ZONE]);
  const elsewhere = (): Fields | undefined =>
    dice.maybe(35, () => ({ namespaceSelector: dice.pick([{}, { matchLabels: { team: "red" } }]) }));
  const own = kind === "Job" ? { matchLabels: { "job-name": name } } : selecting(name);
  const against = (): Fields =>
    dice.chance(65)
      ? {
          topologyKey: key(),
          labelSelector: own,
          ...dice.maybe(30, () => ({
            [dice.pick(["matchLabelKeys", "matchLabelKeys", "mismatchLabelKeys"])]: ["pod-template-hash"],
          })),
        }
      : { topologyKey: key(), labelSelector: selecting(dice.pick(["db", "cache", "w0"])), ...elsewhere() };
  const beside = (): Fields => ({
    topologyKey: dice.pick([ZONE, ZONE, HOST]),
    labelSelector: selecting(dice.pick(["db", "cache", "w0", name])),
    ...elsewhere(),
  });
  return {
    podAntiAffinity: dice.maybe(25, () => required(against())),
    podAffinity: dice.maybe(15, () => required(beside())),
    nodeAffinity: dice.maybe(10, () => ({ requiredDuringSchedulingIgnoredDuringExecution: inNodes(ZONE, "a", "b") })),
  };
}

function randomPodSpec(dice: Dice, name: string, kind: string): Fields {
  const isDaemon = kind === "DaemonSet";
  const requests = dice.maybe(92, () => ({
    cpu: `${dice.int(50, isDaemon ? 300 : 1100)}m`,
    memory: `${dice.int(64, isDaemon ? 400 : 2500)}Mi`,
  }));
  const ports = dice.maybe(6, () => [{ containerPort: 80, hostPort: 80 }]);
  const wantsGpu = !isDaemon && dice.chance(4);
  const tolerations = [
    dice.maybe(isDaemon ? 60 : 20, () => ({ key: "batch", operator: "Exists" })),
    dice.maybe(wantsGpu ? 60 : 0, () => ({ key: GPU, operator: "Exists" })),
  ];
  const spec = {
    containers: [container("app", requests, wantsGpu ? { [GPU]: "1" } : undefined, { ports })],
    tolerations: tolerations.filter(Boolean),
  };
  if (isDaemon) return spec;
  const spread = dice.pick([[], [], [], [], [ZONE], [ZONE], [HOST], [ZONE, HOST]]).map((key) => ({
    ...randomSpread(dice, dice.chance(90) ? name : "db", key),
    matchLabelKeys: dice.maybe(40, () => ["pod-template-hash"]),
  }));
  const [first] = spread as Fields[];
  if (first?.whenUnsatisfiable === "DoNotSchedule" && dice.chance(12)) first.minDomains = dice.int(3, 4);
  return {
    ...spec,
    affinity: randomAffinity(dice, name, kind),
    topologySpreadConstraints: spread,
    priorityClassName: dice.maybe(10, () => dice.pick(["high", "patient"])),
    ...dice.maybe(10, () => dice.pick([{ runtimeClassName: "sandbox" }, { nodeSelector: { [POOL]: "general" } }])),
  };
}

function randomWorkload(dice: Dice, namespace: string, name: string, mostReplicas: number): KubeObject[] {
  const kind = dice.pick([
    "Deployment",
    "Deployment",
    "Deployment",
    "Deployment",
    "StatefulSet",
    "StatefulSet",
    "Job",
    "DaemonSet",
  ]);
  const spec = randomPodSpec(dice, name, kind);
  const replicas = dice.int(1, mostReplicas);
  const key = `${namespace}/${name}`;
  const mounting = (claimName: string): Fields => ({
    ...spec,
    volumes: [{ name: "data", persistentVolumeClaim: { claimName } }],
  });
  if (kind === "StatefulSet") {
    const storageClass = dice.pick([
      undefined,
      undefined,
      undefined,
      undefined,
      "two-zones",
      "two-zones",
      "local",
      "local",
      "local",
      "instant",
    ]);
    const volumeClaimTemplates = dice.list(1, dice.pick([1, 1, 2]), (index) => ({
      metadata: { name: `data${index}` },
      spec: claimSpec(storageClass),
    }));
    return [workload(kind, key, replicas, spec, { volumeClaimTemplates })];
  }
  if (kind === "Deployment" && dice.chance(10)) return [workload(kind, key, replicas, mounting("old"))];
  if (kind === "Deployment" && dice.chance(10)) {
    const mode = dice.pick(["ReadWriteOnce", "ReadWriteOncePod"]);
    const own = object("PersistentVolumeClaim", key, { spec: claimSpec(undefined, "1Gi", mode) });
    return [own, workload(kind, key, dice.pick([1, 1, 1, 2]), mounting(name))];
  }
  const service = dice.maybe(20, () => object("Service", key, { spec: { type: "NodePort", ports: [{ port: 80 }] } }));
  return [...(service ? [service] : []), workload(kind, key, replicas, spec)];
}

export function randomApplication(dice: Dice, namespace: string): KubeObject[] {
  const count = dice.pick([1, 1, 1, 2, 2, 3, 3, 4]);
  return dice.list(count, count, (index) => randomWorkload(dice, namespace, `w${index}`, count === 1 ? 9 : 4)).flat();
}
