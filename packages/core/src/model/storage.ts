/** The arithmetic of quotas and volumes that agent, hub and readers share. */

import { percentOf, type ResourceList, toUnits, writeAmount } from "./amounts.ts";
import { own } from "./json.ts";
import { parseQuantity } from "./quantity.ts";

interface QuotaFigures {
  hard: ResourceList;
  enforced?: ResourceList;
  used?: ResourceList;
  observed: ResourceList;
}

type VolumeFigures = Partial<Record<"capacity" | "used" | "available" | "inodes" | "inodesUsed", string>>;

export interface QuotaKey {
  key: string;
  hard: string;
  /** What Kubernetes enforces, else the agent's own count. Absent when neither is known. */
  use?: string;
  /** Absent too when the key is not enforced, or nothing is allowed and nothing is used, which is no alarm. */
  percent?: number;
}

/** Kubernetes accepts a quota on the limits of an extended resource, and never enforces it. */
export function isEnforced(key: string): boolean {
  return !/^limits\..*\//.test(key);
}

/** A quota's keys, the tightest first. */
export function quotaKeys({ hard, enforced = hard, used, observed }: QuotaFigures): QuotaKey[] {
  return Object.entries(enforced)
    .map(([key, limit]) => {
      const use = own(used, key) ?? own(observed, key);
      if (!isEnforced(key)) return { key, hard: limit, use };
      return { key, hard: limit, use, percent: percentOf(use, limit) ?? (toUnits(use) ? 100 : undefined) };
    })
    .sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
}

export function tightestKey(quota: QuotaFigures): QuotaKey | undefined {
  return quotaKeys(quota)[0];
}

/** Bytes are full as `df` has it: used of used and available, since a filesystem reserves some of its capacity. */
export function volumePercents(volume: VolumeFigures): { bytes?: number; inodes?: number } {
  const [used, available] = [toUnits(volume.used), toUnits(volume.available)];
  const usable = available === undefined ? toUnits(volume.capacity) : (used ?? 0) + available;
  return {
    bytes: used === undefined || !usable ? undefined : (used * 100) / usable,
    inodes: percentOf(volume.inodesUsed, volume.inodes),
  };
}

export const VOLUME_COUNTS = ["claims", "measured", "shared"] as const;
export const VOLUME_SIZES = ["requested", "capacity", "used", "available", "ephemeral"] as const;

/** Some claims and ephemeral volumes, added up. */
export type VolumeTotals = Record<(typeof VOLUME_COUNTS)[number], number> &
  Partial<Record<(typeof VOLUME_SIZES)[number], string>>;

/** An exact running sum of volumes. A size that nothing has added to is absent. */
export class VolumeTally {
  readonly #counts = { claims: 0, measured: 0, shared: 0 };
  readonly #sizes = VOLUME_SIZES.map((name) => ({ name, nanos: 0n, terms: 0 }));

  add(storage: Partial<VolumeTotals>, sign: 1 | -1 = 1): void {
    for (const name of VOLUME_COUNTS) this.#counts[name] += sign * (storage[name] ?? 0);
    for (const size of this.#sizes) {
      const quantity = storage[size.name];
      if (quantity === undefined) continue;
      size.nanos += BigInt(sign) * parseQuantity(quantity);
      size.terms += sign;
    }
  }

  /** Absent while there is nothing in it. */
  read(): VolumeTotals | undefined {
    const sizes = this.#sizes
      .filter(({ terms }) => terms > 0)
      .map(({ name, nanos }) => [name, writeAmount("storage", nanos)]);
    return sizes.length > 0 ? { ...this.#counts, ...Object.fromEntries(sizes) } : undefined;
  }
}
