import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "@fleetstat/core";
import pRetry from "p-retry";
import { ApiError } from "./client.ts";

const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 10 * SECOND;

export interface RetryOptions {
  signal: AbortSignal;
  maxBackoffMs?: number;
  /** Sees each failure. Throwing ends the retries with that error. */
  onFailure(error: Error, retryInMs: number): void;
}

/** Full jitter, drawn after the cap so that clients stay spread out however long the outage has lasted. */
export function backoffMs(failures: number, capMs = MAX_BACKOFF_MS, random: () => number = Math.random): number {
  return Math.round(random() * Math.min(FIRST_BACKOFF_MS * 2 ** (failures - 1), capMs));
}

/**
 * Runs `attempt` until it returns, and rejects when the signal aborts. An attempt that got somewhere before it failed
 * calls `recovered`, and the backoff starts again from its shortest.
 */
export function retryForever<Result>(
  attempt: (recovered: () => void) => Promise<Result>,
  { signal, onFailure, maxBackoffMs = MAX_BACKOFF_MS }: RetryOptions,
): Promise<Result> {
  let failures = 0;
  const recovered = (): void => {
    failures = 0;
  };
  return pRetry(
    // p-retry gives up on a TypeError, which is what Node.js throws for some bad input from a peer.
    () =>
      attempt(recovered).catch((error: unknown) =>
        Promise.reject(error instanceof TypeError ? new Error(error.message, { cause: error }) : error),
      ),
    {
      retries: Number.POSITIVE_INFINITY,
      // The wait is ours: p-retry's own jitter comes before its cap, which puts every client back in step.
      minTimeout: 0,
      factor: 1,
      signal,
      onFailedAttempt: async ({ error }) => {
        signal.throwIfAborted();
        const retryInMs = backoffMs(++failures, maxBackoffMs) + (error instanceof ApiError ? error.retryAfterMs : 0);
        onFailure(error, retryInMs);
        await sleep(retryInMs, undefined, { signal });
      },
    },
  );
}
