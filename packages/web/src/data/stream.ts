/** The hub's stream of changes, opened once for any number of listeners. */

import { HubClient } from "@fleetstat/client";
import { DAY, messageOf, SECOND } from "@fleetstat/core/model";
import { send } from "./transport.ts";

/** The hub sends something every 10 s. */
const SILENCE_MS = 15 * SECOND;
export const SILENT = "it has stopped answering";

export type News =
  /** Whatever changed before this is in no later news. */
  | { kind: "opened" }
  /** With no names, it only says that the hub is there. */
  | { kind: "changed"; clusters: string[] }
  | { kind: "lost"; cause: string };

export type Listener = (news: News) => void;

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export class Stream {
  readonly #listeners = new Set<Listener>();
  /** Present while anyone listens. */
  #life?: AbortController;
  #isOpen = false;

  add(listener: Listener): void {
    this.#listeners.add(listener);
    if (this.#isOpen) listener({ kind: "opened" });
    if (this.#life) return;
    this.#life = new AbortController();
    void this.#keepOpen(this.#life.signal);
  }

  remove(listener: Listener): void {
    this.#listeners.delete(listener);
    if (this.#listeners.size > 0) return;
    this.#life?.abort();
    this.#life = undefined;
    this.#isOpen = false;
  }

  async #keepOpen(life: AbortSignal): Promise<void> {
    while (!life.aborted) {
      const failure = await this.#follow(life).catch((error: unknown) => error);
      if (life.aborted) return;
      // One stream's end is routine behind a proxy. The hub is lost when the next cannot be opened.
      const wasOpen = this.#isOpen;
      this.#isOpen = false;
      if (!wasOpen) this.#tell({ kind: "lost", cause: messageOf(failure ?? SILENT) });
      await pause(wasOpen ? 200 : SECOND * (1 + Math.random()));
    }
  }

  async #follow(life: AbortSignal): Promise<void> {
    const silence = new AbortController();
    const waitForNext = (): ReturnType<typeof setTimeout> => setTimeout(() => silence.abort(), SILENCE_MS);
    const signal = AbortSignal.any([life, silence.signal]);
    let timer = waitForNext();
    try {
      for await (const clusters of new HubClient(send).watch({ signal, timeoutMs: DAY })) {
        if (life.aborted) return;
        clearTimeout(timer);
        timer = waitForNext();
        this.#tell(this.#isOpen ? { kind: "changed", clusters } : { kind: "opened" });
        this.#isOpen = true;
      }
    } catch (error) {
      if (!silence.signal.aborted) throw error;
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
  }

  #tell(news: News): void {
    for (const listener of this.#listeners) listener(news);
  }
}
