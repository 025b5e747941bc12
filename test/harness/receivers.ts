/** What a hub notifies, all on loopback. */

import { randomBytes } from "node:crypto";
import { renameSync, writeFileSync } from "node:fs";
import { MINUTE, SECOND } from "@fleetstat/core/model";
import { freePort, type Program, type Sandbox, startReceiver } from "@fleetstat/demo/local";
import { Webhook } from "standardwebhooks";
import { STILL_SUPPORTED } from "./fleetstat.ts";
import { systemTool } from "./system-tools.ts";

/** Replaces the file in one step, as Kubernetes does. JSON is YAML. */
export function writeConfig(file: string, config: object | string): string {
  writeFileSync(
    `${file}.new`,
    typeof config === "string"
      ? config
      : JSON.stringify("supportEnds" in config ? config : { ...config, ...STILL_SUPPORTED }, null, 2),
  );
  renameSync(`${file}.new`, file);
  return file;
}

export interface Hook {
  id: string;
  type: string;
  data: { cluster: string; subject: string };
}

/** Verifies each request with the specification's own library. */
export class WebhookReceiver {
  /** What it answers. Absent: it leaves the request hanging. */
  status: number | undefined = 200;
  /** What it answers with 422. */
  refuses?: (hook: Hook) => boolean;
  readonly attempts: Hook[] = [];
  readonly taken: Hook[] = [];
  readonly secret = `whsec_${randomBytes(32).toString("base64")}`;
  url = "";

  static async start(sandbox: Sandbox): Promise<WebhookReceiver> {
    const receiver = new WebhookReceiver();
    const url = await startReceiver(sandbox, ({ headers, body }) => {
      // The library throws for such a time, and a receiver then answers.
      if (Math.abs(Date.now() - SECOND * Number(headers["webhook-timestamp"])) > 5 * MINUTE) return 401;
      const payload = new Webhook(receiver.secret).verify(body, headers as Record<string, string>) as Hook;
      const hook = { ...payload, id: String(headers["webhook-id"]) };
      receiver.attempts.push(hook);
      if (receiver.refuses?.(hook)) return 422;
      if (receiver.status === 200) receiver.taken.push(hook);
      return receiver.status;
    });
    receiver.url = `${url}/hush-hush`;
    return receiver;
  }

  get config(): object {
    return { url: this.url, secret: this.secret };
  }

  /** Each notification once, as a receiver that goes by ids sees them. */
  get story(): string[] {
    const once = new Map(this.taken.map((hook) => [hook.id, hook]));
    return [...once.values()].map(({ type, data }) => `${type} ${data.cluster} ${data.subject}`);
  }
}

export async function startChat(sandbox: Sandbox): Promise<{ url: string; messages: string[] }> {
  const messages: string[] = [];
  const url = await startReceiver(sandbox, ({ body }) => messages.push(JSON.parse(body).text) && 200);
  return { url: `${url}/hush-hush`, messages };
}

/** Debian's, with no peers and a receiver that does nothing. */
export class Alertmanager {
  program!: Program;
  readonly url: string;
  readonly #sandbox: Sandbox;

  static async start(sandbox: Sandbox): Promise<Alertmanager> {
    const alertmanager = new Alertmanager(sandbox, await freePort());
    await alertmanager.start();
    return alertmanager;
  }

  private constructor(sandbox: Sandbox, port: number) {
    this.#sandbox = sandbox;
    this.url = `http://127.0.0.1:${port}`;
  }

  async start(): Promise<void> {
    const config = { route: { receiver: "nobody" }, receivers: [{ name: "nobody" }] };
    this.program = this.#sandbox.start(systemTool("prometheus-alertmanager"), [
      `--config.file=${this.#sandbox.file("alertmanager.yaml", JSON.stringify(config))}`,
      `--storage.path=${this.#sandbox.folder("alertmanager")}`,
      `--web.listen-address=${new URL(this.url).host}`,
      "--cluster.listen-address=",
    ]);
    await this.program.until(() => this.firing().catch(() => undefined));
  }

  async firing(): Promise<{ labels: Record<string, string> }[]> {
    const response = await fetch(`${this.url}/api/v2/alerts`, { headers: { connection: "close" } });
    return (await response.json()) as { labels: Record<string, string> }[];
  }
}
