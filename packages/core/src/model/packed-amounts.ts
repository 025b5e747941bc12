import type { Amounts } from "./amounts.ts";
import { Interner } from "./interner.ts";

const nameLists = new Interner<string[]>();
const numbers = new Interner<bigint>();

/** Amounts that never change, in under half the memory of a Map. That counts where each of 150,000 pods has its own. */
export class PackedAmounts implements Amounts {
  readonly names: readonly string[];
  readonly nanos: readonly bigint[];

  constructor(amounts: Amounts) {
    const names = Array.from(amounts.keys());
    this.names = nameLists.get(JSON.stringify(names), () => names);
    this.nanos = names.map((name) => amounts.get(name) ?? 0n).map((value) => numbers.get(String(value), () => value));
  }

  get size(): number {
    return this.names.length;
  }

  get(name: string): bigint | undefined {
    const place = this.names.indexOf(name);
    return place < 0 ? undefined : this.nanos[place];
  }

  has(name: string): boolean {
    return this.names.includes(name);
  }

  forEach(visit: (value: bigint, name: string, amounts: Amounts) => void): void {
    for (let place = 0; place < this.names.length; place++)
      visit(this.nanos[place] ?? 0n, this.names[place] ?? "", this);
  }

  keys(): MapIterator<string> {
    return this.names.values();
  }

  values(): MapIterator<bigint> {
    return this.nanos.values();
  }

  entries(): MapIterator<[string, bigint]> {
    return this.names.map((name, place): [string, bigint] => [name, this.nanos[place] ?? 0n]).values();
  }

  [Symbol.iterator](): MapIterator<[string, bigint]> {
    return this.entries();
  }
}
