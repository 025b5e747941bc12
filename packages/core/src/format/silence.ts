import { formatTimeLeft } from "../model/duration.ts";
import type { Silence } from "../protocol/silence.ts";

/** `2030-01-02 03:04 UTC`, for text that will be read later, and anywhere. */
export function showTime(time: string): string {
  return `${new Date(time).toISOString().slice(0, 16).replace("T", " ")} UTC`;
}

/** `for 90m more, by ana@example.com: kernel upgrade` */
export function showSilence({ until, by, reason }: Silence, now: number): string {
  return `for ${formatTimeLeft(Date.parse(until) - now)} more, by ${by}${reason ? `: ${reason}` : ""}`;
}
