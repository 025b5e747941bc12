import type { HubClient } from "@fleetstat/client";
import { DAY, SECOND } from "@fleetstat/core/model";
import { TimeoutError } from "@fleetstat/runtime";

/** The hub says something every 10 s, so a longer silence is a dead connection and not a quiet fleet. */
const SILENCE_MS = 35 * SECOND;

/** Opening a stream costs a whole list, so one is kept for as long as a timer can run. */
const STREAM_MS = 24 * DAY;

/** The names of the clusters that change, over one connection. It never ends without an error. */
export async function* changedClusters(
  client: Pick<HubClient, "watch">,
  signal: AbortSignal,
): AsyncGenerator<string[], never> {
  const silence = new AbortController();
  const listen = (): NodeJS.Timeout => setTimeout(() => silence.abort(), SILENCE_MS);
  let timer = listen();
  try {
    for await (const names of client.watch({
      timeoutMs: STREAM_MS,
      signal: AbortSignal.any([signal, silence.signal]),
    })) {
      // The time that the caller takes is not the hub's silence.
      clearTimeout(timer);
      yield names;
      timer = listen();
    }
  } catch (error) {
    throw silence.signal.aborted ? new TimeoutError(SILENCE_MS) : error;
  } finally {
    clearTimeout(timer);
  }
  throw new Error("the hub ended the watch");
}
