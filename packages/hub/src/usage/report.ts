/** Adds up the ledger's days for one question. Pure. */

import { showGroupName } from "@fleetstat/core/format";
import type { QueryOf, USAGE } from "@fleetstat/core/lists";
import {
  compareText,
  getOrCreate,
  hasAllLabels,
  namespaceLabel,
  selectsNamespace,
  showDay,
} from "@fleetstat/core/model";
import { type Prices, Refusal, type Usage, type UsageGroup } from "@fleetstat/core/protocol";
import { Allocator } from "./allocation.ts";
import { dayOfSlot, overlap } from "./calendar.ts";
import type { UsageCluster } from "./clusters.ts";
import { countSlots, type Day } from "./day.ts";
import type { Keys, NamespaceKey } from "./keys.ts";
import type { Range } from "./range.ts";
import { cpuHours, type Figures, memoryGiBHours, Sum } from "./sums.ts";
import { type Both, type Coverage, type Frame, newSums, shareOf, Tally } from "./tally.ts";

const MOST_GROUPS = 20_000;
/** With more groups than this, days are added up only for the sums. */
const MOST_DAILY_GROUPS = 500;
const GROUPS_WITH_DAYS = 8;
const MOST_NAMED = 10;

type Query = QueryOf<typeof USAGE>;
type Group = Pick<UsageGroup, "group" | "labelUnknown"> & { tally: Tally };

/** What one cluster adds to a report. */
export class ClusterPart {
  readonly cluster: UsageCluster;
  readonly sums = new Map<Tally, Both<Sum>>();
  readonly coverage: Both<Coverage>;
  /** For each of a month's namespaces, the sums of its group. Absent for one that is not counted. */
  readonly placed = new WeakMap<Keys, (Tally | undefined)[]>();
  /** The places in the range of the days that it has recorded. */
  readonly days: number[] = [];

  constructor(cluster: UsageCluster, { slots }: Range) {
    this.cluster = cluster;
    this.coverage = {
      current: { recorded: 0, expected: overlap(cluster.life, slots.current) },
      previous: { recorded: 0, expected: overlap(cluster.life, slots.previous) },
    };
  }
}

export class Report {
  readonly #query: Query;
  readonly #range: Range;
  readonly #prices?: Prices;
  readonly #allocator: Allocator;
  readonly #groups = new Map<string, Group>();
  readonly #idle = new Tally();
  readonly #requested = new Tally();
  readonly #total = new Tally();
  readonly #reserved = { cpu: 0, memory: 0 };
  readonly #recordedDays: boolean[];
  readonly #gaps: Usage["gaps"] = [];
  readonly #unpriced = new Set<string>();
  readonly #labelsUnknownIn = new Set<string>();
  #hasIdle: boolean;
  #firstSlot = Number.POSITIVE_INFINITY;

  constructor(query: Query, range: Range, prices: Prices | undefined) {
    this.#query = query;
    this.#range = range;
    this.#prices = prices;
    this.#allocator = new Allocator(prices);
    this.#recordedDays = new Array(range.days).fill(false);
    this.#hasIdle = !query.namespace && !query.namespaceSelector?.length;
    if (query.daily) for (const tally of [this.#idle, this.#requested, this.#total]) tally.days = [];
  }

  addDay(part: ClusterPart, { day, figures, keys }: { day: number; figures: Day; keys: Keys }): void {
    const { name, reach } = part.cluster;
    const place = day - this.#range.first;
    const period = place >= 0 ? "current" : "previous";
    const { micros, idle, idleMicros, unpriced } = this.#allocator.allocate(figures, keys);
    const isUnpriced = unpriced.length > 0;
    const add = (tally: Tally, amounts: Figures, money: number): void => {
      getOrCreate(part.sums, tally, newSums)[period].add(amounts, money, isUnpriced);
      if (!tally.days || place < 0) return;
      tally.days[place] ??= new Sum();
      tally.days[place].add(amounts, money, isUnpriced);
    };
    const tallies = getOrCreate(part.placed, keys, () =>
      keys.namespaces.map((key) => this.#tallyOf(key, part.cluster)),
    );
    const requested = new Sum();
    for (const [index, namespace] of figures.namespaces.entries()) {
      const tally = tallies[namespace.key];
      if (!tally) continue;
      add(tally, namespace, micros[index] ?? 0);
      requested.add(namespace, micros[index] ?? 0, isUnpriced);
    }
    if (!requested.isEmpty) for (const tally of [this.#requested, this.#total]) add(tally, requested, requested.micros);
    if (reach === "all") for (const tally of [this.#idle, this.#total]) add(tally, idle, idleMicros);
    part.coverage[period].recorded += countSlots(figures);
    if (place < 0) return;

    part.days.push(place);
    this.#reserved.cpu += Math.min(figures.nodes.reservedCpu, idle.cpu);
    this.#reserved.memory += Math.min(figures.nodes.reservedMemory, idle.memory);
    if (requested.isEmpty && !(reach === "all" && this.#hasIdle)) return;
    for (const machine of unpriced) this.#unpriced.add(reach === "all" ? machine : `some machines of ${name}`);
  }

  addCluster({ cluster, sums, coverage, days }: ClusterPart): void {
    const { name, life, reach } = cluster;
    // A cluster with nothing on record is a gap in these all the same.
    for (const tally of [this.#idle, this.#requested, this.#total]) getOrCreate(sums, tally, newSums);
    for (const [tally, own] of sums) tally.addCluster(own, coverage);
    for (const place of days) this.#recordedDays[place] = true;
    if (shareOf(coverage.current) < 1) this.#gaps.push({ cluster: name, coverage: shareOf(coverage.current) });
    this.#firstSlot = Math.min(this.#firstSlot, life.from);
    this.#hasIdle &&= reach === "all";
  }

  read(isForTeam: boolean): Usage {
    const { first, last, slots } = this.#range;
    const since = { from: this.#firstSlot, until: Number.POSITIVE_INFINITY };
    const observed = { current: overlap(slots.current, since), previous: overlap(slots.previous, since) };
    const share = {
      current: observed.current / overlap(slots.current),
      previous: observed.previous / overlap(slots.previous),
    };
    const frame: Frame = { hasPrices: this.#prices !== undefined, observed, share };
    const show = (tally: Tally): ReturnType<Tally["show"]> => tally.show(frame, this.#recordedDays);
    const groups = [...this.#groups.values()].filter(({ tally }) => !tally.sums.current.isEmpty).sort(largestFirst);
    for (const { tally } of groups.slice(this.#groups.size > MOST_DAILY_GROUPS ? 0 : GROUPS_WITH_DAYS))
      tally.days = undefined;
    const hasIdle = this.#hasIdle && !isForTeam;
    const total = show(hasIdle ? this.#total : this.#requested);
    const reserved = { cpuHours: cpuHours(this.#reserved.cpu), memoryGiBHours: memoryGiBHours(this.#reserved.memory) };
    const some = (names: Set<string>): string[] | undefined =>
      names.size > 0 ? [...names].sort().slice(0, MOST_NAMED) : undefined;
    return {
      since: showDay(first),
      until: showDay(last),
      items: groups.map(({ tally, ...name }) => ({ ...name, ...show(tally) })),
      idle: hasIdle ? { ...show(this.#idle), reserved } : undefined,
      total,
      coverage: total.coverage,
      gaps: this.#gaps
        .sort((a, b) => a.coverage - b.coverage || compareText(a.cluster, b.cluster))
        .slice(0, MOST_NAMED),
      recordedSince: share.current > 0 && share.current < 1 ? showDay(dayOfSlot(this.#firstSlot)) : undefined,
      currency: this.#prices?.currency,
      unpriced: some(this.#unpriced),
      labelsUnknownIn: some(this.#labelsUnknownIn),
    };
  }

  /** A namespace goes by the labels that it had at the time, so a team keeps its past when one is handed over. */
  #tallyOf(key: NamespaceKey, { name: cluster, reach }: UsageCluster): Tally | undefined {
    const { by, namespace, namespaceSelector = [], daily } = this.#query;
    const { name = "" } = key;
    if (reach !== "all" && !reach.some((selector) => selectsNamespace(selector, name, key))) return undefined;
    if (namespace && name !== namespace) return undefined;
    const isSelected = selectsNamespace(namespaceSelector, name, key);
    if (isSelected === undefined) this.#labelsUnknownIn.add(cluster);
    if (!isSelected) return undefined;

    const group = by ? namespaceLabel(name, key, by) : key.name;
    const labelUnknown = (group === undefined && !hasAllLabels(key)) || undefined;
    return getOrCreate(this.#groups, showGroupName({ group, labelUnknown }), () => {
      if (this.#groups.size >= MOST_GROUPS)
        throw new Refusal(
          "TooLarge",
          `over the limit of 20,000 groups; total them by a label, or take fewer clusters or days`,
        );
      const tally = new Tally();
      if (daily && this.#groups.size < MOST_DAILY_GROUPS) tally.days = [];
      return { group, labelUnknown, tally };
    }).tally;
  }
}

function largestFirst(a: Group, b: Group): number {
  const [x, y] = [a.tally.sums.current, b.tally.sums.current];
  return y.micros - x.micros || y.cpu - x.cpu || compareText(showGroupName(a), showGroupName(b));
}
