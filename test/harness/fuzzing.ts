import type { Dice } from "./seeded.ts";

/** For each target. `FUZZ=100000 npm test -- fuzz` is the long run. */
export const INPUTS = Number(process.env.FUZZ ?? 2000);
export const OPTIONS = { timeout: 240_000 + INPUTS * 20 };

const SCRAPS = [
  ..."0123456789.+-eEkKMGiPmn,=!()<> \t\n\0/\\\"'%{}[]:",
  "in",
  "notin",
  "Ei",
  "e99999999999",
  "é",
  "\ud800",
  "\u001b[2J",
  "__proto__",
  "constructor",
  "../",
  "9".repeat(70),
];

export const scraps = (dice: Dice): string => dice.list(0, 8, () => dice.pick(SCRAPS)).join("");

export function mangleText(dice: Dice, text: string): string {
  const at = dice.int(0, text.length);
  return text.slice(0, at) + scraps(dice) + text.slice(at + dice.int(0, 4));
}

const ODD_VALUES: unknown[] = [
  null,
  true,
  0,
  -1,
  1.5,
  1e308,
  2 ** 53,
  "",
  "1e64",
  "-1",
  "\0",
  [],
  {},
  [[]],
  { constructor: 1 },
  "x".repeat(900),
];

/** Changes one place in a JSON value. */
export function mangle(dice: Dice, given: unknown): unknown {
  const value = given as Record<string, unknown>;
  const keys = value && typeof value === "object" ? Object.keys(value) : [];
  if (keys.length === 0 || dice.chance(8))
    return typeof given === "string" && dice.chance(50) ? mangleText(dice, given) : dice.pick(ODD_VALUES);
  const key = dice.pick(keys.flatMap((each) => (typeof value[each] === "object" ? [each, each, each] : each)));
  const change = dice.chance(10) ? { [scraps(dice)]: value[key] } : { [key]: mangle(dice, value[key]) };
  return Object.assign(Array.isArray(value) ? [...value] : { ...value }, change);
}
