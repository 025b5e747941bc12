/** A computation that can be paused at each `yield`, so that planning never holds up a ping or a report. */
export type Work<Result = void> = Generator<void, Result>;

export function finish<Result>(work: Work<Result>): Result {
  for (;;) {
    const step = work.next();
    if (step.done) return step.value;
  }
}
