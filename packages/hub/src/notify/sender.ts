/** What the kinds of receiver have in common. */

import { codeOf, SECOND } from "@fleetstat/core/model";
import { HttpError, type Outbound, TimeoutError } from "@fleetstat/runtime";
import type { Notification, PlacedProblem } from "./alerts.ts";

const TIMEOUT_MS = 15 * SECOND;
export const LONGEST_RETRY_GAP_MS = 60 * SECOND;

export interface Sender {
  /** The most notifications in one `send`. */
  batchSize: number;
  /** How long to let notifications gather before the next `send`. Absent: no time. */
  gatherMs?(now: number): number;
  send(notifications: readonly Notification[], signal: AbortSignal): Promise<void>;
  /** For a receiver that forgets what it is not told again. */
  remind?(open: AsyncIterable<PlacedProblem[]>, signal: AbortSignal): Promise<void>;
  /** Sends a made-up problem, and leaves nothing open for good. */
  test(opened: Notification, signal: AbortSignal): Promise<void>;
  /** What is wrong although notifications get through. */
  trouble?: string;
}

export interface SenderContext {
  outbound: Outbound;
  /** The address of the dashboard, with no slash at its end. */
  pageUrl: string;
}

/** A cluster's page; or, with no cluster, the fleet's problems. */
export function linkTo({ pageUrl }: SenderContext, cluster?: string): string {
  return `${pageUrl}/#/${cluster ? `clusters/${cluster}` : "problems"}`;
}

const CAUSES: Record<string, string> = {
  ECONNREFUSED: "it refused the connection",
  ECONNRESET: "it closed the connection",
  ENOTFOUND: "its host name is not known",
  EAI_AGAIN: "its host name could not be looked up",
  EPROTO: "it does not speak TLS",
};

interface Post {
  url: string;
  body: string;
  headers?: Record<string, string>;
}

/** A URL can be a secret, so an error says nothing that came from Node.js or from the receiver but a code. */
export async function post(
  { outbound }: SenderContext,
  { url, body, headers }: Post,
  signal: AbortSignal,
): Promise<void> {
  const response = await outbound
    .send(new URL(url), {
      method: "POST",
      headers: { "content-type": "application/json", "user-agent": "fleetstat", ...headers },
      body,
      timeoutMs: TIMEOUT_MS,
      signal,
    })
    .catch((error: unknown) => Promise.reject(new Error(causeOf(error))));
  response.on("error", () => {}).resume();
  const status = response.statusCode ?? 0;
  if (status >= 200 && status < 300) return;
  const retryAfterMs = Math.min(Number(response.headers["retry-after"]) * SECOND || 0, LONGEST_RETRY_GAP_MS);
  const redirect = status < 400 ? ", a redirect, which is not followed" : "";
  throw new HttpError(status, `it answered HTTP ${status}${redirect}`, Math.max(retryAfterMs, 0));
}

function causeOf(error: unknown): string {
  if (error instanceof TimeoutError) return error.message;
  const code = codeOf(error) ?? "no code";
  if (/CERT|SIGNATURE/.test(code)) return `its certificate is not trusted (${code})`;
  return CAUSES[code] ?? `the request failed (${code})`;
}
