import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { hurryTurns, paced } from "../src/pacing.ts";

test("long work gives way every few steps, and at almost every step while connections come", async () => {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const turnsFor50Ms = async () => {
    function* work() {
      for (let step = 0; step < 50; step++) yield void now++;
    }
    let done = false;
    void paced(work()).then(() => {
      done = true;
    });
    let turns = 0;
    for (; !done; turns++) await nextTurn();
    await nextTurn();
    return turns;
  };

  expect(await turnsFor50Ms()).toBe(4);
  hurryTurns();
  expect(await turnsFor50Ms()).toBe(16);
  now += 100;
  expect(await turnsFor50Ms()).toBe(4);
});
