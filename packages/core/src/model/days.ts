/** Whole days in UTC, counted from 1970. */

import { DAY, parseDuration } from "./duration.ts";

export const dayOf = (ms: number): number => Math.floor(ms / DAY);

/** `2030-01-31` */
export const showDay = (day: number): string => new Date(day * DAY).toISOString().slice(0, 10);

export const looksLikeDate = (text: string): boolean => /^\d+[-/]/.test(text.trim());

export function parseDay(text: string): number {
  const ms = /^\d{4}-\d\d-\d\d$/.test(text.trim()) ? Date.parse(text.trim()) : Number.NaN;
  // JavaScript takes 30 February for a day in March.
  if (Number.isNaN(ms) || showDay(dayOf(ms)) !== text.trim())
    throw new Error(`${JSON.stringify(text.slice(0, 40))} is not a date: write it as YYYY-MM-DD`);
  return dayOf(ms);
}

/** The first day of a range, or how many days it has. */
export type RangeStart = { day: number } | { days: number };

export function parseRangeStart(text: string): RangeStart {
  if (looksLikeDate(text)) return { day: parseDay(text) };
  if (!/^\s*[\d.]/.test(text)) throw new Error("write a length of time, such as 90d, or a date, such as 2030-01-01");
  const days = parseDuration(text) / DAY;
  if (!Number.isInteger(days) || days < 1)
    throw new Error("usage is counted in whole days in UTC: write 1d for today, or 7d for a week");
  return { days };
}
