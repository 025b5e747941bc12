/** The fleet's GPUs, from the summaries in memory. */

import { compareText, getOrCreate, isGpu, toUnits } from "@fleetstat/core/model";
import { addGpus, type ClusterGpus, type GpuTotal, type GpuTotals, gpuKey, noGpus } from "@fleetstat/core/protocol";
import type { Member } from "./member.ts";

export function gpusByCluster(members: readonly Member[]): ClusterGpus {
  return {
    items: members.flatMap(({ name, stale, summary }) =>
      Object.values(summary?.gpus ?? {})
        .sort((a, b) => compareText(gpuKey(a), gpuKey(b)))
        .map((gpus) => ({ ...gpus, cluster: name, stale })),
    ),
    notes: members.flatMap((member) => notesOf(member).map((note) => ({ cluster: member.name, note }))),
  };
}

export function totalGpus(members: readonly Member[]): GpuTotals {
  const { items, notes } = gpusByCluster(members);
  const totals = new Map<string, GpuTotal>();
  for (const gpus of items) {
    const { model, mode, stale } = gpus;
    const total = getOrCreate(totals, gpuKey(gpus), () => ({ model, mode, ...noGpus(), clusters: 0, stale: noGpus() }));
    addGpus(stale ? total.stale : total, gpus);
    if (!stale) total.clusters++;
  }
  return { items: [...totals].sort(([a], [b]) => compareText(a, b)).map(([, total]) => total), notes };
}

function notesOf({ summary }: Member): string[] {
  if (!summary || summary.gpus) return summary?.gpuNotes ?? [];
  const listed = Object.entries(summary.resources.allocatable)
    .filter(([name, quantity]) => (isGpu(name) || /^nvidia\.com\/(gpu|mig)/.test(name)) && toUnits(quantity) > 0)
    .map(([name, quantity]) => `${quantity} ${name}`);
  return listed.length > 0
    ? [`its ${listed.join(" and ")} are not counted: its agent is too old to tell GPUs from shares; upgrade it`]
    : [];
}
