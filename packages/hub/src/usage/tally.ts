/** One row of a report, over its range and over as many days before. Pure. */

import { USAGE_MEASURES } from "@fleetstat/core/lists";
import type { UsageFigures, UsageSum } from "@fleetstat/core/protocol";
import { Sum } from "./sums.ts";

/** A cluster with less than this of either range on record says nothing of growth. */
export const LEAST_COVERAGE = 0.8;
/** Growth is given only if the clusters that do hold this much of the row's requests. */
const LEAST_COMPARED = 0.9;

export interface Both<Value> {
  current: Value;
  previous: Value;
}

export const PERIODS = ["current", "previous"] as const;

/** In slots: what the ledger has of a cluster, and the time for which the cluster was there. */
export interface Coverage {
  recorded: number;
  expected: number;
}

export const shareOf = ({ recorded, expected }: Coverage): number =>
  expected > 0 ? Math.min(recorded / expected, 1) : 1;

export const newSums = (): Both<Sum> => ({ current: new Sum(), previous: new Sum() });

/** How much of each range lies after the first of the report's clusters joined. */
export interface Frame {
  hasPrices: boolean;
  /** In slots. */
  observed: Both<number>;
  share: Both<number>;
}

export class Tally {
  readonly sums = newSums();
  /** By the place of the day in the range. Absent when no chart needs them. */
  days?: (Sum | undefined)[];
  readonly #coverage: Coverage = { recorded: 0, expected: 0 };
  /** Of the well covered clusters, each with its gaps filled at its own average. */
  readonly #compared = newSums();
  #uncomparedCpu = 0;

  addCluster(sums: Both<Sum>, coverage: Both<Coverage>): void {
    this.#coverage.recorded += Math.min(coverage.current.recorded, coverage.current.expected);
    this.#coverage.expected += coverage.current.expected;
    const isCompared = PERIODS.every((period) => shareOf(coverage[period]) >= LEAST_COVERAGE);
    for (const period of PERIODS) {
      this.sums[period].addSum(sums[period]);
      if (isCompared) this.#compared[period].addSum(sums[period], 1 / shareOf(coverage[period]));
      else this.#uncomparedCpu += sums[period].cpu || 1;
    }
  }

  /** `recordedDays` tells a day on which it had nothing from one that is a gap. */
  show(frame: Frame, recordedDays: readonly boolean[]): UsageSum {
    const { current, previous } = this.sums;
    const { cpuHours, memoryGiBHours, gpuHours, cost } = previous.show(frame.hasPrices);
    const ofDay = (isRecorded: boolean, place: number): UsageFigures | null =>
      isRecorded ? (this.days?.[place] ?? new Sum()).show(frame.hasPrices) : null;
    return {
      ...current.show(frame.hasPrices),
      coverage: shareOf(this.#coverage) * frame.share.current,
      previous: previous.isEmpty ? undefined : { cpuHours, memoryGiBHours, gpuHours, cost },
      growth: this.#growth(frame),
      days: this.days && recordedDays.map(ofDay),
    };
  }

  /** By the hour, since a range that ends today has only a part of its last day. */
  #growth({ hasPrices, observed, share }: Frame): UsageSum["growth"] {
    const cpu = this.sums.current.cpu + this.sums.previous.cpu;
    if (share.previous < LEAST_COVERAGE || this.#uncomparedCpu > (1 - LEAST_COMPARED) * cpu) return undefined;
    const [now, before] = [this.#compared.current.show(hasPrices), this.#compared.previous.show(hasPrices)];
    const shares = USAGE_MEASURES.flatMap((measure) => {
      const [is, was] = [now[measure], before[measure]];
      return is === undefined || !was ? [] : [[measure, is / observed.current / (was / observed.previous) - 1]];
    });
    return Object.fromEntries(shares);
  }
}
