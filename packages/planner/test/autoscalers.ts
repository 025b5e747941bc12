import { node, object } from "@fleetstat/demo/local";

export const ZONE = "topology.kubernetes.io/zone";
export const POOL = "cloud.google.com/gke-nodepool";

/** Its name ties it to the group `POOL-ZONE`. */
export const poolNode = (pool, zone, number, options = {}) =>
  node(`${pool}-${zone}-${number}`, { ...options, labels: { [POOL]: pool, [ZONE]: zone, ...options.labels } });

/** Each group is its name, its size, its limit, and how its last growing went. */
export function autoscaler(...groups) {
  const nodeGroups = groups.map(([name, cloudProviderTarget, maxSize, status = "NoActivity"]) => ({
    name,
    health: { status: "Healthy", minSize: 0, maxSize, cloudProviderTarget },
    scaleUp: { status },
  }));
  return object("ConfigMap", "kube-system/cluster-autoscaler-status", {
    data: { status: JSON.stringify({ nodeGroups }) },
  });
}

export const nodePool = (name, limits, template = {}, used = {}) =>
  object(
    "NodePool",
    name,
    { spec: { limits, template: { spec: template } }, status: { resources: used } },
    "karpenter.sh/v1",
  );
