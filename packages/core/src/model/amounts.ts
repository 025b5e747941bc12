import { getOrCreate } from "./collections.ts";
import { formatQuantity, NANO, parseQuantity } from "./quantity.ts";

/** Resource names to nanos: the form that arithmetic works on. */
export type Amounts = ReadonlyMap<string, bigint>;
/** Resource names to quantities as Kubernetes writes them: the form that travels. */
export type ResourceList = Record<string, string>;

export const NO_AMOUNTS: Amounts = new Map();

/** Far beyond anything real. Writing saturates here, so that one absurd pod cannot make a report too long to accept. */
const LARGEST_WRITTEN = 10n ** 50n * NANO;

export function addAmounts(total: Map<string, bigint>, amounts: Amounts, times = 1n): Map<string, bigint> {
  amounts.forEach(
    (value, name) => void total.set(name, (total.get(name) ?? 0n) + (times === 1n ? value : value * times)),
  );
  return total;
}

export function areEqual(a: Amounts, b: Amounts): boolean {
  return a === b || (a.size === b.size && [...a].every(([name, value]) => b.get(name) === value));
}

/** Raises each resource of `peak` to its value in `amounts`. */
export function raiseAmounts(peak: Map<string, bigint>, amounts: Amounts): Map<string, bigint> {
  for (const [name, value] of amounts) if (value > (peak.get(name) ?? -1n)) peak.set(name, value);
  return peak;
}

/** Whether a resource, or a quota's key for it, counts bytes. */
export function isBytes(name: string): boolean {
  return /(?:^|[./-])(?:memory|storage|hugepages-\w+)$/.test(name);
}

/** Whether a resource counts GPUs, and not their memory or a slice of one. Intel names them after its drivers. */
export function isGpu(name: string): boolean {
  return name.endsWith("/gpu") || name === "gpu.intel.com/i915" || name === "gpu.intel.com/xe";
}

/** The same value always gives the same text, whatever the order in which it was summed. */
export function writeAmount(name: string, nanos: bigint): string {
  if (nanos >= LARGEST_WRITTEN) return formatQuantity(LARGEST_WRITTEN, "exponent");
  const decimal = formatQuantity(nanos, "decimal");
  if (!isBytes(name)) return decimal;
  const binary = formatQuantity(nanos, "binary");
  return binary.endsWith("i") && binary.length <= decimal.length + 1 ? binary : decimal;
}

export function writeBytes(bytes: number): string {
  return writeAmount("storage", BigInt(Math.round(bytes)) * NANO);
}

export function writeAmounts(amounts: Amounts): ResourceList {
  const names = [...amounts.keys()].sort();
  return Object.fromEntries(names.map((name) => [name, writeAmount(name, amounts.get(name) ?? 0n)]));
}

const written = new WeakMap<Amounts, ResourceList>();

/** The same, for amounts that never change. One report after another then shares the list. */
export function writeAmountsOnce(amounts: Amounts): ResourceList {
  return getOrCreate(written, amounts, () => writeAmounts(amounts));
}

export function readAmounts(list: ResourceList | undefined): Map<string, bigint> {
  const amounts = new Map<string, bigint>();
  for (const [name, text] of Object.entries(list ?? {})) amounts.set(name, parseQuantity(text));
  return amounts;
}

/** A quantity in whole units (cores, bytes), for display and ratios. Sums stay in BigInt. */
export function toUnits(quantity: string): number;
export function toUnits(quantity: string | undefined): number | undefined;
export function toUnits(quantity: string | undefined): number | undefined {
  if (quantity === undefined) return undefined;
  const nanos = parseQuantity(quantity);
  return Number(nanos / NANO) + Number(nanos % NANO) / 1e9;
}

/** `part` as a percentage of `whole`. Absent when either is unknown or the whole is zero. */
export function percentOf(part: string | undefined, whole: string | undefined): number | undefined {
  const [above, below] = [toUnits(part), toUnits(whole)];
  return above === undefined || !below ? undefined : (above * 100) / below;
}
