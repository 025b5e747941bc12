/** One signed request for each notification, as the Standard Webhooks specification has it. */

import { createHmac } from "node:crypto";
import { clipped } from "@fleetstat/core/format";
import { type Labels, namespaceOf, SECOND } from "@fleetstat/core/model";
import type { Notification } from "./alerts.ts";
import { Endpoint } from "./endpoint.ts";
import { linkTo, type Sender, type SenderContext } from "./sender.ts";

/** With these, and the limit on a message, a body stays under 20 kB. */
const MAX_LABEL_BYTES = 6000;
const MAX_NAME_LENGTH = 600;

export class WebhookSender implements Sender {
  readonly batchSize = 1;
  readonly #context: SenderContext;
  readonly #endpoint: Endpoint;
  readonly #key: Buffer;

  constructor(context: SenderContext, url: string, secret: string) {
    this.#context = context;
    this.#endpoint = new Endpoint(context.outbound, url);
    this.#key = Buffer.from(secret.slice("whsec_".length), "base64");
  }

  async send(notifications: readonly Notification[], signal: AbortSignal): Promise<void> {
    for (const notification of notifications) {
      const body = JSON.stringify(this.#bodyOf(notification));
      // A receiver refuses a signature whose time is some minutes from its own.
      const timestamp = String(Math.floor(this.#endpoint.now() / SECOND));
      const signature = createHmac("sha256", this.#key).update(`${notification.id}.${timestamp}.${body}`);
      const headers = {
        "webhook-id": notification.id,
        "webhook-timestamp": timestamp,
        "webhook-signature": `v1,${signature.digest("base64")}`,
      };
      await this.#endpoint.post(body, signal, headers);
    }
  }

  test(opened: Notification, signal: AbortSignal): Promise<void> {
    return this.send([opened, { ...opened, id: `${opened.id}_end`, type: "problem.resolved" }], signal);
  }

  #bodyOf({ type, at, problem, was, openingId, isWithdrawn }: Notification): object {
    const data = {
      id: openingId,
      ...problem,
      kind: clipped(problem.kind, MAX_NAME_LENGTH),
      subject: clipped(problem.subject, MAX_NAME_LENGTH),
      labels: boundedLabels(problem.labels),
      namespace: namespaceOf(problem)?.slice(0, MAX_NAME_LENGTH),
      namespaceLabels: problem.namespaceLabels && boundedLabels(problem.namespaceLabels),
      previousSeverity: was?.severity,
      receiverRemoved: isWithdrawn,
      url: linkTo(this.#context, problem.cluster),
    };
    return { type, timestamp: new Date(at).toISOString(), data };
  }
}

function boundedLabels(labels: Labels): Labels {
  const kept: Labels = {};
  let bytes = 0;
  for (const [key, value] of Object.entries(labels)) {
    bytes += key.length + value.length;
    if (bytes <= MAX_LABEL_BYTES) kept[key] = value;
  }
  return kept;
}
