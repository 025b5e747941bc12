/** Counts GPUs in cards, whether they are offered whole, in shares or in slices. Pure. */

import { getOrCreate, isGpu, own, type ResourceList, sumOf, toUnits } from "@fleetstat/core/model";
import type { PoolStatus, StatusSummary } from "@fleetstat/core/protocol";

const DIVIDED = /^(?:[^/]+\/gpu\.(?:shared|slice)|nvidia\.com\/mig-(\d+)g\..+|amd\.com\/[dtqc]px_nps\d)$/;

function gpusIn(list: ResourceList = {}): [resource: string, units: number][] {
  return Object.entries(list).flatMap(([name, quantity]) =>
    isGpu(name) || DIVIDED.test(name) ? [[name, toUnits(quantity)]] : [],
  );
}

/** A MIG slice is as large as its name says. Any other part is as large as the next. */
const sizeOf = (resource: string): number => Number(DIVIDED.exec(resource)?.[1] ?? 1);

/** The parts share the cards that the pool does not offer whole. */
function cardsIn({ machines = [], allocatable }: PoolStatus): { resource: string; units: number; cards: number }[] {
  const offered = gpusIn(allocatable);
  const cards = sumOf(machines, ({ gpus = 0, count }) => gpus * count);
  const plain = sumOf(offered, ([resource, units]) => (isGpu(resource) ? units : 0));
  const whole = plain <= cards ? plain : 0;
  const isWhole = (resource: string): boolean => isGpu(resource) && (whole > 0 || cards === 0);
  const parts = sumOf(offered, ([resource, units]) => (isWhole(resource) ? 0 : units * sizeOf(resource)));
  return offered.map(([resource, units]) => ({
    resource,
    units,
    cards: isWhole(resource) ? units : ((cards - whole) * units * sizeOf(resource)) / (parts || 1),
  }));
}

export interface Cards {
  /** Of some requests or some capacity. */
  of(list: ResourceList | undefined): number;
  /** Those that DRA serves, which no list of resources has. */
  dra: { total: number; allocated: number };
}

/** Reports do not say which pool a namespace is on, so a unit of each resource is the same part of a card in all. */
export function cardsOf({ pools = {}, gpus = {}, resources }: StatusSummary): Cards {
  const sums = new Map<string, { units: number; cards: number }>();
  for (const { resource, units, cards } of Object.values(pools).flatMap(cardsIn)) {
    // A pool may list under a name of its own what pods request by the plain one.
    const requested = own(resources.capacity, resource) ? resource : resource.replace(/\.(?:shared|slice)$/, "");
    const sum = getOrCreate(sums, requested, () => ({ units: 0, cards: 0 }));
    sum.units += units;
    sum.cards += cards;
  }
  const worth = (resource: string): number => {
    const sum = sums.get(resource);
    return sum?.units ? Math.min(sum.cards / sum.units, 1) : Number(isGpu(resource));
  };
  const beyond = (figure: "total" | "allocated", list: ResourceList): number =>
    Math.max(sumOf(Object.values(gpus), (each) => each[figure]) - sumOf(gpusIn(list), ([, units]) => units), 0);
  return {
    of: (list) => sumOf(gpusIn(list), ([resource, units]) => units * worth(resource)),
    dra: { total: beyond("total", resources.capacity), allocated: beyond("allocated", resources.requested) },
  };
}
