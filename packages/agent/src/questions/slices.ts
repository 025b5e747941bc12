import { setImmediate as nextTurn } from "node:timers/promises";
import type { Work } from "@fleetstat/core/model";

export const SLICE_MS = 15;

/** `beforeSlice` is told how long the last one took. It ends the work by throwing, and slows it by waiting. */
export async function inSlices<Result>(work: Work<Result>, beforeSlice: (lastMs: number) => unknown): Promise<Result> {
  for (let lastMs = 0; ; ) {
    await nextTurn();
    await beforeSlice(lastMs);
    const started = performance.now();
    do {
      const step = work.next();
      if (step.done) return step.value;
    } while (performance.now() < started + SLICE_MS);
    lastMs = performance.now() - started;
  }
}
