import { expect, test, vi } from "vitest";
import { backoff, retryForever } from "../src/retry.ts";

test("after a long outage, clients wait for different times, and none for longer than the cap", () => {
  expect([0, 0.25, 1].map((draw) => backoff(undefined, draw).maxTimeout)).toEqual([2000, 4000, 10_000]);
});

test("waits grow with each failure, and start again after an attempt that got somewhere", async ({
  onTestFinished,
}) => {
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  vi.spyOn(Math, "random").mockReturnValue(0);
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => {
    // A spy that is restored by itself is restored again after the file, which would bring the fake timers back.
    vi.restoreAllMocks();
    vi.useRealTimers();
  });
  let attempts = 0;
  const attempt = async (recovered) => {
    if (++attempts === 4) recovered();
    if (attempts < 7) throw new TypeError("bad input from a peer");
    return "done";
  };
  let result;
  retryForever(attempt, { signal: new AbortController().signal, onFailure() {} }).then((value) => {
    result = value;
  });
  while (!result) await vi.advanceTimersByTimeAsync(1000);
  expect(timers.mock.calls.map(([, ms]) => ms)).toEqual([150, 300, 600, 150, 300]);
});

test("a failure that the caller throws on ends the retries", async () => {
  const onFailure = (error) => {
    throw new Error(`gave up: ${error.message}`);
  };
  const attempt = () => Promise.reject(new Error("denied"));
  await expect(retryForever(attempt, { signal: new AbortController().signal, onFailure })).rejects.toThrow(
    "gave up: denied",
  );
});
