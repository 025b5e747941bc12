/** GPUs as metrics. Series grow with models, and not with clusters. */

import { GPU_FIGURES, type GpuCounts, type GpuKind } from "@fleetstat/core/protocol";
import { metricHeader, metricLine } from "@fleetstat/runtime";
import { totalGpus } from "../fleet/gpus.ts";
import type { Member } from "../fleet/member.ts";

const METRIC = "fleetstat_fleet_gpu_units";
const HELP =
  "GPUs, shares or slices, by model, mode and figure: total, allocated, available, unhealthy, stranded, partly_used. The label stale sets stale clusters apart.";

function lines({ model, mode }: GpuKind, counts: GpuCounts, stale: string): string[] {
  return GPU_FIGURES.map((name) =>
    metricLine(METRIC, { stale, model, mode, figure: name === "partlyUsed" ? "partly_used" : name }, counts[name]),
  );
}

export function gpuMetrics(members: readonly Member[]): string {
  const series = totalGpus(members).items.flatMap((total) => [
    ...lines(total, total, "false"),
    ...lines(total, total.stale, "true"),
  ]);
  return metricHeader(METRIC, HELP) + series.join("");
}
