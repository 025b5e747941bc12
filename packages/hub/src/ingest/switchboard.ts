import type { Socket } from "node:net";
import { type Hello, type Report, SECOND } from "@fleetstat/core";
import { Bell, every } from "@fleetstat/kube";
import type { Logger } from "pino";
import type { WebSocket } from "ws";
import { RETURN_GRACE_MS } from "../fleet/presence.ts";
import type { Roster } from "../fleet/roster.ts";
import { alreadyConnected, type Holding, type Holdings, superseded } from "../store/holdings.ts";
import type { StoredCluster } from "../store/tables.ts";
import { type AskAgent, NOT_CONNECTED } from "./questions.ts";
import { type Caller, Session, type SessionHost } from "./session.ts";

/** How long a connected agent has to prove that it is alive when another claims its place. */
const PROBE_MS = 3 * SECOND;
const GOING_AWAY = 1001;

export interface SwitchboardOptions {
  holdings: Holdings;
  roster: Roster;
  offlineAfterMs: number;
  log: Logger;
}

/** The agents' sockets that this hub process has, kept in step with who the store says holds each cluster. */
export class Switchboard implements SessionHost {
  readonly deadlineMs: number;
  readonly log: Logger;
  readonly #holdings: Holdings;
  readonly #roster: Roster;
  /** By cluster. There is more than one only while a newcomer is being admitted, or an old socket is closing. */
  readonly #sessions = new Map<string, Session[]>();
  /** Holdings whose sockets are gone, and whose release the store has not taken yet. */
  readonly #unreleased = new Map<Holding, number>();
  readonly #ended = new Bell();
  #closing = false;

  constructor({ holdings, roster, offlineAfterMs, log }: SwitchboardOptions) {
    this.deadlineMs = offlineAfterMs;
    this.log = log;
    this.#holdings = holdings;
    this.#roster = roster;
    roster.onChange((name) => this.#dropSuperseded(name));
  }

  get size(): number {
    return this.#sessions.size;
  }

  accept(webSocket: WebSocket, tcp: Socket, caller: Caller): void {
    const session = new Session(webSocket, tcp, caller, this);
    this.#sessions.set(caller.name, [...(this.#sessions.get(caller.name) ?? []), session]);
    if (this.#closing) session.socket.drop();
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
      // The agent could not have come back while the store was away.
      for (const [holding, seenAt] of this.#unreleased) this.#release(holding, seenAt, Date.now() + RETURN_GRACE_MS);
    });
  }

  /** Closes every socket and releases none: the next hub then knows which agents were connected. */
  async close(): Promise<void> {
    this.#closing = true;
    for (const session of [...this.#sessions.values()].flat()) session.socket.close(GOING_AWAY, "the hub is stopping");
    await this.#ended.until(() => this.#sessions.size === 0, new AbortController().signal);
  }

  /** The first agent keeps its place for as long as it answers, so two that share a credential cannot take turns. */
  async admit({ caller: { name, credentialHashes } }: Session, hello: Hello): Promise<StoredCluster> {
    const known = this.#roster.get(name)?.stored;
    const contested = known?.holder && known.instance !== hello.instance && known.clusterId === hello.clusterId;
    if (contested && (await this.ask(name, { question: "alive" }, PROBE_MS)).kind === "answered")
      throw alreadyConnected(name);
    const cluster = await this.#holdings.claim(name, { hello, credentialHashes, displacing: known?.epoch });
    this.log.info({ cluster: name }, "agent connected");
    return cluster;
  }

  store(holding: Holding, report: Report): Promise<number> {
    return this.#holdings.report(holding, report);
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
    this.#release(holding, seenAt, seenAt + this.deadlineMs);
  }

  #release(holding: Holding, seenAt: number, offlineAt: number): void {
    this.#unreleased.delete(holding);
    this.#holdings.release(holding, { seenAt, offlineAt }).catch(() => this.#unreleased.set(holding, seenAt));
  }

  #dropSuperseded(name: string): void {
    const stored = this.#roster.get(name)?.stored;
    for (const { holding, socket } of this.#sessions.get(name) ?? []) {
      if (holding && !this.#holdings.isHeld(stored, holding)) socket.refuse(superseded());
    }
  }
}
