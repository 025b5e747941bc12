import { RETURN_GRACE_MS } from "../fleet/presence.ts";
import type { Holding, Holdings } from "../store/holdings.ts";

const keyOf = ({ name, epoch }: Holding): string => `${name} ${epoch}`;

/** Gives up holdings whose sockets are gone. One that the store never took back would show as connected for ever. */
export class Releases {
  readonly #holdings: Holdings;
  readonly #pending = new Map<string, { holding: Holding; seenAt: number }>();

  constructor(holdings: Holdings) {
    this.#holdings = holdings;
  }

  now(holding: Holding, seenAt: number, offlineAt: number): void {
    this.cancel(holding);
    this.#holdings.release(holding, { seenAt, offlineAt }).catch(() => this.later(holding, seenAt));
  }

  later(holding: Holding, seenAt: number): void {
    this.#pending.set(keyOf(holding), { holding, seenAt });
  }

  cancel(holding: Holding): void {
    this.#pending.delete(keyOf(holding));
  }

  /** Their agents could not have come back while the store was away, so they get time to. */
  retry(): void {
    for (const { holding, seenAt } of [...this.#pending.values()])
      this.now(holding, seenAt, Date.now() + RETURN_GRACE_MS);
  }
}
