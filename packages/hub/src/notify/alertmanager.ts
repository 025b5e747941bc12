/** Alerts for Alertmanager, sent the way Prometheus sends them: to every replica, and again while they fire. */

import { printable } from "@fleetstat/core/format";
import { inBatches, MINUTE, messageOf, namespaceOf } from "@fleetstat/core/model";
import { asMetricLabels } from "@fleetstat/runtime";
import type { Notification, PlacedProblem } from "./alerts.ts";
import { Endpoint } from "./endpoint.ts";
import { isRefusal, linkTo, type Sender, type SenderContext } from "./sender.ts";

/** An alert that is not sent again ends after this long, so a hub that restarts resolves nothing. */
const FIRES_FOR_MS = 15 * MINUTE;
const RESOLVED_RESENT_FOR_MS = 5 * MINUTE;
/** Longer than the 30 s for which Alertmanager holds a new group back by default. */
const TEST_FIRES_FOR_MS = 2 * MINUTE;
const ALERTS_AT_ONCE = 200;

/** Alertmanager compares an alert's end with its own clock, so the time is put in that only as the alert is sent. */
interface Outgoing {
  problem: PlacedProblem;
  /** By `performance.now()`. */
  endsAt: number;
}

/** The address that takes alerts, from that of an Alertmanager or from itself. */
export function alertsUrl(text: string): string {
  const url = new URL(text);
  url.pathname = url.pathname.replace(/(\/api\/v2\/alerts)?\/*$/, "/api/v2/alerts");
  return url.href;
}

function labelsOf(problem: PlacedProblem): Record<string, string> {
  const namespace = namespaceOf(problem);
  return {
    alertname: printable(problem.kind),
    severity: problem.severity.toLowerCase(),
    cluster: problem.cluster,
    subject: printable(problem.subject),
    ...(namespace && { namespace: printable(namespace) }),
    source: "fleetstat",
    ...asMetricLabels(problem.labels),
    ...asMetricLabels(problem.namespaceLabels ?? {}, "namespace_label"),
  };
}

const identityOf = (problem: PlacedProblem): string => JSON.stringify(labelsOf(problem));

export class AlertmanagerSender implements Sender {
  readonly batchSize = ALERTS_AT_ONCE;
  trouble?: string;
  readonly #context: SenderContext;
  readonly #replicas: Endpoint[];
  /** By identity, for a replica that missed them. */
  readonly #resolved = new Map<string, Outgoing & { sentAt: number }>();

  constructor(context: SenderContext, urls: readonly string[]) {
    this.#context = context;
    this.#replicas = urls.map((url) => new Endpoint(context.outbound, alertsUrl(url)));
  }

  async send(notifications: readonly Notification[], signal: AbortSignal): Promise<void> {
    const alerts: Outgoing[] = [];
    for (const { type, at, problem, was } of notifications) {
      // Severity is a label, so a change of it ends one alert and starts another.
      if (was) alerts.push(this.#ended(was, at));
      alerts.push(type === "problem.opened" ? this.#firing(problem) : this.#ended(problem, at));
    }
    for (const some of inBatches(alerts, ALERTS_AT_ONCE)) await this.#postToAll(some, signal);
  }

  async remind(open: AsyncIterable<PlacedProblem[]>, signal: AbortSignal): Promise<number> {
    // An empty list shows whether it is there, before anything depends on that.
    await this.#postToAll([], signal);
    let refused = 0;
    for await (const problems of open) {
      const firing = problems.map((problem) => this.#firing(problem));
      for (const some of inBatches(firing, ALERTS_AT_ONCE)) refused += await this.#postWhatIsTaken(some, signal);
    }
    for (const [identity, { sentAt }] of this.#resolved)
      if (performance.now() - sentAt > RESOLVED_RESENT_FOR_MS) this.#resolved.delete(identity);
    for (const some of inBatches([...this.#resolved.values()], ALERTS_AT_ONCE))
      await this.#postWhatIsTaken(some, signal);
    return refused;
  }

  async test({ problem }: Notification, signal: AbortSignal): Promise<void> {
    await this.#postToAll([{ problem, endsAt: performance.now() + TEST_FIRES_FOR_MS }], signal);
    if (this.trouble) throw new Error(this.trouble);
  }

  #firing(problem: PlacedProblem): Outgoing {
    this.#resolved.delete(identityOf(problem));
    return { problem, endsAt: performance.now() + FIRES_FOR_MS };
  }

  #ended(problem: PlacedProblem, at: number): Outgoing {
    const alert = { problem, endsAt: performance.now() - Math.max(Date.now() - at, 0) };
    this.#resolved.set(identityOf(problem), { ...alert, sentAt: performance.now() });
    return alert;
  }

  /** Halves a list that is refused, so that one alert does not let the others lapse. Resolves to how many are refused. */
  async #postWhatIsTaken(alerts: Outgoing[], signal: AbortSignal): Promise<number> {
    try {
      await this.#postToAll(alerts, signal);
      return 0;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (alerts.length === 1) return 1;
      let refused = 0;
      for (const half of inBatches(alerts, Math.ceil(alerts.length / 2)))
        refused += await this.#postWhatIsTaken(half, signal);
      return refused;
    }
  }

  /** One replica that takes them is enough. The others hear of them with the next reminder. */
  async #postToAll(alerts: Outgoing[], signal: AbortSignal): Promise<void> {
    const outcomes = await Promise.allSettled(this.#replicas.map((replica) => this.#post(replica, alerts, signal)));
    const failures = outcomes.flatMap((outcome, index) =>
      outcome.status === "rejected" ? { place: index + 1, error: outcome.reason } : [],
    );
    // A replica that is down must not hide that another refuses what was sent.
    if (failures.length === outcomes.length)
      throw (failures.find(({ error }) => isRefusal(error)) ?? failures[0])?.error;
    const causes = failures.map(({ place, error }) => `address ${place} of ${outcomes.length}: ${messageOf(error)}`);
    this.trouble = causes.join("; ") || undefined;
  }

  async #post(replica: Endpoint, alerts: Outgoing[], signal: AbortSignal): Promise<void> {
    // Its answer tells its clock.
    if (!replica.hasAnswered && alerts.length > 0) await replica.post("[]", signal);
    const now = replica.now();
    await replica.post(JSON.stringify(alerts.map((alert) => this.#postable(alert, now))), signal);
  }

  #postable({ problem, endsAt }: Outgoing, now: number): object {
    const { cluster, kind, subject, message, since } = problem;
    const end = now + endsAt - performance.now();
    return {
      labels: labelsOf(problem),
      annotations: { summary: printable(`${cluster}: ${kind} ${subject}`), description: printable(message) },
      // `since` can be by a cluster's clock, and Alertmanager refuses an alert that starts after its end.
      startsAt: new Date(Math.min(Date.parse(since), now, end)).toISOString(),
      endsAt: new Date(end).toISOString(),
      generatorURL: linkTo(this.#context, cluster),
    };
  }
}
