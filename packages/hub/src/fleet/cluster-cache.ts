import { isDeepStrictEqual } from "node:util";
import { matches, type Selector } from "@fleetstat/core/model";
import type { Fleet } from "@fleetstat/core/protocol";
import type { ChangeFeed } from "../clusters/writer.ts";
import { effectiveLabels, type StoredCluster, type Update } from "../db/tables.ts";
import { assess } from "../liveness/assessment.ts";
import { isOffline, storedConfirmation } from "../liveness/freshness.ts";
import type { Member } from "./member.ts";
import { type Part, RunningTotals } from "./running-totals.ts";

/** What an agent gives too often for it to be stored. */
export type Sign = "heard" | "confirmed";

/** Every cluster's summary and health, in memory, and their running totals. */
export class ClusterCache {
  readonly #members = new Map<string, Member>();
  /** The members by name, and where each is among them. Absent after one has come or gone. */
  #sorted?: { members: Member[]; places: Map<string, number> };
  /** When each connected agent was last heard, and last confirmed its figures. Both come too often to store. */
  readonly #heardAt = new Map<string, number>();
  readonly #confirmedAt = new Map<string, number>();
  readonly #subsets = new Map<Set<Member>, (member: Member) => unknown>();
  /** The members whose assessment time alone may change. */
  readonly #timed = this.subset(({ until }) => until !== undefined);
  /** How many clusters each hub process holds. */
  readonly #holders = new Map<string, number>();
  /** The members that show a change which the database has not taken. */
  readonly #assumed = new Set<string>();
  readonly #totals = new RunningTotals(this.#members);
  readonly #listeners = new Set<(name: string) => void>();

  /** Since when the database has been away. Absent while it is there. */
  outageSince?: number;
  onSign?: (sign: Sign, name: string, holder: string) => void;
  #advancedAt = 0;

  constructor(feed: ChangeFeed) {
    feed.subscribe((name, stored, now) => {
      this.#assumed.delete(name);
      if (!isDeepStrictEqual(stored, this.#members.get(name)?.stored)) this.#put(name, stored, now);
    });
  }

  /** Calls `listener` with the name of each cluster that changes or goes. Returns the way to stop. */
  onChange(listener: (name: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** The members that pass a test, kept current for good, so that what is looked for often needs no scan of them all. */
  subset(test: (member: Member) => unknown): ReadonlySet<Member> {
    const members = new Set([...this.#members.values()].filter(test));
    this.#subsets.set(members, test);
    return members;
  }

  /** The hub processes that hold a cluster. */
  holders(): string[] {
    return [...this.#holders.keys()];
  }

  get(name: string): Member | undefined {
    return this.#members.get(name);
  }

  /** By name. */
  select(selector: Selector = []): Member[] {
    if (!this.#sorted) {
      const names = [...this.#members.keys()].sort();
      this.#sorted = {
        members: names.flatMap((name) => this.#members.get(name) ?? []),
        places: new Map(names.map((name, place) => [name, place])),
      };
    }
    if (selector.length === 0) return this.#sorted.members.slice();
    return this.#sorted.members.filter(({ labels }) => matches(selector, labels));
  }

  stored(): StoredCluster[] {
    return this.select().map(({ stored }) => stored);
  }

  total(part?: Part): Fleet {
    return this.#totals.read(part);
  }

  heard(name: string, at: number): void {
    this.#note("heard", this.#heardAt, name, at);
  }

  confirmed(name: string, at: number): void {
    this.#note("confirmed", this.#confirmedAt, name, at);
  }

  #note(sign: Sign, times: Map<string, number>, name: string, at: number): void {
    const holder = this.#members.get(name)?.stored.holder;
    if (!holder) return;
    times.set(name, at);
    this.onSign?.(sign, name, holder);
  }

  lastSeen({ name, stored }: Member): number {
    return this.#heardAt.get(name) ?? stored.seenAt;
  }

  /** Absent until it has reported. */
  lastConfirmed({ name, stored }: Member): number | undefined {
    return this.#confirmedAt.get(name) ?? storedConfirmation(stored);
  }

  /**
   * Shows a change that could not be written, until the cluster is next read or written. A hub whose disk is full must
   * not go on saying that all is well. Nothing is assumed while the database is away, since nothing is answered then.
   */
  assume(name: string, update: Update, now: number): void {
    const stored = this.#members.get(name)?.stored;
    if (!stored || this.outageSince !== undefined) return;
    const assumed = update(stored, now);
    if (assumed === stored) return;
    this.#assumed.add(name);
    this.#put(name, assumed, now);
  }

  /** Whether readers are told that it is Offline, by a change that its row does not have. */
  assumesOffline(name: string, now: number): boolean {
    const stored = this.assumed(name);
    return stored !== undefined && isOffline(stored, this.#assessedAt(now));
  }

  /** Judges again the clusters whose time is up, and all of them if the clock has been put back. */
  advance(now: number): void {
    const due =
      now < this.#advancedAt
        ? this.select()
        : [...this.#timed].filter(({ until = 0 }) => until <= this.#assessedAt(now));
    this.#advancedAt = now;
    for (const { name, stored } of due) this.#put(name, stored, now);
  }

  /** Spares the next reader of a total the changes so far. After a start or a replica's death they are thousands. */
  countChanges(): void {
    this.#totals.catchUp();
  }

  /** The cluster with a change that its row does not have. Absent when there is none. */
  assumed(name: string): StoredCluster | undefined {
    return this.#assumed.has(name) ? this.#members.get(name)?.stored : undefined;
  }

  /** For a row that has just been read. A write during the read makes it older than the feed, so what was assumed before still holds for it. */
  memberFor(stored: StoredCluster, assumedBefore: StoredCluster | undefined, now: number): Member {
    const assumed = this.assumed(stored.name) ?? assumedBefore;
    return this.#memberOf(assumed?.revision === stored.revision ? assumed : stored, now);
  }

  /** While the database is away no agent can come back, so none is blamed for staying away. */
  #assessedAt(now: number): number {
    return Math.min(now, this.outageSince ?? now);
  }

  #memberOf(stored: StoredCluster, now: number): Member {
    const { name, summary, holder, seenAt } = stored;
    const silentSince = holder ? undefined : seenAt;
    return {
      name,
      labels: effectiveLabels(stored.labels),
      version: summary?.cluster.version,
      summary,
      silentSince,
      stored,
      ...assess(stored, this.#assessedAt(now)),
    };
  }

  #put(name: string, stored: StoredCluster | undefined, now: number): void {
    const before = this.#members.get(name);
    if (before) this.#unlist(before);
    this.#totals.noteChange(name, before);
    if (!before || !stored) this.#sorted = undefined;
    if (!stored?.holder || stored.seenAt !== before?.stored.seenAt) this.#heardAt.delete(name);
    if (!stored || stored.confirmedAt !== before?.stored.confirmedAt) this.#confirmedAt.delete(name);
    if (stored) {
      const member = this.#memberOf(stored, now);
      this.#members.set(name, member);
      if (this.#sorted) this.#sorted.members[this.#sorted.places.get(name) ?? -1] = member;
      this.#list(member);
    } else {
      this.#members.delete(name);
    }
    for (const listener of this.#listeners) listener(name);
  }

  #list(member: Member): void {
    for (const [members, test] of this.#subsets) if (test(member)) members.add(member);
    const { holder } = member.stored;
    if (holder) this.#holders.set(holder, (this.#holders.get(holder) ?? 0) + 1);
  }

  #unlist(member: Member): void {
    for (const members of this.#subsets.keys()) members.delete(member);
    const { holder } = member.stored;
    if (holder) this.#holders.set(holder, (this.#holders.get(holder) ?? 0) - 1);
    if (holder && this.#holders.get(holder) === 0) this.#holders.delete(holder);
  }
}
