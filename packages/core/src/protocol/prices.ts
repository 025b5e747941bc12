/** What machines cost, by the user's own table. Every figure is an estimate, and a machine with no price is never free. */

import * as z from "zod";
import { CountSchema } from "./validate.ts";

export const HOURS_IN_MONTH = 730;
export const MAX_PRICES = 5000;
const MOST_NAMED = 10;

const WordSchema = z.string().max(100);

export const MachineSchema = z.object({
  type: WordSchema.optional(),
  region: WordSchema.optional(),
  spot: z.boolean().optional(),
  cpu: z.number().min(0),
  memoryGiB: z.number().min(0),
  gpus: CountSchema.optional(),
});

export const CountedMachineSchema = MachineSchema.extend({ count: CountSchema });

const HourlySchema = z.number().min(0);

export const PricesSchema = z.object({
  currency: WordSchema,
  machines: z
    .array(MachineSchema.pick({ region: true, spot: true }).extend({ type: WordSchema, hourly: HourlySchema }))
    .max(MAX_PRICES),
  otherwise: z.object({ cpu: HourlySchema, memoryGiB: HourlySchema, gpu: HourlySchema.optional() }).optional(),
});

export const CostSchema = z
  .object({
    currency: WordSchema,
    monthly: z.number().optional().describe("Absent unless every machine has a price."),
    atLeast: z.number().optional().describe("In its place: what those with a price cost in a month."),
    unpriced: z.array(z.string()).optional().describe("Some of the machines that have no price."),
  })
  .describe("An estimate from the hub's prices. Absent when it has none.");

export type Machine = z.infer<typeof MachineSchema>;
export type CountedMachine = z.infer<typeof CountedMachineSchema>;
export type Prices = z.infer<typeof PricesSchema>;
export type Cost = z.infer<typeof CostSchema>;

export const roundMoney = (amount: number): number => Math.round(amount * 100) / 100;

/** Of the entries that match, one that names spot or not is closer than one that names the region. */
function listedHourly({ machines }: Prices, { type, region, spot = false }: Machine): number | undefined {
  const closeness = (entry: Prices["machines"][number]): number =>
    2 * Number(entry.spot !== undefined) + Number(entry.region !== undefined);
  const [closest] = machines
    .filter((entry) => entry.type === type && (entry.region ?? region) === region && (entry.spot ?? spot) === spot)
    .sort((a, b) => closeness(b) - closeness(a));
  return closest?.hourly;
}

/** What an hour of a machine's CPUs, of its memory and of its GPUs costs. */
export type PriceParts = [cpu: number, memory: number, gpu: number];

/** OpenCost's default rates, by the hour. Only their proportions are used. */
const WEIGHTS = { cpu: 0.031611, memoryGiB: 0.004237, gpu: 0.95 };

function partsAt(rates: NonNullable<Prices["otherwise"]>, { cpu, memoryGiB, gpus = 0 }: Machine): PriceParts {
  return [cpu * rates.cpu, memoryGiB * rates.memoryGiB, gpus * (rates.gpu ?? 0)];
}

const sumOfParts = ([cpu, memory, gpu]: PriceParts): number => cpu + memory + gpu;

function unlistedParts({ otherwise }: Prices, machine: Machine): PriceParts | undefined {
  if (!otherwise || machine.cpu === 0 || (machine.gpus && otherwise.gpu === undefined)) return undefined;
  return partsAt(otherwise, machine);
}

export function hourlyOf(prices: Prices, machine: Machine): number | undefined {
  const parts = unlistedParts(prices, machine);
  return listedHourly(prices, machine) ?? (parts && sumOfParts(parts));
}

export function hourlyPartsOf(prices: Prices, machine: Machine): PriceParts | undefined {
  const hourly = listedHourly(prices, machine);
  if (hourly === undefined) return unlistedParts(prices, machine);
  const weights = partsAt(WEIGHTS, machine);
  const whole = sumOfParts(weights);
  return whole > 0 ? (weights.map((weight) => (hourly * weight) / whole) as PriceParts) : [hourly, 0, 0];
}

export function machineName({ type = "nodes with no instance type", region, spot }: Machine): string {
  return [spot && "spot", type, region && `in ${region}`].filter(Boolean).join(" ");
}

export function costOf(prices: Prices, machines: readonly CountedMachine[]): Cost {
  const { currency } = prices;
  return sumCosts(
    currency,
    machines.map((machine) => {
      const hourly = hourlyOf(prices, machine);
      if (hourly === undefined) return unknownCost(currency, machineName(machine));
      return { currency, monthly: hourly * machine.count * HOURS_IN_MONTH };
    }),
  );
}

export const unknownCost = (currency: string, what: string): Cost => ({ currency, atLeast: 0, unpriced: [what] });

export function sumCosts(currency: string, costs: readonly Cost[]): Cost {
  const sum = roundMoney(costs.reduce((total, { monthly, atLeast }) => total + (monthly ?? atLeast ?? 0), 0));
  const unpriced = [...new Set(costs.flatMap((cost) => cost.unpriced ?? []))].sort().slice(0, MOST_NAMED);
  return unpriced.length > 0 ? { currency, atLeast: sum, unpriced } : { currency, monthly: sum };
}
