/** A computation that can be paused at each `yield`, so that it never holds up a ping or a report. */
export type Work<Result = void> = Generator<void, Result>;

/** For items that each take microseconds. While the collector is marking, one that allocates can take a hundred times that. */
const ITEMS_PER_STEP = 50;

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}

export function* eachInSteps<Item>(items: Iterable<Item>, visit: (item: Item) => void): Work {
  let count = 0;
  for (const item of items) {
    visit(item);
    if (++count % ITEMS_PER_STEP === 0) yield;
  }
}

export function* mapInSteps<From, To>(items: Iterable<From>, convert: (item: From) => To): Work<To[]> {
  const converted: To[] = [];
  yield* eachInSteps(items, (item) => converted.push(convert(item)));
  return converted;
}

/** A record with a value for each entry. */
export function* recordInSteps<From, To>(
  entries: Iterable<readonly [string, From]>,
  describe: (value: From, key: string) => To,
): Work<Record<string, To>> {
  return Object.fromEntries(yield* mapInSteps(entries, ([key, value]) => [key, describe(value, key)]));
}
