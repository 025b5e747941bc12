/** Sums of the ledger's figures, and of money in millionths. All are whole numbers until they are shown. Pure. */

import type { UsageFigures } from "@fleetstat/core/protocol";
import { SLOTS_PER_HOUR } from "./calendar.ts";
import type { NamespaceFigures } from "./day.ts";

export const MICROS = 1e6;

export const cpuHours = (milliSlots: number): number => milliSlots / (1000 * SLOTS_PER_HOUR);
export const memoryGiBHours = (mebiSlots: number): number => mebiSlots / (1024 * SLOTS_PER_HOUR);

/** `idleCpu` is the part of `cpu` that no pod requested, and that so has no use to measure. */
export type Figures = NamespaceFigures & { idleCpu?: number };

export class Sum implements Figures {
  cpu = 0;
  memory = 0;
  gpu = 0;
  usedCpu = 0;
  usedMemory = 0;
  unmeasuredCpu = 0;
  idleCpu = 0;
  micros = 0;
  /** Whether some of it was on machines that have no price. */
  isUnpriced = false;

  add(figures: Figures, micros: number, isUnpriced: boolean, times = 1): void {
    this.cpu += figures.cpu * times;
    this.memory += figures.memory * times;
    this.gpu += figures.gpu * times;
    this.usedCpu += figures.usedCpu * times;
    this.usedMemory += figures.usedMemory * times;
    this.unmeasuredCpu += figures.unmeasuredCpu * times;
    this.idleCpu += (figures.idleCpu ?? 0) * times;
    this.micros += micros * times;
    this.isUnpriced ||= isUnpriced;
  }

  addSum(other: Sum, times?: number): void {
    this.add(other, other.micros, other.isUnpriced, times);
  }

  get isEmpty(): boolean {
    return this.cpu + this.memory + this.gpu + this.usedCpu + this.usedMemory + this.micros === 0;
  }

  show(hasPrices: boolean): UsageFigures {
    const requestedCpu = this.cpu - this.idleCpu;
    const isMeasured = this.usedCpu + this.usedMemory > 0 || this.unmeasuredCpu < requestedCpu;
    const money = hasPrices ? this.micros / MICROS : undefined;
    return {
      cpuHours: cpuHours(this.cpu),
      memoryGiBHours: memoryGiBHours(this.memory),
      gpuHours: this.gpu / (1000 * SLOTS_PER_HOUR),
      used: isMeasured ? { cpuHours: cpuHours(this.usedCpu), memoryGiBHours: memoryGiBHours(this.usedMemory) } : {},
      measured: isMeasured && this.unmeasuredCpu > 0 ? 1 - this.unmeasuredCpu / requestedCpu : undefined,
      cost: this.isUnpriced ? undefined : money,
      costAtLeast: this.isUnpriced ? money : undefined,
    };
  }
}
