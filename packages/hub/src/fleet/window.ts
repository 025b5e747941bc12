/** Searching, sorting and numbered pages, over rows that are never all held at once. */

import { type Browsable, type BrowseQuery, MAX_OFFSET, type Sorting, type SortValue } from "@fleetstat/core/lists";
import { type Page, Refusal } from "@fleetstat/core/protocol";

/** In a list's own order the hub looks at this many rows, or as many as the page needs, and counts no further. */
const MOST_COUNTED = 20_000;

const collator = new Intl.Collator("en", { numeric: true });

export interface Order<Row> {
  read(row: Row): SortValue;
  descending?: boolean;
}

/** Such a query is paged by number. Any other is paged by position, which costs the same however far it has got. */
export function isNumbered({ sortBy, offset }: BrowseQuery): boolean {
  return sortBy !== undefined || offset !== undefined;
}

const wordsIn = (text: string): string[] => text.split(/[\s/:;,()]+/).filter(Boolean);

/** Finds the text as it is, or its words in any order. Those must be whole, but for the last, which is being typed. */
export function hasWords<Row>({ words }: Pick<Browsable<Row>, "words">, row: Row, search?: string): boolean {
  if (!search) return true;
  const texts = words(row).map((text) => text?.toLowerCase() ?? "");
  if (texts.some((text) => text.includes(search))) return true;
  if (!search.includes(" ")) return false;
  const [own, wanted] = [texts.flatMap(wordsIn), wordsIn(search)];
  const last = wanted.pop();
  return last !== undefined && wanted.every((word) => own.includes(word)) && own.some((word) => word.startsWith(last));
}

export function ordersOf<Row>({ sortKeys }: Browsable<Row>, sortBy?: Sorting): Order<Row>[] {
  const read = sortBy && sortKeys[sortBy.key];
  return read ? [{ read, descending: sortBy.descending }] : [];
}

export function badContinue(): Refusal {
  return new Refusal("Invalid", "bad request: continue: not a token that this list gave");
}

interface Ranked<Row> {
  row: Row;
  values: SortValue[];
}

/** One page of the rows that are added to it. Those that sort the same stay in the order in which they came. */
export class Window<Row> {
  readonly #start: number;
  readonly #end: number;
  readonly #orders: Order<Row>[];
  #kept: Ranked<Row>[] = [];
  /** A row that sorts after this one is on a later page. */
  #last?: Ranked<Row>;
  #total = 0;

  constructor(query: BrowseQuery, orders: Order<Row>[]) {
    this.#start = query.continue ? Number(query.continue) : (query.offset ?? 0);
    if (!Number.isInteger(this.#start) || this.#start < 0) throw badContinue();
    if (orders.length > 0 && this.#start > MAX_OFFSET)
      throw new Refusal("Invalid", `a sorted list ends after ${MAX_OFFSET} items; narrow it, or leave out sortBy`);
    this.#end = this.#start + query.limit;
    this.#orders = orders;
  }

  /** Whether further rows could change nothing but a count that is long already. */
  get settled(): boolean {
    return this.isFull && this.#total > MOST_COUNTED;
  }

  /** Whether further rows could change nothing but the count. */
  get isFull(): boolean {
    return this.#orders.length === 0 && this.#total > this.#end;
  }

  add(row: Row): void {
    const place = this.#total++;
    if (this.#orders.length === 0) {
      if (place >= this.#start && place < this.#end) this.#kept.push({ row, values: [] });
      return;
    }
    const ranked = { row, values: this.#orders.map(({ read }) => read(row)) };
    if (this.#last && this.#compare(ranked, this.#last) >= 0) return;
    this.#kept.push(ranked);
    if (this.#kept.length >= 2 * this.#end) this.#trim();
  }

  /** `uncounted` says that the caller stopped adding rows before their end. */
  read(uncounted = false): Page<Row> {
    this.#trim();
    return {
      items: this.#kept.slice(this.#orders.length > 0 ? this.#start : 0).map(({ row }) => row),
      continue: this.#total > this.#end ? String(this.#end) : undefined,
      total: this.#total,
      uncounted: uncounted || undefined,
    };
  }

  #trim(): void {
    this.#kept = this.#kept.sort((a, b) => this.#compare(a, b)).slice(0, this.#end);
    this.#last = this.#kept[this.#end - 1];
  }

  #compare(a: Ranked<Row>, b: Ranked<Row>): number {
    for (const [index, { descending }] of this.#orders.entries()) {
      const order = compareValues(a.values[index], b.values[index], descending ? -1 : 1);
      if (order !== 0) return order;
    }
    return 0;
  }
}

function compareValues(a: SortValue, b: SortValue, sign: number): number {
  if (a === b) return 0;
  if (a === undefined || b === undefined) return a === undefined ? 1 : -1;
  return sign * (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(String(a), String(b)));
}

/** The page that a query asks for, of rows that arrive a slice at a time. It stops reading when the caller has gone. */
export async function browse<Row>(
  slices: AsyncIterable<Row[]>,
  window: Window<Row>,
  signal: AbortSignal,
): Promise<Page<Row>> {
  for await (const slice of slices) {
    if (window.settled || signal.aborted) return window.read(true);
    for (const row of slice) window.add(row);
  }
  return window.read();
}
