/** Each cluster's end of support, which the hub knows, with what its agent finds in the way of an upgrade. */

import { plural } from "@fleetstat/core/format";
import {
  compareText,
  isOlderVersion,
  minorOf,
  minorsBehind,
  type SupportEnds,
  sumOf,
  supportOf,
} from "@fleetstat/core/model";
import type { Blocker, ClusterUpgrade, UpgradePlan, Upgrades } from "@fleetstat/core/protocol";
import type { Member } from "../fleet/member.ts";
import type { FanOut } from "./fan-out.ts";

interface UpgradeRequest {
  members: readonly Member[];
  /** Absent for each cluster's next. */
  to?: string;
  supportEnds?: SupportEnds;
}

const NOTHING: UpgradePlan = { blockers: [], warnings: [] };

export async function planUpgrades(
  agents: Pick<FanOut, "upgrade">,
  { members, to: wanted, supportEnds }: UpgradeRequest,
  signal: AbortSignal,
): Promise<Upgrades> {
  const moves = members.map(({ name, version, summary }) => {
    const to = wanted ?? minorOf(version ?? "", 1);
    const steps = minorsBehind(version ?? "", to ?? "");
    const lagging = to && steps !== undefined && steps <= 0 ? laggingKubelets(summary?.kubeletVersions, to) : [];
    return { cluster: name, version, ...supportOf(summary?.cluster ?? {}, supportEnds), to, steps, lagging };
  });
  const targets = moves.flatMap(({ cluster, to, steps = 0 }) => (to && steps > 0 ? [[cluster, to] as const] : []));
  const plans = await agents.upgrade(new Map(targets), signal);
  const whyUnanswered: Record<string, string> = {};
  const items = moves.map(({ steps, lagging, ...move }): ClusterUpgrade => {
    const plan = steps === undefined ? "it has not reported its version" : (plans.get(move.cluster) ?? NOTHING);
    if (typeof plan === "string") whyUnanswered[move.cluster] = plan;
    const { blockers: found, warnings } = typeof plan === "string" ? unanswered(plan) : plan;
    const blockers = [...skipped(move.version, steps), ...found];
    const doubt = typeof plan === "string" ? "unanswered" : "maybe";
    const verdict = blockers.some((each) => each.verdict === "no") ? "no" : blockers.length > 0 ? doubt : "yes";
    return { ...move, verdict, blockers, warnings: [...lagging, ...warnings] };
  });
  items.sort((a, b) => compareText(a.supportEnds ?? "~", b.supportEnds ?? "~"));
  return { items, unanswered: Object.keys(whyUnanswered), whyUnanswered };
}

/** An upgrade is not over when the control plane is there. */
function laggingKubelets(versions: Record<string, number> = {}, to: string): string[] {
  const older = Object.entries(versions).filter(([version]) => isOlderVersion(version, to));
  const nodes = sumOf(older, ([, count]) => count);
  return nodes > 0 ? [`the kubelet is still older than ${to} on ${plural(nodes, "node")}`] : [];
}

function unanswered(why: string): UpgradePlan {
  return { blockers: [{ subject: "agent", message: `nothing was checked: ${why}`, verdict: "maybe" }], warnings: [] };
}

function skipped(version = "", steps = 0): Blocker[] {
  const message = `the control plane moves one minor version at a time; go to ${minorOf(version, 1)} first`;
  return steps > 1 ? [{ subject: "kubernetes", message, verdict: "no" }] : [];
}
