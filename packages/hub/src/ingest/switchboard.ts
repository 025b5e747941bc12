import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { type Hello, MAX_REPORTS_PER_SECOND, Refusal, type Report, SECOND } from "@fleetstat/core";
import { Bell, every } from "@fleetstat/kube";
import type { Logger } from "pino";
import type { WebSocket } from "ws";
import type { Roster } from "../fleet/roster.ts";
import type { WorkMetrics } from "../metrics/work.ts";
import { RateLimit } from "../rate-limit.ts";
import { Clash, noteClash } from "../store/conflicts.ts";
import { alreadyConnected, type Holding, type Holdings, revoked, superseded } from "../store/holdings.ts";
import type { Store } from "../store/store.ts";
import { inBatches, type StoredCluster } from "../store/tables.ts";
import type { ClusterWriter } from "../store/writer.ts";
import { type AskAgent, NOT_CONNECTED } from "./questions.ts";
import { Releases } from "./releases.ts";
import { type Caller, Session, type SessionHost } from "./session.ts";

/** How long a connected agent has to prove that it is alive when another claims its place. */
const PROBE_MS = 3 * SECOND;
const MAX_SOCKETS_PER_CLUSTER = 4;
const MAX_DRAIN_MS = 15 * SECOND;
const GOING_AWAY = 1001;

export interface SwitchboardOptions {
  store: Pick<Store, "holdings" | "writer">;
  roster: Roster;
  /** Reaches an agent on any replica. */
  askAnywhere: AskAgent;
  offlineAfterMs: number;
  rotateAfterMs: number;
  metrics: WorkMetrics;
  log: Logger;
}

/** The agents' sockets that this hub process has, kept in step with who the store says holds each cluster. */
export class Switchboard implements SessionHost {
  readonly deadlineMs: number;
  readonly rotateAfterMs: number;
  readonly log: Logger;
  readonly metrics: WorkMetrics;
  readonly #writer: ClusterWriter;
  /** By cluster rather than by socket, so that reconnecting is no way round it. */
  readonly #reportRates = new Map<string, RateLimit>();
  readonly #holdings: Holdings;
  readonly #roster: Roster;
  readonly #askAnywhere: AskAgent;
  /** By cluster. There is more than one only while a newcomer is being admitted, or an old socket is closing. */
  readonly #sessions = new Map<string, Session[]>();
  readonly #releases: Releases;
  readonly #ended = new Bell();
  #closing = false;

  constructor({ store, roster, askAnywhere, offlineAfterMs, rotateAfterMs, metrics, log }: SwitchboardOptions) {
    this.deadlineMs = offlineAfterMs;
    this.log = log;
    this.metrics = metrics;
    this.rotateAfterMs = rotateAfterMs;
    this.#holdings = store.holdings;
    this.#writer = store.writer;
    this.#releases = new Releases(store.holdings);
    this.#roster = roster;
    this.#askAnywhere = askAnywhere;
    roster.onChange((name) => this.#dropSuperseded(name));
  }

  accept(webSocket: WebSocket, tcp: Socket, caller: Caller): void {
    const session = new Session(webSocket, tcp, caller, this);
    this.metrics.sockets.inc();
    tcp.once("close", () => this.metrics.sockets.dec());
    const sessions = [...(this.#sessions.get(caller.name) ?? []), session];
    this.#sessions.set(caller.name, sessions);
    const waiting = sessions.filter(({ holding, socket }) => !holding && socket.open);
    if (waiting.length >= MAX_SOCKETS_PER_CLUSTER) waiting[0]?.socket.drop();
    if (this.#closing) session.socket.refuse(new Refusal("Unavailable", "this hub is stopping"));
  }

  readonly ask: AskAgent = async (name, question, timeoutMs) => {
    const session = this.#sessions.get(name)?.findLast(({ holding, socket }) => holding && socket.open);
    return session ? session.ask(question, timeoutMs) : NOT_CONNECTED;
  };

  /** Pings, and drops the silent. */
  run(signal: AbortSignal): Promise<never> {
    const tickMs = Math.min(SECOND, this.deadlineMs / 15);
    return every(tickMs, signal, () => {
      for (const sessions of this.#sessions.values()) for (const session of sessions) session.tick(tickMs);
      this.#releases.retry();
    });
  }

  dropAll(): void {
    for (const { socket } of [...this.#sessions.values()].flat()) socket.drop();
  }

  /** Closes every socket and releases none: the next hub then knows which agents were connected. */
  async close(gapMs: number): Promise<void> {
    this.#closing = true;
    const sessions = [...this.#sessions.values()].flat();
    // A few at a time, so that the other replicas are not rushed.
    const atOnce = gapMs > 0 ? Math.ceil((sessions.length * gapMs) / MAX_DRAIN_MS) : sessions.length;
    for (const some of inBatches(sessions, atOnce)) {
      for (const { socket } of some) socket.close(GOING_AWAY, "the hub is stopping");
      await sleep(gapMs);
    }
    await this.#ended.until(() => this.#sessions.size === 0, new AbortController().signal);
  }

  admit(session: Session, hello: Hello): Promise<StoredCluster> {
    return this.notingClashes(this.#claim(session, hello));
  }

  /** Lets the operator of the cluster concerned see a refusal too. */
  notingClashes<Result>(work: Promise<Result>): Promise<Result> {
    return work.catch(async (error: unknown) => {
      if (error instanceof Clash) await this.#note(error);
      throw error;
    });
  }

  #note(clash: Clash): Promise<void> {
    return noteClash(this.#writer, clash, 2 * this.deadlineMs).catch((err: unknown) =>
      this.log.warn({ err }, "cannot note a conflict"),
    );
  }

  /** The first agent keeps its place for as long as it answers, so two that share a credential cannot take turns. */
  async #claim({ caller: { name, credentialHashes } }: Session, hello: Hello): Promise<StoredCluster> {
    const known = this.#roster.get(name)?.stored;
    const contested =
      known?.holder && known.instance !== hello.instance && known.clusterId === hello.clusterId && name === hello.name;
    if (contested && (await this.#askAnywhere(name, { question: "alive" }, PROBE_MS)).kind === "answered")
      throw alreadyConnected(name);
    const cluster = await this.#holdings
      .claim(name, { hello, credentialHashes, displacing: known?.epoch })
      .catch((error: unknown) => {
        // A commit whose reply was lost would leave a holding that no socket has.
        if (known && !(error instanceof Refusal)) this.#releases.later({ name, epoch: known.epoch + 1 }, Date.now());
        throw error;
      });
    this.#releases.cancel(cluster);
    this.log.info({ cluster: name }, "agent connected");
    return cluster;
  }

  async store(holding: Holding, report: Report): Promise<number> {
    const { name } = holding;
    const rate = this.#reportRates.get(name) ?? new RateLimit(MAX_REPORTS_PER_SECOND, MAX_REPORTS_PER_SECOND);
    this.#reportRates.set(name, rate);
    if (!rate.take()) throw new Refusal("RateLimited", `over the limit of ${MAX_REPORTS_PER_SECOND} reports a second`);
    try {
      return await this.#holdings.report(holding, report);
    } catch (error) {
      if (error instanceof Refusal && error.reason !== "Superseded") {
        await this.#note(
          new Clash(
            "ReportRefused",
            error.message,
            name,
            `its reports are refused, so its figures are old: ${error.message}`,
          ),
        );
      }
      throw error;
    }
  }

  onHeard({ caller }: Session): void {
    this.#roster.heard(caller.name, Date.now());
  }

  onEnd(session: Session): void {
    const { caller, holding, timedOut } = session;
    const others = this.#sessions.get(caller.name)?.filter((other) => other !== session) ?? [];
    if (others.length > 0) this.#sessions.set(caller.name, others);
    else this.#sessions.delete(caller.name);
    this.#ended.ring();

    const member = this.#roster.get(caller.name);
    if (this.#closing || !holding || !member || !this.#holdings.isHeld(member.stored, holding)) return;
    this.log.info({ cluster: caller.name, timedOut }, "agent disconnected");
    const seenAt = timedOut ? this.#roster.lastSeen(member) : Date.now();
    this.#releases.now(holding, seenAt, seenAt + this.deadlineMs);
  }

  #dropSuperseded(name: string): void {
    const stored = this.#roster.get(name)?.stored;
    if (!stored) this.#reportRates.delete(name);
    for (const { holding, socket } of this.#sessions.get(name) ?? []) {
      if (holding && !this.#holdings.isHeld(stored, holding))
        socket.refuse(stored?.revokedAt ? revoked(name) : superseded());
    }
  }
}
