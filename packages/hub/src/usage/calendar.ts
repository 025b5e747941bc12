/** Usage is recorded by the quarter-hour, kept by the day, and pruned by the month. Each is counted from 1970, in UTC. */

import { DAY, HOUR, MINUTE } from "@fleetstat/core/model";

const SLOT_MS = 15 * MINUTE;
export const SLOTS_PER_HOUR = HOUR / SLOT_MS;
export const SLOTS_PER_DAY = DAY / SLOT_MS;

/** The slots from `from`, and before `until`. */
export interface Slots {
  from: number;
  until: number;
}

export const slotOf = (ms: number): number => Math.floor(ms / SLOT_MS);
export const dayOfSlot = (slot: number): number => Math.floor(slot / SLOTS_PER_DAY);

export function slotsOfDays(first: number, last = first): Slots {
  return { from: first * SLOTS_PER_DAY, until: (last + 1) * SLOTS_PER_DAY };
}

/** How many slots are in all of them. */
export function overlap(...ranges: Slots[]): number {
  return Math.max(0, Math.min(...ranges.map(({ until }) => until)) - Math.max(...ranges.map(({ from }) => from)));
}

export function monthOf(day: number): number {
  const date = new Date(day * DAY);
  return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
}

export const firstDayOf = (month: number): number => Date.UTC(1970, month) / DAY;
