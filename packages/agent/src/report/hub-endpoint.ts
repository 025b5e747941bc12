import type { IncomingMessage } from "node:http";
import { messageOf, Refusal, RefusalSchema, SECOND } from "@fleetstat/core";
import { readText, send } from "@fleetstat/kube";

export interface HubRequest {
  method?: string;
  query?: Record<string, string | undefined>;
  body?: unknown;
  token: string;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** How to reach a hub, for agents and for the CLI alike. */
export class HubEndpoint {
  readonly #base: URL;

  constructor(url: string) {
    const base = URL.canParse(url) ? new URL(url.replace(/^ws/, "http")) : undefined;
    if (!base || !/^https?:$/.test(base.protocol) || base.username || base.password || base.search) {
      throw new Error("the hub's address must look like https://hub.example.com, with no credentials or query in it");
    }
    // A hub may sit under a path prefix.
    if (!base.pathname.endsWith("/")) base.pathname += "/";
    this.#base = base;
  }

  get address(): string {
    return this.#base.href.replace(/\/$/, "");
  }

  url(path: string): URL {
    return new URL(path, this.#base);
  }

  /** Resolves to a successful response whose body is still to be read. */
  async open(path: string, request: HubRequest): Promise<IncomingMessage> {
    const { method, query = {}, body, token, timeoutMs = 30 * SECOND, signal } = request;
    const url = this.url(path);
    for (const [name, value] of Object.entries(query)) if (value !== undefined) url.searchParams.set(name, value);
    const response = await send(url, {
      method,
      headers: { authorization: `Bearer ${token}`, ...(body !== undefined && { "content-type": "application/json" }) },
      body: body === undefined ? undefined : JSON.stringify(body),
      timeoutMs,
      signal,
    }).catch((error: unknown) => Promise.reject(this.unreachable(error)));
    if ((response.statusCode ?? 0) >= 300) throw await this.refusalOf(response);
    return response;
  }

  unreachable(error: unknown): Error {
    return new Error(`cannot reach the hub at ${this.address}: ${messageOf(error)}`);
  }

  /** The hub's own refusal, or a plain error when something else answered in its place. */
  async refusalOf(response: IncomingMessage): Promise<Error> {
    try {
      const { reason, message } = RefusalSchema.parse(JSON.parse(await readText(response, 64 * 1024)));
      return new Refusal(reason, message);
    } catch {
      return this.unreachable(`HTTP ${response.statusCode} from something that is not a fleetstat hub`);
    }
  }
}
