export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

const UNIT_MS: Record<string, number> = { ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };
/** The micro sign is escaped: one character beyond ASCII doubles the memory that a bundle's source takes. */
const TERM = /(\d+(?:\.\d*)?|\.\d+)(ns|us|\u00b5s|ms|s|m|h|d)/gy;

/** Reads Go's duration syntax, and days as `d`, into milliseconds. */
export function parseDuration(text: string): number {
  if (text === "0") return 0;
  const terms = [...text.matchAll(TERM)];
  if (text === "" || terms.map(([term]) => term).join("") !== text) {
    throw new Error(`${JSON.stringify(text)} is not a duration: write it with a unit, such as 500ms, 15s or 1h30m`);
  }
  return Math.round(terms.reduce((ms, [, number, unit = ""]) => ms + Number(number) * (UNIT_MS[unit] ?? 0), 0));
}

/** A length of time as short as kubectl's ages: 45s, 12m, 30h, 9d. */
export function formatAge(ms: number): string {
  if (ms < 2 * MINUTE) return `${Math.max(0, Math.floor(ms / SECOND))}s`;
  if (ms < 2 * HOUR) return `${Math.floor(ms / MINUTE)}m`;
  if (ms < 2 * DAY) return `${Math.floor(ms / HOUR)}h`;
  return `${Math.floor(ms / DAY)}d`;
}

/** The same for a time that is left, to the nearest unit: 8 hours that have just begun are not 7. */
export function formatTimeLeft(ms: number): string {
  const unit = [SECOND, MINUTE, HOUR, DAY].findLast((each) => ms >= 2 * each) ?? SECOND;
  return formatAge(Math.round(ms / unit) * unit);
}
