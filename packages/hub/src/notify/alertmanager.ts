/** Alerts for Alertmanager, sent the way Prometheus sends them: to every replica, and again while they fire. */

import { printable } from "@fleetstat/core/format";
import { inBatches, MINUTE, messageOf, namespaceOf } from "@fleetstat/core/model";
import { asMetricLabels } from "@fleetstat/runtime";
import type { Notification, PlacedProblem } from "./alerts.ts";
import { linkTo, post, type Sender, type SenderContext } from "./sender.ts";

/** An alert that is not sent again ends after this long, so a hub that restarts resolves nothing. */
const FIRES_FOR_MS = 15 * MINUTE;
const RESOLVED_RESENT_FOR_MS = 5 * MINUTE;
/** Longer than the 30 s for which Alertmanager holds a new group back by default. */
const TEST_FIRES_FOR_MS = 2 * MINUTE;
const ALERTS_AT_ONCE = 200;

interface PostableAlert {
  labels: Record<string, string>;
  annotations: Record<string, string>;
  startsAt: string;
  endsAt: string;
  generatorURL: string;
}

const identityOf = ({ labels }: PostableAlert): string => JSON.stringify(Object.entries(labels).sort());

export class AlertmanagerSender implements Sender {
  readonly batchSize = ALERTS_AT_ONCE;
  trouble?: string;
  readonly #context: SenderContext;
  readonly #urls: string[];
  /** By identity, for a replica that missed them. */
  readonly #resolved = new Map<string, { alert: PostableAlert; sentAt: number }>();

  constructor(context: SenderContext, urls: readonly string[]) {
    this.#context = context;
    this.#urls = urls.map((text) => {
      const url = new URL(text);
      url.pathname = url.pathname.replace(/(\/api\/v2\/alerts)?\/*$/, "/api/v2/alerts");
      return url.href;
    });
  }

  async send(notifications: readonly Notification[], signal: AbortSignal): Promise<void> {
    const now = Date.now();
    const alerts: PostableAlert[] = [];
    for (const { type, at, problem, was } of notifications) {
      // Severity is a label, so a change of it ends one alert and starts another.
      if (was) alerts.push(this.#ended(was, Math.min(at, now)));
      alerts.push(type === "problem.opened" ? this.#firing(problem, now) : this.#ended(problem, Math.min(at, now)));
    }
    await this.#post(alerts, signal);
  }

  async remind(open: AsyncIterable<PlacedProblem[]>, signal: AbortSignal): Promise<void> {
    for await (const problems of open)
      await this.#post(
        problems.map((problem) => this.#firing(problem, Date.now())),
        signal,
      );
    for (const [identity, { sentAt }] of this.#resolved)
      if (Date.now() - sentAt > RESOLVED_RESENT_FOR_MS) this.#resolved.delete(identity);
    await this.#post(
      [...this.#resolved.values()].map(({ alert }) => alert),
      signal,
    );
    // An empty list shows whether it is there, before anything depends on that.
    await this.#postToAll([], signal);
  }

  async test({ problem, at }: Notification, signal: AbortSignal): Promise<void> {
    await this.#post([this.#alertOf(problem, at, at + TEST_FIRES_FOR_MS)], signal);
    if (this.trouble) throw new Error(this.trouble);
  }

  #firing(problem: PlacedProblem, now: number): PostableAlert {
    const alert = this.#alertOf(problem, now, now + FIRES_FOR_MS);
    this.#resolved.delete(identityOf(alert));
    return alert;
  }

  #ended(problem: PlacedProblem, at: number): PostableAlert {
    const alert = this.#alertOf(problem, at, at);
    this.#resolved.set(identityOf(alert), { alert, sentAt: Date.now() });
    return alert;
  }

  /** `since` can be by a cluster's clock, and Alertmanager refuses an alert that starts after its end. */
  #alertOf(problem: PlacedProblem, latestStart: number, endsAt: number): PostableAlert {
    const { cluster, severity, kind, subject, message, since, labels } = problem;
    const namespace = namespaceOf(problem);
    return {
      labels: {
        alertname: printable(kind),
        severity: severity.toLowerCase(),
        cluster,
        subject: printable(subject),
        ...(namespace && { namespace: printable(namespace) }),
        source: "fleetstat",
        ...asMetricLabels(labels),
      },
      annotations: { summary: printable(`${cluster}: ${kind} ${subject}`), description: printable(message) },
      startsAt: new Date(Math.min(Date.parse(since), latestStart)).toISOString(),
      endsAt: new Date(endsAt).toISOString(),
      generatorURL: linkTo(this.#context, cluster),
    };
  }

  async #post(alerts: PostableAlert[], signal: AbortSignal): Promise<void> {
    for (const some of inBatches(alerts, ALERTS_AT_ONCE)) await this.#postToAll(some, signal);
  }

  /** One replica that takes them is enough. The others hear of them with the next reminder. */
  async #postToAll(alerts: PostableAlert[], signal: AbortSignal): Promise<void> {
    const body = JSON.stringify(alerts);
    const outcomes = await Promise.allSettled(this.#urls.map((url) => post(this.#context, { url, body }, signal)));
    const failures = outcomes.flatMap((outcome, index) =>
      outcome.status === "rejected" ? { place: index + 1, error: outcome.reason } : [],
    );
    if (failures.length === outcomes.length) throw failures[0]?.error;
    const causes = failures.map(({ place, error }) => `address ${place} of ${outcomes.length}: ${messageOf(error)}`);
    this.trouble = causes.join("; ") || undefined;
  }
}
