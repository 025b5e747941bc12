import fc from "fast-check";

/** Property tests are repeatable. `SEED=7 npm test` explores another set of inputs. */
export const SEED = Number(process.env.SEED ?? 1);

/** A repeatable stream of random choices. */
export class Dice {
  readonly #rolls: Iterator<number>;

  constructor(seed = SEED) {
    const batches = function* (): Generator<number> {
      for (let batch = 0; ; batch++)
        yield* fc.sample(fc.noBias(fc.nat(2 ** 30)), { seed: seed * 7919 + batch * 104_729, numRuns: 1000 });
    };
    this.#rolls = batches();
  }

  /** From `least` to `most`, both included. */
  int(least: number, most: number): number {
    return least + (this.#rolls.next().value % (most - least + 1));
  }

  chance(percent: number): boolean {
    return this.int(1, 100) <= percent;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.int(0, items.length - 1)] as Item;
  }

  /** What `make` gives, or nothing. */
  maybe<Item>(percent: number, make: () => Item): Item | undefined {
    return this.chance(percent) ? make() : undefined;
  }

  list<Item>(least: number, most: number, make: (index: number) => Item): Item[] {
    return Array.from({ length: this.int(least, most) }, (_, index) => make(index));
  }
}
