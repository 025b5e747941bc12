/** The arithmetic of quotas and volumes that agent, hub and readers share. */

import { percentOf, toUnits, writeAmount } from "./amounts.ts";
import { own } from "./json.ts";
import { parseQuantity } from "./quantity.ts";
import type { QuotaStatus, Storage, VolumeStatus } from "./status.ts";

export interface QuotaKey {
  key: string;
  hard: string;
  /** What Kubernetes enforces, else the agent's own count. Absent when neither is known. */
  use?: string;
  /** Absent too when nothing is allowed and nothing is used, which is no alarm. */
  percent?: number;
}

/** A quota's keys, the tightest first. */
export function quotaKeys({ hard, used, observed }: Pick<QuotaStatus, "hard" | "used" | "observed">): QuotaKey[] {
  return Object.entries(hard)
    .map(([key, limit]) => {
      const use = own(used, key) ?? own(observed, key);
      return { key, hard: limit, use, percent: percentOf(use, limit) ?? (toUnits(use) ? 100 : undefined) };
    })
    .sort((a, b) => (b.percent ?? -1) - (a.percent ?? -1));
}

export function tightestKey(quota: Pick<QuotaStatus, "hard" | "used" | "observed">): QuotaKey | undefined {
  return quotaKeys(quota)[0];
}

/** Bytes are full as `df` has it: used of used and available, since a filesystem reserves some of its capacity. */
export function volumePercents(volume: Partial<VolumeStatus>): { bytes?: number; inodes?: number } {
  const [used, available] = [toUnits(volume.used), toUnits(volume.available)];
  const usable = available === undefined ? toUnits(volume.capacity) : (used ?? 0) + available;
  return {
    bytes: used === undefined || !usable ? undefined : (used * 100) / usable,
    inodes: percentOf(volume.inodesUsed, volume.inodes),
  };
}

const COUNTS = ["claims", "measured", "shared"] as const;
const SIZES = ["requested", "capacity", "used", "available", "ephemeral"] as const;

/** An exact running sum of storage. A size that nothing has added to is absent. */
export class StorageTally {
  readonly #counts = { claims: 0, measured: 0, shared: 0 };
  readonly #sizes = SIZES.map((name) => ({ name, nanos: 0n, terms: 0 }));

  add(storage: Partial<Storage>, sign: 1 | -1 = 1): void {
    for (const name of COUNTS) this.#counts[name] += sign * (storage[name] ?? 0);
    for (const size of this.#sizes) {
      const quantity = storage[size.name];
      if (quantity === undefined) continue;
      size.nanos += BigInt(sign) * parseQuantity(quantity);
      size.terms += sign;
    }
  }

  /** Absent while there is nothing in it. */
  read(): Storage | undefined {
    const sizes = this.#sizes
      .filter(({ terms }) => terms > 0)
      .map(({ name, nanos }) => [name, writeAmount("storage", nanos)]);
    return sizes.length > 0 ? { ...this.#counts, ...Object.fromEntries(sizes) } : undefined;
  }
}
