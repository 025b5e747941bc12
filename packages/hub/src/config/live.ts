import { isDeepStrictEqual } from "node:util";
import { messageOf, SECOND } from "@fleetstat/core/model";
import { every, Notifier } from "@fleetstat/runtime";
import type { Logger } from "pino";
import { readConfig } from "./read.ts";
import { type Config, ConfigSchema } from "./schema.ts";

type Reading = { kind: "good"; config: Config } | { kind: "wrong"; cause: string };

/** The configuration as it is now: the last good reading of the file. */
export class LiveConfig {
  current: Config;
  /** Fires when `current` is another. */
  readonly changed = new Notifier();
  problems: string[] = [];
  readonly #file?: string;

  /** Rejects if the file is wrong. Without one, nothing is configured. */
  static async open(file: string | undefined): Promise<LiveConfig> {
    return new LiveConfig(file, file ? await readConfig(file) : ConfigSchema.parse({}));
  }

  private constructor(file: string | undefined, config: Config) {
    this.#file = file;
    this.current = config;
  }

  /** Polls, since Kubernetes swaps a link to update a mounted file, and the secrets can change apart from it. */
  async follow(log: Logger, signal: AbortSignal): Promise<void> {
    const file = this.#file;
    if (!file) return;
    let last: Reading | undefined;
    await every(SECOND, signal, async () => {
      const reading = await readConfig(file).then(
        (config): Reading => ({ kind: "good", config }),
        (error: unknown): Reading => ({ kind: "wrong", cause: messageOf(error) }),
      );
      // A file that is being written can be valid, and lack its end.
      if (isDeepStrictEqual(reading, last)) this.#take(reading, log);
      last = reading;
    });
  }

  #take(reading: Reading, log: Logger): void {
    if (reading.kind === "wrong") {
      const problem = `keeps its last good configuration: ${reading.cause}`;
      if (!this.problems.includes(problem)) log.warn({ cause: reading.cause }, "configuration not reloaded");
      this.problems = [problem];
      return;
    }
    this.problems = [];
    if (isDeepStrictEqual(reading.config, this.current)) return;
    this.current = reading.config;
    log.info({ receivers: this.current.notify.length, signIn: Boolean(this.current.signIn) }, "configuration reloaded");
    this.changed.notify();
  }
}
