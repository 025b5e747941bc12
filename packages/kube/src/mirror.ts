import { setTimeout as sleep } from "node:timers/promises";
import { codeOf, messageOf, SECOND } from "@fleetstat/core/model";
import { validate } from "@fleetstat/core/protocol";
import { contentOf, giveWay, hasStatus, readLines, retryForever, TimeoutError } from "@fleetstat/runtime";
import pRetry from "p-retry";
import * as z from "zod";
import type { KubeClient } from "./client.ts";
import { ListReader } from "./list-reader.ts";
import { FIRST_LIMIT, limitAfterFailure, limitAfterPage } from "./page-size.ts";
import { errorOf, StatusSchema, VersionTooLarge } from "./refusal.ts";

/** A page may take any time, as long as it keeps coming. */
const PAGE_SILENCE_MS = 30 * SECOND;
/** Watches are short, because one that the server does not end on time is the only sign of a dead one. */
const WATCH_SECONDS = 25;
const QUIET_WATCH_SECONDS = 300;
const QUIET_RETRY_MS = 20 * SECOND;
/** After a failure, a shorter one still proves quickly that the server is back. */
const PROBE_SECONDS = 2;
const WATCH_GRACE_MS = 5 * SECOND;

const ObjectSchema = z.object({
  metadata: z.object({
    name: z.string().default(""),
    namespace: z.string().optional(),
    resourceVersion: z.string().optional(),
  }),
});
const PageSchema = z.object({
  metadata: z.object({
    resourceVersion: z.string(),
    continue: z.string().optional(),
    remainingItemCount: z.number().optional(),
  }),
});
type Page = z.infer<typeof PageSchema>;
const EventSchema = z.object({ type: z.string(), object: z.unknown() });

export interface MirrorOptions<Item> {
  client: Pick<KubeClient, "open" | "json">;
  /** The collection's path, such as `/api/v1/pods`. */
  path: string;
  /** Boils an object down to what is kept of it. It may return `previous` to say that nothing of interest changed. */
  toRecord(object: unknown, previous: Item | undefined): Item;
  /** Called with a record that changed and what it was, or with nothing when any of them, or the mirror's state, may have. */
  onChange(key?: string, before?: Item): void;
  onFailure(error: Error): void;
  /** Trades promptness for cost: watches are long, and a collection that is missing or forbidden is asked for seldom. */
  quiet?: boolean;
  /** How long a page may stall. */
  silenceMs?: number;
}

export interface Failure {
  error: Error;
  /** By `performance.now()`. Failures that follow on from it keep this time. */
  since: number;
}

export function keyOf({ namespace, name }: { namespace?: string; name: string }): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** A small record of each object in a collection, kept current by a paged list and a watch. */
export class Mirror<Item> {
  /** By `namespace/name`. Always a complete list, or empty: a list in progress is never visible here. */
  records: ReadonlyMap<string, Item> = new Map();
  /** Objects that `toRecord` threw on, with the cause. They are not among the records. */
  unreadable: ReadonlyMap<string, string> = new Map();
  synced = false;
  failure?: Failure;
  /** How far the latest list has come. The total is absent until the server tells it. */
  progress: { listed: number; total?: number } = { listed: 0 };

  readonly #options: MirrorOptions<Item>;
  #listing = false;
  #limit = FIRST_LIMIT;

  constructor(options: MirrorOptions<Item>) {
    this.#options = options;
  }

  async run(signal: AbortSignal): Promise<never> {
    let snapshot: Snapshot<Item> | undefined;
    const follow = async (recovered: () => void): Promise<never> => {
      if (this.#options.quiet && hasStatus(this.failure?.error, 403, 404))
        await sleep(QUIET_RETRY_MS, undefined, { signal });
      for (;;) {
        if (snapshot && this.failure) await this.#checkNotRolledBack(snapshot, signal);
        snapshot ??= await this.#list(signal);
        await this.#watch(snapshot, signal, () => {
          recovered();
          this.#succeed();
        });
      }
    };
    return retryForever(follow, {
      signal,
      onFailure: (error) => {
        // 410: the version or the continue token is too old.
        // 404: a CRD was removed, and whatever comes back under its name is another collection.
        if (hasStatus(error, 404, 410) || error instanceof VersionTooLarge) snapshot = undefined;
        const waitedMs = error instanceof TimeoutError ? WATCH_GRACE_MS : 0;
        const isNews = error.message !== this.failure?.error.message;
        this.failure = { error, since: this.failure?.since ?? performance.now() - waitedMs };
        if (!hasStatus(error, 410)) this.#options.onFailure(error);
        if (isNews) this.#options.onChange();
      },
    });
  }

  /** Reads the collection once, and does not follow it. */
  async list(signal: AbortSignal): Promise<void> {
    await this.#list(signal).catch((error: Error) => {
      this.failure = { error, since: performance.now() };
      throw error;
    });
  }

  async #list(signal: AbortSignal): Promise<Snapshot<Item>> {
    const snapshot: Snapshot<Item> = { records: new Map(), unreadable: new Map(), version: "" };
    let token: string | undefined;
    const firstTry = !this.#listing;
    this.#listing = true;
    this.progress = { listed: 0 };
    do {
      const { metadata } = await this.#page(snapshot, token, signal);
      const { listed } = this.progress;
      token = metadata.continue;
      snapshot.version = metadata.resourceVersion;
      this.progress = {
        listed,
        total: token ? metadata.remainingItemCount && listed + metadata.remainingItemCount : listed,
      };
      // A long relist that is getting pages has reached the server, unless the last one did too and came to nothing.
      if (!token || firstTry) this.#succeed();
    } while (token);
    this.records = snapshot.records;
    this.unreadable = snapshot.unreadable;
    this.#listing = false;
    this.synced = true;
    this.#options.onChange();
    return snapshot;
  }

  async #page(snapshot: Snapshot<Item>, token: string | undefined, signal: AbortSignal): Promise<Page> {
    const before = this.progress;
    const read = (): Promise<Page> => {
      this.progress = before;
      // A second try at the first page is of a later moment, at which some of its objects may be gone.
      if (!token) for (const map of [snapshot.records, snapshot.unreadable]) map.clear();
      return this.#readPage(snapshot, token, signal);
    };
    // Starting a long list again would only add to the load of a busy server.
    return pRetry(read, {
      retries: 4,
      minTimeout: 300,
      factor: 1,
      randomize: true,
      signal,
      shouldRetry: async ({ error }) => {
        if (hasStatus(error, 429)) {
          await sleep(error.retryAfterMs, undefined, { signal });
          return true;
        }
        const tried = this.#limit;
        const cutOff = hasStatus(error, 502, 504) || codeOf(error) === "ECONNRESET" || codeOf(error) === "Z_BUF_ERROR";
        if (cutOff || error instanceof TimeoutError || hasStatus(error, 500)) this.#limit = limitAfterFailure(tried);
        return cutOff && this.#limit < tried;
      },
    });
  }

  async #readPage(snapshot: Snapshot<Item>, token: string | undefined, signal: AbortSignal): Promise<Page> {
    const { client, path, silenceMs = PAGE_SILENCE_MS } = this.#options;
    const { listed, total } = this.progress;
    const started = performance.now();
    let [items, bytes] = [0, 0];
    const reader = new ListReader((object) => {
      this.#put(snapshot, object);
      items++;
    });
    const query = { limit: String(this.#limit), continue: token };
    const response = await client.open(path, { query, signal, timeoutMs: silenceMs, timeoutFor: "silence" });
    for await (const chunk of contentOf(response) as AsyncIterable<Buffer>) {
      reader.write(chunk);
      bytes += chunk.length;
      this.progress = { listed: listed + items, total };
      await giveWay();
    }
    const page = validate(PageSchema, reader.end(), `the list of ${path}`);
    this.#limit = limitAfterPage(this.#limit, { items, bytes, ms: performance.now() - started });
    return page;
  }

  /** After a restore of etcd our version may lie in the future. A watch from there is silent, and only a list says so. */
  async #checkNotRolledBack({ version }: Snapshot<Item>, signal: AbortSignal): Promise<void> {
    const query = { limit: "1", resourceVersion: version, resourceVersionMatch: "NotOlderThan" };
    await this.#options.client.json(this.#options.path, { query, signal, timeoutMs: 15 * SECOND });
  }

  async #watch(snapshot: Snapshot<Item>, signal: AbortSignal, onAlive: () => void): Promise<void> {
    const watchSeconds = this.#options.quiet ? QUIET_WATCH_SECONDS : WATCH_SECONDS;
    const seconds = this.failure ? PROBE_SECONDS : watchSeconds + Math.floor(Math.random() * 10);
    const started = performance.now();
    const response = await this.#options.client.open(this.#options.path, {
      query: {
        watch: "1",
        allowWatchBookmarks: "true",
        resourceVersion: snapshot.version,
        timeoutSeconds: String(seconds),
      },
      timeoutMs: seconds * SECOND + WATCH_GRACE_MS,
      signal,
    });
    let heard = false;
    for await (const line of readLines(response)) {
      this.#apply(snapshot, validate(EventSchema, JSON.parse(line), "a watch event"));
      heard = true;
      onAlive();
      await giveWay();
    }
    if (!heard && performance.now() - started < SECOND) throw new Error("the server ended the watch at once");
    onAlive();
  }

  #apply(snapshot: Snapshot<Item>, { type, object }: z.infer<typeof EventSchema>): void {
    if (type === "ERROR") throw errorOf(validate(StatusSchema, object, "a watch error"));
    const { metadata } = validate(ObjectSchema, object, "a watched object");
    const key = keyOf(metadata);
    const [before, wasUnreadable] = [snapshot.records.get(key), snapshot.unreadable.has(key)];
    if (type === "DELETED") {
      snapshot.records.delete(key);
      snapshot.unreadable.delete(key);
    } else if (type !== "BOOKMARK") {
      this.#put(snapshot, object);
    }
    snapshot.version = metadata.resourceVersion ?? snapshot.version;
    if (snapshot.records.get(key) !== before || snapshot.unreadable.has(key) !== wasUnreadable)
      this.#options.onChange(key, before);
  }

  #put({ records, unreadable }: Snapshot<Item>, object: unknown): void {
    const key = keyOf(validate(ObjectSchema, object, "a listed object").metadata);
    try {
      records.set(key, this.#options.toRecord(object, this.records.get(key)));
      unreadable.delete(key);
    } catch (error) {
      records.delete(key);
      unreadable.set(key, messageOf(error));
    }
  }

  #succeed(): void {
    if (!this.failure) return;
    this.failure = undefined;
    this.#options.onChange();
  }
}

interface Snapshot<Item> {
  records: Map<string, Item>;
  unreadable: Map<string, string>;
  version: string;
}
