/** GPUs in each of the ways in which a cluster can offer them. */

import { gpuClass, gpuDevice, resourceClaim, resourceSlice } from "../local/devices.ts";
import type { KubeObject, NodeOptions } from "../local/objects.ts";

const TAINTED = { taints: [{ key: "nvidia.com/gpu", effect: "NoSchedule" }] };

/** The third node of a pool offers its one GPU as four shares. */
export function pluginGpuNode(number: number): NodeOptions {
  if (number !== 3) return { spec: TAINTED, labels: { "nvidia.com/gpu.product": "NVIDIA-A10G" } };
  return {
    spec: TAINTED,
    labels: { "nvidia.com/gpu.product": "NVIDIA-A10G-SHARED", "nvidia.com/gpu.replicas": "4" },
    resources: { cpu: "8", memory: "32Gi", "ephemeral-storage": "100Gi", "nvidia.com/gpu": "4" },
  };
}

/** Two GPUs that DRA serves on a node, one of them claimed. */
export function draGpus(node: string): KubeObject[] {
  return [
    gpuClass(),
    resourceSlice(node, [gpuDevice("gpu-0", "NVIDIA L4"), gpuDevice("gpu-1", "NVIDIA L4")]),
    resourceClaim("ml/notebook", { node, device: "gpu-0" }),
  ];
}
