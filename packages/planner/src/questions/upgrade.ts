/** Plays out the drain of every pool, as an upgrade does it: one node at a time, with one spare. */

import { clipped } from "@fleetstat/core/format";
import {
  type Affected,
  type Blocker,
  type ClusterWhatIf,
  MAX_REMARK_LENGTH,
  type UpgradePlan,
} from "@fleetstat/core/protocol";
import { remarks } from "../reasons/wording.ts";
import type { Pause } from "../scheduler/scheduler.ts";
import { ifInTime } from "../simulate/deadline.ts";
import { nodesByPool } from "../simulate/premise.ts";
import type { Snapshot } from "../snapshot/snapshot.ts";
import { Disruption } from "./disruption.ts";
import { describeDisruption } from "./whatif.ts";

export async function planPoolDrains(snapshot: Snapshot, pause: Pause = () => {}): Promise<UpgradePlan> {
  const blockers: Blocker[] = [];
  const warnings: string[] = [];
  for (const pool of nodesByPool(snapshot).keys()) {
    const drain = await ifInTime(async () => {
      await pause();
      const disruption = new Disruption(snapshot, { action: "drain", kind: "pool", names: [pool] }, pause);
      return describeDisruption(snapshot, disruption, await disruption.judge());
    });
    blockers.push(...blockersOf(pool, drain).map((each) => ({ ...each, pool: clipped(pool, MAX_REMARK_LENGTH) })));
    for (const { workload, reason } of drain?.lost ?? [])
      warnings.push(`draining pool ${pool} loses ${workload}: ${reason}`);
    for (const doubt of drain?.atRisk.length ? drain.notModelled : [])
      warnings.push(`the drain of pool ${pool} depends on ${doubt}`);
  }
  return { blockers, warnings: remarks(warnings) };
}

/** `drain` is absent if the time ran out. */
function blockersOf(pool: string, drain: ClusterWhatIf | undefined): Blocker[] {
  const ofPool = (verdict: Blocker["verdict"], message: string): Blocker[] => [
    { subject: clipped(`pool/${pool}`, MAX_REMARK_LENGTH), message: clipped(message, MAX_REMARK_LENGTH), verdict },
  ];
  if (!drain) return ofPool("maybe", "the time ran out before its drain was played out");
  const { verdict, withScaling, stranded, blocked, atRisk, notModelled } = drain;
  if (verdict === "yes") return [];
  const scaling = withScaling === "yes" ? ", unless the autoscaler adds nodes" : "";
  const named = (list: Affected[], sureness: Blocker["verdict"], what: string, unless = ""): Blocker[] =>
    list.map(({ workload, reason }) => ({
      subject: workload,
      message: clipped(`${what} the drain of pool ${pool}${unless}: ${reason}`, MAX_REMARK_LENGTH),
      verdict: sureness,
    }));
  const found = [
    ...named(blocked, verdict, "it holds up"),
    ...named(stranded, verdict, "it is stranded by", scaling),
    ...named(atRisk, "maybe", "it may be stranded by", scaling),
  ];
  if (verdict === "maybe" && notModelled.length > 0 && atRisk.length === 0)
    return [...found, ...ofPool("maybe", `its drain depends on what is not modelled: ${notModelled.join("; ")}`)];
  const isExplained = found.some((each) => each.verdict === verdict);
  return isExplained ? found : [...found, ...ofPool(verdict, "it may not drain")];
}
