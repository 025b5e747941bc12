import { inBatches, NANO, SECOND, writeAmount } from "@fleetstat/core/model";
import type { History, HistoryPoint } from "@fleetstat/core/protocol";
import { entryId } from "../db/entries.ts";
import type { Database } from "../db/tables.ts";
import { notDeleted } from "./deletion.ts";
import { CLUSTER_FIGURES, DAY_TIER, type Figures, isPeak, TIERS } from "./samples.ts";

const VOLUME_FIGURES = [
  { resource: "storage", figure: "used" },
  { resource: "storage", figure: "capacity" },
] as const;

/** The sum of some series, at the finest step that is kept for the whole time. A step with no sample has no point. */
export async function readHistory(
  db: Database,
  clusters: readonly string[],
  volume: string | undefined,
  sinceMs: number,
  now: number,
): Promise<History> {
  const tiers = TIERS.slice(0, volume ? 2 : undefined);
  const { stepMs } = tiers.find(({ keptMs }) => keptMs >= sinceMs) ?? tiers.at(-1) ?? TIERS[0];
  const tier = tiers.findIndex((each) => each.stepMs === stepMs);
  const counts = await notDeleted(db);
  const steps = new Map<number, { clusters: number; sums: Figures; length: number }>();
  for (const ids of inBatches(
    clusters.map((name) => (volume ? entryId(name, "volumes", volume) : name)),
    20,
  )) {
    const query = db
      .selectFrom("samples")
      .select(["id", "at", "figures"])
      .where("id", "in", ids)
      .where("at", ">=", Math.floor((now - sinceMs) / stepMs) * stepMs)
      .where("at", "<", (Math.floor(now / stepMs) + 1) * stepMs);
    for (const { at, figures } of (await query.where("tier", ">=", tier).execute()).filter(counts)) {
      const start = at - (at % stepMs);
      const step = steps.get(start) ?? { clusters: 0, sums: [], length: Number.POSITIVE_INFINITY };
      steps.set(start, step);
      step.clusters++;
      const values: Figures = JSON.parse(figures);
      // A figure that a sample is too old to have would make its sum pass for a smaller one.
      step.length = Math.min(step.length, values.length);
      for (const [index, value] of values.entries())
        if (value !== null) step.sums[index] = (step.sums[index] ?? 0) + value;
    }
  }
  const items = [...steps]
    .sort(([a], [b]) => a - b)
    .map(([start, { clusters: count, sums, length }]) => {
      const point: HistoryPoint = {
        time: new Date(start).toISOString(),
        clusters: count,
        capacity: {},
        allocatable: {},
        requested: {},
        used: {},
      };
      for (const [index, { resource, figure }] of (volume ? VOLUME_FIGURES : CLUSTER_FIGURES).entries()) {
        const units = sums[index];
        if (typeof units !== "number" || index >= length || (isPeak(figure) && tier < DAY_TIER)) continue;
        point[figure] ??= {};
        point[figure][resource] = writeAmount(resource, (BigInt(Math.round(units * 1000)) * NANO) / 1000n);
      }
      return point;
    });
  return { stepSeconds: stepMs / SECOND, items };
}
