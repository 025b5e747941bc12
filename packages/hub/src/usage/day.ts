/**
 * One cluster's usage in one day, and its stored form. Every figure is a whole number of millicores, MiB, thousandths of
 * a GPU or nodes, times slots. So sums are exact, and prices can be applied afterwards. Pure.
 */

import varint from "varint";
import { SLOTS_PER_DAY } from "./calendar.ts";

/** The order of each of these lists is a stored format. */
const NODE_FIELDS = ["cpu", "memory", "gpu", "reservedCpu", "reservedMemory"] as const;
const NAMESPACE_FIELDS = ["cpu", "memory", "gpu", "usedCpu", "usedMemory", "unmeasuredCpu"] as const;

/** The nodes' capacity, and the part of it that is not allocatable. */
export type NodeFigures = Record<(typeof NODE_FIELDS)[number], number>;
/** What is requested and used. `unmeasuredCpu` is the part of `cpu` whose use is not known. */
export type NamespaceFigures = Record<(typeof NAMESPACE_FIELDS)[number], number>;

/** A key is a place in one of the month's lists. */
export interface Day {
  /** A bit for each slot that has been added, so that none is added twice. */
  slots: Uint8Array;
  nodes: NodeFigures;
  machines: { key: number; nodes: number }[];
  namespaces: (NamespaceFigures & { key: number })[];
}

export type Sample = Omit<Day, "slots">;

const SLOT_BYTES = SLOTS_PER_DAY / 8;

export function emptyDay(): Day {
  const nodes = { cpu: 0, memory: 0, gpu: 0, reservedCpu: 0, reservedMemory: 0 };
  return { slots: new Uint8Array(SLOT_BYTES), nodes, machines: [], namespaces: [] };
}

export function countSlots({ slots }: Day): number {
  let count = 0;
  for (let byte of slots) for (; byte > 0; byte >>= 1) count += byte & 1;
  return count;
}

/** Marks the day's slots from `from` and before `until`. Returns how many were new. */
export function markSlots(day: Day, from: number, until: number): number {
  const before = countSlots(day);
  for (let slot = from; slot < until; slot++) day.slots[slot >> 3] = (day.slots[slot >> 3] ?? 0) | (1 << (slot & 7));
  return countSlots(day) - before;
}

export function addSample(day: Day, sample: Sample, slots: number): void {
  for (const field of NODE_FIELDS) day.nodes[field] += sample.nodes[field] * slots;
  addByKey(day.machines, sample.machines, ["nodes"], slots);
  addByKey(day.namespaces, sample.namespaces, NAMESPACE_FIELDS, slots);
}

function addByKey<Field extends string>(
  sums: (Record<NoInfer<Field>, number> & { key: number })[],
  added: readonly (Record<NoInfer<Field>, number> & { key: number })[],
  fields: readonly Field[],
  times: number,
): void {
  const byKey = new Map<number, Record<Field, number>>(sums.map((sum) => [sum.key, sum]));
  for (const each of added) {
    const known = byKey.get(each.key);
    const sum = { ...each };
    const into: Record<Field, number> = known ?? sum;
    for (const field of fields) into[field] = (known?.[field] ?? 0) + each[field] * times;
    if (known) continue;
    byKey.set(each.key, sum);
    sums.push(sum);
  }
}

export function encodeDay({ slots, nodes, machines, namespaces }: Day): Buffer {
  const numbers = [
    ...NODE_FIELDS.map((field) => nodes[field]),
    machines.length,
    ...machines.flatMap(({ key, nodes: count }) => [key, count]),
    ...namespaces.flatMap((each) => [each.key, ...NAMESPACE_FIELDS.map((field) => each[field])]),
  ];
  return Buffer.concat([slots, Buffer.from(numbers.flatMap((number) => [...varint.encode(number)]))]);
}

export function decodeDay(bytes: Uint8Array): Day {
  let offset = SLOT_BYTES;
  const next = (): number => {
    const number = varint.decode(bytes, offset);
    offset += varint.decode.bytes ?? 1;
    return number;
  };
  const nodes = { cpu: next(), memory: next(), gpu: next(), reservedCpu: next(), reservedMemory: next() };
  const machines = Array.from({ length: next() }, () => ({ key: next(), nodes: next() }));
  const namespaces: Day["namespaces"] = [];
  while (offset < bytes.length) {
    namespaces.push({
      key: next(),
      cpu: next(),
      memory: next(),
      gpu: next(),
      usedCpu: next(),
      usedMemory: next(),
      unmeasuredCpu: next(),
    });
  }
  return { slots: Uint8Array.from(bytes.subarray(0, SLOT_BYTES)), nodes, machines, namespaces };
}
