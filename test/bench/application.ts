import type { Application } from "@fleetstat/core/protocol";
import { container, type KubeObject, object } from "@fleetstat/demo/local";
import { readManifests } from "@fleetstat/planner";
import { DRIVER, HOST, ZONE } from "../harness/placement/classes.ts";
import { claimSpec, required, selecting, workload } from "../harness/placement/random-applications.ts";

const STORAGE_CLASS = object(
  "StorageClass",
  "zonal",
  { provisioner: DRIVER, volumeBindingMode: "WaitForFirstConsumer" },
  "storage.k8s.io/v1",
);

const over = (topologyKey: string, app: string): Record<string, unknown> => ({
  topologyKey,
  labelSelector: selecting(app),
});

/** 12 workloads and 500 pods, with spread, affinity, anti-affinity across namespaces, and claims. */
export function benchApplication(cpu = "500m"): Application {
  const manifests = Array.from({ length: 12 }, (_, index): KubeObject => {
    const name = `part-${index}`;
    const rules = [
      { topologySpreadConstraints: [ZONE, HOST].map((key) => ({ ...over(key, name), maxSkew: 1 })) },
      { affinity: { podAntiAffinity: required(over(HOST, name), { ...over(HOST, "app-7"), namespaceSelector: {} }) } },
      { affinity: { podAffinity: required(over(ZONE, "part-0")) } },
      {},
    ];
    const spec = { containers: [container("app", { cpu, memory: `${1 + (index % 3)}Gi` })], ...rules[index % 4] };
    const [key, replicas] = [`team-7/${name}`, index === 0 ? 60 : 40];
    if (index % 3 > 0) return workload("Deployment", key, replicas, spec);
    return workload("StatefulSet", key, replicas, spec, {
      volumeClaimTemplates: [{ metadata: { name: "data" }, spec: claimSpec("zonal") }],
    });
  });
  const file = { name: "bench", bytes: Buffer.from(JSON.stringify([STORAGE_CLASS, ...manifests])) };
  return readManifests([file]).application as Application;
}
