/** Keeps the page current, or knows why it is not. */

import { SECOND } from "@fleetstat/core/model";
import { createContext, useEffect, useState } from "react";
import { listen } from "./listen.ts";
import { checkSession } from "./queries.ts";
import { Refresher } from "./refresher.ts";
import { type News, SILENT } from "./stream.ts";

/** Longer than the stream's own patience, so that it also covers a worker that has died. */
const SILENCE_MS = 20 * SECOND;
const BEHIND_MS = 15 * SECOND;
const CHECK_MS = 250;

/** Why what the page shows may not be true, and when it last was. */
export type Doubt = { since: number } & ({ kind: "lost" | "failing"; cause: string } | { kind: "behind" });

export const DoubtContext = createContext<Doubt | undefined>(undefined);

class Follower {
  readonly #refresher = new Refresher();
  readonly #onDoubt: (doubt: Doubt | undefined) => void;
  #heardAt = Date.now();
  #silentAt = 0;
  /** Absent while the hub is there. */
  #lostCause?: string;
  #stopListening?: () => void;

  constructor(onDoubt: (doubt: Doubt | undefined) => void) {
    this.#onDoubt = onDoubt;
  }

  /** A tab that nobody sees asks the hub for nothing, and catches up when it is shown. */
  run(signal: AbortSignal): void {
    const timer = setInterval(() => this.#check(), CHECK_MS);
    document.addEventListener("visibilitychange", () => this.#join(), { signal });
    signal.addEventListener("abort", () => {
      clearInterval(timer);
      this.#stopListening?.();
    });
    this.#join();
  }

  #join(): void {
    this.#stopListening?.();
    this.#stopListening = document.hidden ? undefined : listen((news) => this.#hear(news));
    this.#silentAt = Date.now() + SILENCE_MS;
    this.#check();
  }

  #hear(news: News): void {
    const now = Date.now();
    this.#silentAt = now + SILENCE_MS;
    if (news.kind === "lost") {
      this.#lostCause = news.cause;
      // The session may have ended. This also makes a connection for the worker, which cannot make its own to a hub
      // whose certificate the reader has accepted by hand.
      checkSession();
    } else {
      if (news.kind === "opened") this.#refresher.markChanged(this.#heardAt);
      else this.#refresher.markChanged(now, news.clusters);
      this.#heardAt = now;
      this.#lostCause = undefined;
    }
    this.#check();
  }

  #check(): void {
    if (document.hidden) return;
    const now = Date.now();
    if (now >= this.#silentAt) {
      this.#lostCause = SILENT;
      this.#join();
      return;
    }
    this.#refresher.readWhatIsDue(now);
    this.#onDoubt(this.#doubtAt(now));
  }

  #doubtAt(now: number): Doubt | undefined {
    const since = Math.min(this.#heardAt, this.#refresher.behindSince);
    const { failure } = this.#refresher;
    if (this.#lostCause) return { kind: "lost", since, cause: this.#lostCause };
    if (failure) return { kind: "failing", since, cause: failure.message };
    return now - since >= BEHIND_MS ? { kind: "behind", since } : undefined;
  }
}

/** Follows the hub for as long as its component is shown. Absent while the page is current. */
export function useFollowing(): Doubt | undefined {
  const [doubt, setDoubt] = useState<Doubt>();
  useEffect(() => {
    const life = new AbortController();
    const onDoubt = (next: Doubt | undefined): void =>
      setDoubt((last) => (JSON.stringify(last) === JSON.stringify(next) ? last : next));
    new Follower(onDoubt).run(life.signal);
    return () => life.abort();
  }, []);
  return doubt;
}
