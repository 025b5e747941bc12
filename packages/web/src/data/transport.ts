/** How a tab, or the worker that tabs share, reaches the hub. */

import type { HubRequest, HubResponse } from "@fleetstat/client";
import { SECOND } from "@fleetstat/core/model";
import { BROWSER_HEADER, httpStatusOf, Refusal, RefusalSchema } from "@fleetstat/core/protocol";

const DEADLINE_MS = 15 * SECOND;

export const isSignedOut = (error: unknown): error is Refusal =>
  error instanceof Refusal && httpStatusOf(error) === 401;

/** Whether asking again could go better. */
export const isTransient = (error: unknown): boolean => !(error instanceof Refusal) || httpStatusOf(error) >= 429;

/** Paths are relative, because the hub may sit under a prefix. */
export async function send(request: HubRequest): Promise<HubResponse> {
  const { method, path, query, body, timeoutMs = DEADLINE_MS } = request;
  const deadline = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any(request.signal ? [deadline, request.signal] : [deadline]);
  const fail = (): never => {
    throw new Error(
      deadline.aborted ? `the hub did not answer within ${timeoutMs / SECOND} seconds` : "the hub cannot be reached",
    );
  };
  const headers = {
    [BROWSER_HEADER]: `port=${location.port}`,
    ...(body !== undefined && { "content-type": "application/json" }),
  };
  const url = `${path}?${new URLSearchParams(query)}`;
  const response = await fetch(url, { method, headers, body: JSON.stringify(body), signal }).catch(fail);
  if (response.ok) return { text: () => response.text().catch(fail), chunks: () => chunksOf(response) };
  const refusal = RefusalSchema.safeParse(await response.json().catch(() => undefined)).data;
  if (refusal) throw new Refusal(refusal.reason, refusal.message);
  throw new Error(`something in front of the hub answered HTTP ${response.status}`);
}

/** Safari cannot iterate over a stream by itself. */
async function* chunksOf({ body }: Response): AsyncGenerator<string> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk = await reader?.read(); chunk && !chunk.done; chunk = await reader?.read()) yield chunk.value;
}
