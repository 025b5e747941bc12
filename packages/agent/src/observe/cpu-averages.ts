/** Turns a kubelet's counters of CPU time into averages between polls. */

import { hash } from "node:crypto";
import { SECOND } from "@fleetstat/core/model";
import type { KubeletSummary, KubeletUsage } from "./kubelet-summary.ts";

/** A kubelet gives its times in whole seconds, so an average over less than this could be far out. */
const SHORTEST_SPAN_MS = 30 * SECOND;

interface Count {
  /** By the kubelet's clock. */
  timeMs: number;
  coreNanoSeconds: number;
  /** Over the span that ended then. NaN when none has yet. */
  nanoCores: number;
}

/** The last counts of a node and its pods: an id and a `Count` for each, which is 32 bytes a pod. */
export type PackedCounts = Float64Array;

export interface CpuAverages {
  /** In nanocores. Where there is no average yet, it is the kubelet's own sample of the last few seconds. */
  node?: number;
  /** The same, in the order of the summary's pods. */
  pods: (number | undefined)[];
  counts: PackedCounts;
}

const NODE_ID = -1;

export function averageCpu({ node, pods }: KubeletSummary, before: PackedCounts | undefined): CpuAverages {
  const earlier = unpack(before);
  const lastPollMs = earlier.get(NODE_ID)?.timeMs ?? Number.POSITIVE_INFINITY;
  const packed: number[] = [];
  const average = (id: number, { cpu }: KubeletUsage, from: Count | undefined): number | undefined => {
    const count = advance(from, cpu);
    if (count) packed.push(id, count.timeMs, count.coreNanoSeconds, count.nanoCores);
    return count && !Number.isNaN(count.nanoCores) ? count.nanoCores : (cpu?.usageNanoCores ?? undefined);
  };
  return {
    node: average(NODE_ID, node, earlier.get(NODE_ID)),
    pods: (pods ?? []).map((pod) => {
      const { namespace, name, uid } = pod.podRef;
      const id = Number.parseInt(hash("sha256", `${namespace}/${name}/${uid}`).slice(0, 13), 16);
      const startMs = Date.parse(pod.startTime ?? "");
      const start = startMs > lastPollMs ? { timeMs: startMs, coreNanoSeconds: 0, nanoCores: Number.NaN } : undefined;
      return average(id, pod, earlier.get(id) ?? start);
    }),
    counts: Float64Array.from(packed),
  };
}

/** A counter or a clock that has gone back starts afresh. A span that is still too short is left to grow. */
function advance(from: Count | undefined, cpu: KubeletUsage["cpu"]): Count | undefined {
  const timeMs = Date.parse(cpu?.time ?? "");
  const coreNanoSeconds = cpu?.usageCoreNanoSeconds;
  // Whatever has run has used something, so a counter at zero is not counting.
  if (Number.isNaN(timeMs) || !coreNanoSeconds) return undefined;
  if (!from || timeMs < from.timeMs || coreNanoSeconds < from.coreNanoSeconds)
    return { timeMs, coreNanoSeconds, nanoCores: Number.NaN };
  const spanMs = timeMs - from.timeMs;
  if (spanMs < SHORTEST_SPAN_MS) return from;
  return {
    timeMs,
    coreNanoSeconds,
    nanoCores: Math.round((coreNanoSeconds - from.coreNanoSeconds) / (spanMs / SECOND)),
  };
}

function unpack(packed: PackedCounts = new Float64Array()): Map<number, Count> {
  const counts = new Map<number, Count>();
  for (let at = 0; at < packed.length; at += 4) {
    const [id = 0, timeMs = 0, coreNanoSeconds = 0, nanoCores = 0] = packed.subarray(at, at + 4);
    counts.set(id, { timeMs, coreNanoSeconds, nanoCores });
  }
  return counts;
}
