/** The days that a report is of. Pure. */

import { dayOf, type RangeStart, showDay } from "@fleetstat/core/model";
import { Refusal } from "@fleetstat/core/protocol";
import { type Slots, slotOf, slotsOfDays } from "./calendar.ts";
import type { Both } from "./tally.ts";

/** 14 months, which is all that is kept. */
const MOST_DAYS = 430;

export interface Range {
  /** The first and the last day that are asked for. */
  first: number;
  last: number;
  days: number;
  /** Up to now, and the same number of whole days before. */
  slots: Both<Slots>;
}

export function rangeOf(since: RangeStart, until: number | undefined, now: number): Range {
  const last = Math.min(until ?? dayOf(now), dayOf(now));
  const first = "day" in since ? since.day : last - since.days + 1;
  const days = last - first + 1;
  if (days < 1)
    throw new Refusal("Invalid", `the range would begin on ${showDay(first)}, after its end on ${showDay(last)} (UTC)`);
  if (days > MOST_DAYS)
    throw new Refusal("Invalid", `usage is kept for 13 months, so a range has at most ${MOST_DAYS} days`);
  const whole = slotsOfDays(first, last);
  const current = { ...whole, until: Math.min(whole.until, slotOf(now) + 1) };
  return { first, last, days, slots: { current, previous: slotsOfDays(first - days, first - 1) } };
}
