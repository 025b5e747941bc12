import { isDeepStrictEqual } from "node:util";
import { type Cluster, type Fleet, judgeHealth, type Labels, matches, type Selector } from "@fleetstat/core";
import { effectiveLabels, noSuchCluster } from "../store/clusters.ts";
import { currentConflict } from "../store/conflicts.ts";
import type { ChangeFeed } from "../store/feed.ts";
import type { StoredCluster } from "../store/tables.ts";
import { FleetTally, type Tallied, totalOf } from "./tally.ts";

/** A cluster as the hub judges it now. A change makes a new object. */
export interface Member extends Tallied {
  name: string;
  labels: Labels;
  summary: StoredCluster["summary"];
  stored: StoredCluster;
}

/** Every cluster's summary and health, in memory, and the running total of them all. */
export class Roster {
  readonly #members = new Map<string, Member>();
  /** The members by name, and where each is among them. Absent after one has come or gone. */
  #sorted?: { members: Member[]; places: Map<string, number> };
  /** When each connected agent was last heard, which is too often to store. */
  readonly #heardAt = new Map<string, number>();
  /** Disconnected, and not yet Offline. */
  readonly #awaited = new Set<Member>();
  readonly #total = new FleetTally();
  /** The members that changed since the total was brought up to date, each as the total still has it. */
  readonly #uncounted = new Map<string, Member | undefined>();
  readonly #listeners = new Set<(name: string) => void>();

  #clockHeldAt = Number.POSITIVE_INFINITY;

  constructor(feed: ChangeFeed) {
    feed.subscribe((name, stored) => {
      if (!isDeepStrictEqual(stored, this.#members.get(name)?.stored)) this.#put(name, stored, Date.now());
    });
  }

  /** Calls `listener` with the name of each cluster that changes or goes. Returns the way to stop. */
  onChange(listener: (name: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  get(name: string): Member | undefined {
    return this.#members.get(name);
  }

  require(name: string): Member {
    const member = this.#members.get(name);
    if (!member) throw noSuchCluster(name);
    return member;
  }

  /** By name. */
  select(selector: Selector = []): Member[] {
    if (!this.#sorted) {
      const names = [...this.#members.keys()].sort();
      this.#sorted = {
        members: names.map((name) => this.require(name)),
        places: new Map(names.map((name, place) => [name, place])),
      };
    }
    return this.#sorted.members.filter(({ labels }) => matches(selector, labels));
  }

  total(selector: Selector = []): Fleet {
    if (selector.length > 0) return totalOf(this.select(selector));
    this.#count();
    return this.#total.read();
  }

  heard(name: string, at: number): void {
    if (this.#members.get(name)?.stored.holder) this.#heardAt.set(name, at);
  }

  lastSeen({ name, stored }: Member): number {
    return Math.max(stored.seenAt, this.#heardAt.get(name) ?? 0);
  }

  /** While the database is away no agent can come back, so none is blamed for staying away. */
  holdClock(): void {
    this.#clockHeldAt = Math.min(this.#clockHeldAt, Date.now());
  }

  releaseClock(): void {
    this.#clockHeldAt = Number.POSITIVE_INFINITY;
  }

  /** Turns Offline the clusters whose time is up. */
  advance(now: number): void {
    for (const { name, stored } of this.#awaited)
      if (stored.offlineAt <= Math.min(now, this.#clockHeldAt)) this.#put(name, stored, now);
    this.#count();
  }

  describe(member: Member): Cluster {
    const { name, labels, health, stale, stored } = member;
    return {
      name,
      labels,
      health,
      connected: stored.holder !== null,
      stale,
      enrolled: new Date(stored.enrolledAt).toISOString(),
      revoked: stored.revokedAt === null ? undefined : new Date(stored.revokedAt).toISOString(),
      conflict: currentConflict(stored, Date.now()),
      lastSeen: new Date(this.lastSeen(member)).toISOString(),
      lastReport: stored.reportedAt === null ? undefined : new Date(stored.reportedAt).toISOString(),
      revision: stored.revision,
      status: stored.summary ?? undefined,
    };
  }

  #put(name: string, stored: StoredCluster | undefined, now: number): void {
    const before = this.#members.get(name);
    if (before) this.#awaited.delete(before);
    if (!this.#uncounted.has(name)) this.#uncounted.set(name, before);
    if (!before || !stored) this.#sorted = undefined;
    if (!stored?.holder) this.#heardAt.delete(name);
    if (stored) {
      const member = judge(stored, Math.min(now, this.#clockHeldAt));
      this.#members.set(name, member);
      if (this.#sorted) this.#sorted.members[this.#sorted.places.get(name) ?? -1] = member;
      if (!stored.holder && member.health !== "Offline") this.#awaited.add(member);
    } else {
      this.#members.delete(name);
    }
    for (const listener of this.#listeners) listener(name);
  }

  #count(): void {
    for (const [name, counted] of this.#uncounted) {
      const current = this.#members.get(name);
      if (counted) this.#total.add(counted, -1);
      if (current) this.#total.add(current);
    }
    this.#uncounted.clear();
  }
}

export function judge(stored: StoredCluster, now: number): Member {
  const { name, summary } = stored;
  const offline = stored.holder === null && stored.offlineAt <= now;
  return {
    name,
    labels: effectiveLabels(stored.labels),
    summary,
    stored,
    ...judgeHealth(offline, summary?.conditions),
  };
}
