/** What a cluster's report adds to its usage in one slot. Pure. */

import { isGpu, ownLabels, type ResourceList, sumOf, toUnits } from "@fleetstat/core/model";
import type { NamespaceStatus, StatusSummary } from "@fleetstat/core/protocol";
import { unlistedMachines } from "../fleet/costs.ts";
import type { NamespaceFigures, Sample } from "./day.ts";
import type { KeyBook } from "./keys.ts";

/** Far beyond anything real, and small enough for a day's sum to be exact. */
const LARGEST = 1e12;
const MIB = 2 ** 20;

const whole = (amount: number): number => Math.min(Math.max(Math.round(amount), 0), LARGEST);

type Amounts = Pick<NamespaceFigures, "cpu" | "memory" | "gpu">;

function amountsOf(list: ResourceList = {}): Amounts {
  const gpus = Object.entries(list).filter(([name]) => isGpu(name));
  return {
    cpu: whole(toUnits(list.cpu ?? "0") * 1000),
    memory: whole(toUnits(list.memory ?? "0") / MIB),
    gpu: whole(sumOf(gpus, ([, quantity]) => toUnits(quantity))),
  };
}

function figuresOf({ requested, used, measuredRequests = requested }: NamespaceStatus): NamespaceFigures {
  const [{ cpu, memory, gpu }, use] = [amountsOf(requested), amountsOf(used)];
  const unmeasuredCpu = used?.cpu === undefined ? cpu : whole(cpu - amountsOf(measuredRequests).cpu);
  return { cpu, memory, gpu, usedCpu: use.cpu, usedMemory: use.memory, unmeasuredCpu };
}

export function sampleOf(
  summary: StatusSummary,
  namespaces: readonly [string, NamespaceStatus][],
  book: KeyBook,
): Sample {
  const [capacity, allocatable] = [amountsOf(summary.resources.capacity), amountsOf(summary.resources.allocatable)];
  const listed = namespaces.flatMap(([name, status]) => {
    const figures = figuresOf(status);
    if (!Object.values(figures).some(Boolean)) return [];
    const { labels, omittedLabels } = status;
    return { key: book.ofNamespace({ name, labels: labels && ownLabels(labels), omittedLabels }), ...figures };
  });
  const machines = Object.values(summary.pools ?? {}).flatMap((pool) => pool.machines ?? []);
  return {
    nodes: {
      ...capacity,
      reservedCpu: whole(capacity.cpu - allocatable.cpu),
      reservedMemory: whole(capacity.memory - allocatable.memory),
    },
    machines: [
      ...machines.map(({ type, region, spot, cpu, memoryGiB, gpus, count }) => ({
        key: book.ofMachine({ type, region, spot, cpu, memoryGiB, gpus }),
        nodes: whole(count),
      })),
      ...unlistedMachines(summary).map((what) => ({ key: book.ofMachine(what), nodes: 0 })),
    ],
    namespaces: summary.omitted?.namespaces
      ? [...listed, { key: book.ofNamespace({}), ...rest(summary, listed) }]
      : listed,
  };
}

/** What the namespaces that a report leaves out request. It is somebody's, and so not idle. */
function rest({ resources }: StatusSummary, listed: readonly NamespaceFigures[]): NamespaceFigures {
  const all = amountsOf(resources.requested);
  const left = (resource: keyof Amounts): number => whole(all[resource] - sumOf(listed, (each) => each[resource]));
  const cpu = left("cpu");
  return { cpu, memory: left("memory"), gpu: left("gpu"), usedCpu: 0, usedMemory: 0, unmeasuredCpu: cpu };
}
