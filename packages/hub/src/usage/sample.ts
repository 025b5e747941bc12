/** What a cluster's report adds to its usage in one slot. Pure. */

import { ownLabels, type ResourceList, sumOf, toUnits } from "@fleetstat/core/model";
import type { NamespaceStatus, StatusSummary } from "@fleetstat/core/protocol";
import { unlistedMachines } from "../fleet/costs.ts";
import { type Cards, cardsOf } from "./cards.ts";
import type { NamespaceFigures, Sample } from "./day.ts";
import type { KeyBook } from "./keys.ts";

/** Far beyond anything real, and small enough for a day's sum to be exact. */
const LARGEST = 1e12;
const MIB = 2 ** 20;

const whole = (amount: number): number => Math.min(Math.max(Math.round(amount), 0), LARGEST);

type Amounts = Pick<NamespaceFigures, "cpu" | "memory" | "gpu">;

function amountsOf(cards: Cards, list: ResourceList = {}, draCards = 0): Amounts {
  return {
    cpu: whole(toUnits(list.cpu ?? "0") * 1000),
    memory: whole(toUnits(list.memory ?? "0") / MIB),
    gpu: whole((cards.of(list) + draCards) * 1000),
  };
}

function figuresOf(cards: Cards, { requested, used, measuredRequests = requested }: NamespaceStatus): NamespaceFigures {
  const [{ cpu, memory, gpu }, use] = [amountsOf(cards, requested), amountsOf(cards, used)];
  const unmeasuredCpu = used?.cpu === undefined ? cpu : whole(cpu - amountsOf(cards, measuredRequests).cpu);
  return { cpu, memory, gpu, usedCpu: use.cpu, usedMemory: use.memory, unmeasuredCpu };
}

export function sampleOf(
  summary: StatusSummary,
  namespaces: readonly [string, NamespaceStatus][],
  book: KeyBook,
): Sample {
  const cards = cardsOf(summary);
  const capacity = amountsOf(cards, summary.resources.capacity, cards.dra.total);
  const allocatable = amountsOf(cards, summary.resources.allocatable);
  const listed = namespaces.flatMap(([name, status]) => {
    const figures = figuresOf(cards, status);
    if (!Object.values(figures).some(Boolean)) return [];
    const { labels, omittedLabels } = status;
    return { key: book.ofNamespace({ name, labels: labels && ownLabels(labels), omittedLabels }), ...figures };
  });
  const unlisted = rest(summary, cards, listed);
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
    namespaces: Object.values(unlisted).some(Boolean)
      ? [...listed, { key: book.ofNamespace({}), ...unlisted }]
      : listed,
  };
}

/** What DRA's claims hold, and the namespaces that a report leaves out request. It is somebody's, and so not idle. */
function rest(
  { resources, omitted }: StatusSummary,
  cards: Cards,
  listed: readonly NamespaceFigures[],
): NamespaceFigures {
  const all = amountsOf(cards, resources.requested);
  const left = (resource: keyof Amounts): number =>
    omitted?.namespaces ? whole(all[resource] - sumOf(listed, (each) => each[resource])) : 0;
  const [cpu, gpu] = [left("cpu"), left("gpu") + cards.dra.allocated * 1000];
  return { cpu, memory: left("memory"), gpu, usedCpu: 0, usedMemory: 0, unmeasuredCpu: cpu };
}
