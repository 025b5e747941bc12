import type { IncomingMessage } from "node:http";
import type { HubEndpoint, HubRequest } from "@fleetstat/agent";
import { type Page, SECOND } from "@fleetstat/core";
import { readLines, readText } from "@fleetstat/kube";

/** A stream is opened anew this often, which bounds how long a dead connection can pass for a quiet fleet. */
const WATCH_FOR_MS = 60 * SECOND;

export type Query = HubRequest["query"];

/** The hub's HTTP API, with one token. */
export class HubClient {
  readonly hub: HubEndpoint;
  readonly #token: string;

  constructor(hub: HubEndpoint, token: string) {
    this.hub = hub;
    this.#token = token;
  }

  open(path: string, request: Omit<HubRequest, "token">): Promise<IncomingMessage> {
    return this.hub.open(`api/v1/${path}`, { ...request, token: this.#token });
  }

  async call<Answer>(path: string, request: Omit<HubRequest, "token">): Promise<Answer> {
    const response = await this.open(path, request);
    try {
      return JSON.parse((await readText(response)) || "null");
    } catch (error) {
      throw this.hub.unreachable(error instanceof SyntaxError ? "what answered is not a fleetstat hub" : error);
    }
  }

  get<Answer>(path: string, query?: Query): Promise<Answer> {
    return this.call(path, { query });
  }

  /** Every page of a list. */
  async list<Item>(path: string, query?: Query): Promise<Item[]> {
    const pages: Item[][] = [];
    let token: string | undefined;
    do {
      const page: Page<Item> = await this.get(path, { ...query, continue: token });
      pages.push(page.items);
      token = page.continue;
    } while (token);
    return pages.flat();
  }

  /** Yields the names of the clusters that have changed, and first an empty list when the watch has begun. */
  async *changes(signal: AbortSignal): AsyncGenerator<string[]> {
    const response = await this.open("watch", { timeoutMs: WATCH_FOR_MS, signal });
    for await (const line of readLines(response))
      if (line.startsWith("data:")) yield JSON.parse(line.slice(5)).clusters;
  }
}
