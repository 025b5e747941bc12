import {
  type Health,
  lowerCase,
  parseQuantity,
  type ResourceList,
  VolumeTally,
  type VolumeTotals,
  writeAmounts,
} from "@fleetstat/core/model";
import {
  type Fleet,
  type NodeCounts,
  NodeCountsSchema,
  type Resources,
  ResourcesSchema,
  type Totals,
} from "@fleetstat/core/protocol";

const COUNTS = NodeCountsSchema.keyof().options;
const FIGURES = ResourcesSchema.keyof().options;

/** A sum of no such figure is absent, and not zero. */
const MEASURED = ["used", "measured", "unused"];
/** Parts of other figures, which older agents do not send. A sum that lacked some would pass for a smaller part. */
const PARTS = ["untainted", "placeholders"];

export interface Summable {
  nodeSummary: NodeCounts;
  resources: Partial<Resources>;
  storage?: VolumeTotals;
}

/** The quantities of something summable, parsed once. Parallel arrays, because a hub keeps these for every cluster. */
interface Terms {
  figures: (keyof Resources)[];
  names: string[];
  nanos: bigint[];
}

const parsed = new WeakMap<Summable, Terms>();

function termsOf(item: Summable): Terms {
  let terms = parsed.get(item);
  if (!terms) {
    const all = FIGURES.flatMap((figure) =>
      Object.entries(item.resources[figure] ?? {}).map(([name, text]) => ({ figure, name, text })),
    );
    terms = {
      figures: all.map(({ figure }) => figure),
      names: all.map(({ name }) => name),
      nanos: all.map(({ text }) => parseQuantity(text)),
    };
    parsed.set(item, terms);
  }
  return terms;
}

/** An exact running sum of nodes and resources. Taking away what was added leaves no trace, not even a zero. */
export class Tally {
  readonly #counts = Object.fromEntries(COUNTS.map((name) => [name, 0])) as Required<NodeCounts>;
  readonly #sums = new Map(FIGURES.map((figure) => [figure, new Map<string, { nanos: bigint; terms: number }>()]));

  readonly #storage = new VolumeTally();
  #withoutParts = 0;

  add(item: Summable, sign: 1 | -1 = 1): void {
    if (item.storage) this.#storage.add(item.storage, sign);
    if (!item.resources.untainted) this.#withoutParts += sign;
    for (const name of COUNTS) this.#counts[name] += sign * (item.nodeSummary[name] ?? 0);
    const { figures, names, nanos } = termsOf(item);
    for (let index = 0; index < figures.length; index++) {
      const sums = this.#sums.get(figures[index] ?? "used");
      const name = names[index] ?? "";
      const sum = sums?.get(name) ?? { nanos: 0n, terms: 0 };
      if (sum.terms === 0) sums?.set(name, sum);
      sum.nanos += sign > 0 ? (nanos[index] ?? 0n) : -(nanos[index] ?? 0n);
      sum.terms += sign;
      if (sum.terms === 0) sums?.delete(name);
    }
  }

  read(): Totals {
    const write = (figure: keyof Resources): ResourceList =>
      writeAmounts(new Map([...(this.#sums.get(figure) ?? [])].map(([name, { nanos }]) => [name, nanos])));
    const known = FIGURES.filter((figure) => {
      const hasTerms = Boolean(this.#sums.get(figure)?.size);
      if (PARTS.includes(figure)) return hasTerms && this.#withoutParts === 0;
      return hasTerms || !MEASURED.includes(figure);
    });
    return {
      nodeSummary: { ...this.#counts, excused: this.#counts.excused || undefined },
      resources: Object.fromEntries(known.map((figure) => [figure, write(figure)])) as Resources,
      storage: this.#storage.read(),
    };
  }
}

export interface Tallied {
  health: Health;
  stale: boolean;
  summary: Summable | null;
}

/** The totals of some clusters, with the stale ones apart. */
export class FleetTally {
  readonly #clusters: Fleet["clusters"] = { total: 0, healthy: 0, degraded: 0, critical: 0, offline: 0, pending: 0 };
  readonly #live = new Tally();
  readonly #stale = new Tally();

  add({ health, stale, summary }: Tallied, sign: 1 | -1 = 1): void {
    this.#clusters.total += sign;
    this.#clusters[lowerCase(health)] += sign;
    if (summary) (stale ? this.#stale : this.#live).add(summary, sign);
  }

  read(): Fleet {
    return { clusters: { ...this.#clusters }, ...this.#live.read(), stale: this.#stale.read() };
  }
}

export function totalOf(clusters: Iterable<Tallied>): Fleet {
  const tally = new FleetTally();
  for (const cluster of clusters) tally.add(cluster);
  return tally.read();
}
