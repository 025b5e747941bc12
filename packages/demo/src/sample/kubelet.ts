import { SECOND, toUnits } from "@fleetstat/core/model";
import type { KubeObject } from "../local/objects.ts";
import type { SampleCluster } from "./fleet.ts";

/** How much of its request a namespace really uses. The team behind `ml` wastes the most. */
const BUSYNESS: Record<string, number> = { shop: 0.9, data: 0.85, ml: 0.05 };

/** The kubelet's sample and its counter, of something that has used this much ever since the demo began. */
function steadyCpu(nanoCores: number): { time: string; usageNanoCores: number; usageCoreNanoSeconds: number } {
  const seconds = Math.floor(performance.now() / SECOND);
  const time = new Date(performance.timeOrigin + seconds * SECOND).toISOString();
  return { time, usageNanoCores: nanoCores, usageCoreNanoSeconds: nanoCores * seconds };
}

interface PodSpec {
  nodeName?: string;
  containers: [{ resources: { requests: Record<string, string> } }];
}

/** What a kubelet of a sample cluster would say now. Each claim is mounted by the pod of its name. */
export function sampleSummary({ objects, volumeFullness }: SampleCluster, node: string): object {
  const claimOf = (pod: KubeObject): KubeObject | undefined =>
    objects.find(({ kind, metadata }) => kind === "PersistentVolumeClaim" && metadata.name === pod.metadata.name);
  const pods = objects
    .filter(({ kind, spec }) => kind === "Pod" && (spec as PodSpec).nodeName === node)
    .map((pod) => {
      const { name, namespace = "" } = pod.metadata;
      const { requests } = (pod.spec as PodSpec).containers[0].resources;
      const busyness = BUSYNESS[namespace] ?? 0.5;
      const size = (claimOf(pod)?.status?.capacity as Record<string, string> | undefined)?.storage;
      const capacityBytes = toUnits(size ?? "0");
      const usedBytes = capacityBytes * volumeFullness(name);
      const inodes = { inodes: 6_553_600, inodesUsed: 65_536, inodesFree: 6_488_064 };
      return {
        podRef: { name, namespace },
        cpu: steadyCpu((toUnits(requests.cpu) ?? 0) * busyness * 1e9),
        memory: { workingSetBytes: (toUnits(requests.memory) ?? 0) * Math.min(0.9, busyness + 0.3) },
        volume: size && [
          {
            pvcRef: { name, namespace },
            capacityBytes,
            usedBytes,
            availableBytes: capacityBytes - usedBytes,
            ...inodes,
          },
        ],
      };
    });
  return {
    node: {
      nodeName: node,
      cpu: steadyCpu(pods.reduce((sum, { cpu }) => sum + cpu.usageNanoCores, 0.15e9)),
      memory: { workingSetBytes: pods.reduce((sum, { memory }) => sum + memory.workingSetBytes, 2 ** 29) },
    },
    pods,
  };
}
