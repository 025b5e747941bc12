/** What is the least that a cluster can run and still survive? */

import { clipped, plural, showSome } from "@fleetstat/core/format";
import {
  type ClusterSize,
  MAX_AFFECTED,
  MAX_REMARK_LENGTH,
  type Prices,
  Refusal,
  SIZE_WITHIN_MS,
  type Size,
} from "@fleetstat/core/protocol";
import { isControlPlane } from "../../objects/node-rules.ts";
import { remarks } from "../../reasons/wording.ts";
import { addNodesOf, describePicks } from "../../remedy/search.ts";
import type { Pause } from "../../scheduler/scheduler.ts";
import { ifInTime, within } from "../../simulate/deadline.ts";
import { type Premise, resolvePremise } from "../../simulate/premise.ts";
import type { NodeInfo } from "../../snapshot/nodes.ts";
import type { Snapshot } from "../../snapshot/snapshot.ts";
import { commandOf, describeNodes } from "./answer.ts";
import { Ordeals } from "./ordeals.ts";
import { picksOf, Search } from "./search.ts";
import { type Judgement, judgeResizing } from "./verdict.ts";

/** The last verdict also has a drain to play, so it is left this many times as long as today's took. */
const RESERVE_FACTOR = 2;

export interface SizeOptions {
  prices?: Prices;
  pause?: Pause;
  onProgress?(text: string): void;
}

export async function planSize(snapshot: Snapshot, size: Size, options: SizeOptions = {}): Promise<ClusterSize> {
  const { prices, pause: outer = () => {}, onProgress = () => {} } = options;
  const { survive: _asked, ...given } = size;
  const survive = survivalOf(snapshot, size);
  const premise = resolvePremise(snapshot, given);
  const ordeals = new Ordeals(snapshot, survive, given);
  const startedAt = performance.now();
  const pause = within(SIZE_WITHIN_MS, outer);
  onProgress("judging it as it is");
  const today = await judgeResizing(snapshot, ordeals, { add: [], remove: [] }, pause);
  const searching = within(SIZE_WITHIN_MS - (1 + RESERVE_FACTOR) * (performance.now() - startedAt), pause);

  if (!today.hasRoom) onProgress("looking for the nodes to add");
  const enough = today.hasRoom ? [] : await ifInTime(() => ordeals.findNodesToAdd(searching));
  const search = new Search({ premise, survive, ordeals, prices, pause: searching, onProgress }, enough ?? []);
  const finished = enough !== undefined && (await ifInTime(() => search.run().then(() => true))) === true;

  const { picks, removal, kept } = search.best;
  const add = addNodesOf(picks);
  const remove = removal.chosen.map(({ node }) => node);
  onProgress(`${plural(remove.length, "node")} can go; judging the result`);
  const isSame = add.length + remove.length === 0;
  const after = isSame ? today : await ifInTime(() => judgeResizing(snapshot, ordeals, { add, remove }, pause));
  const { verdict, hardest, refused, notModelled, warnings } = after ?? unjudged(today);
  const untried = survive === "node" ? untriedLosses(premise) : [];
  const gone = new Set([...remove, ...premise.without]);
  const found = { picks: [...picks, ...picksOf(premise)], gone, reasons: new Map([...removal.obstacles, ...kept]) };
  const described = describeNodes(snapshot, found, prices);
  return {
    survive,
    today: today.verdict,
    verdict: verdict === "yes" && untried.length > 0 ? "maybe" : verdict,
    finished,
    remove: remove.map(({ name }) => name).sort(),
    add: describePicks(picks),
    ...described,
    unsavable: [...new Map([...refused, ...ordeals.unsavable])]
      .slice(0, MAX_AFFECTED)
      .map(([workload, reason]) => ({ workload, reason: clipped(reason, MAX_REMARK_LENGTH) })),
    notModelled: remarks([...untried, ...notModelled]),
    warnings: remarks([...warningsOf(snapshot, remove, described.pools, enough !== undefined), ...warnings]),
    check: commandOf(ordeals.questionOf(hardest, { add, remove })),
  };
}

function survivalOf({ nodes }: Snapshot, { survive, without }: Size): ClusterSize["survive"] {
  const real = nodes.list.filter(({ virtual, name }) => !virtual && !without?.includes(name));
  const hasZones = new Set(real.flatMap(({ zone }) => zone ?? [])).size > 1;
  const chosen = survive ?? (hasZones ? "zone" : "node");
  if (chosen !== "zone") return chosen;
  if (!hasZones)
    throw new Refusal("Invalid", "its nodes are not in several zones, so no size survives one; ask about a node");
  // Such a node would pass for one that no loss can take.
  const unplaced = real.filter((node) => !node.zone && !isControlPlane(node)).map(({ name }) => name);
  if (unplaced.length > 0)
    throw new Refusal("Invalid", `the zone of ${showSome(unplaced)} is not known; label it, or ask about a node`);
  return "zone";
}

function untriedLosses({ added, without }: Premise): string[] {
  const gone = without.filter(({ index }) => added.some((like) => like.index === index));
  return gone.map(({ name }) => `the loss of a new node like ${name}`);
}

/** Its pods have been placed, and what else a verdict rests on has not been looked at. */
function unjudged(today: Judgement): Judgement {
  const notModelled = ["all but the placing of pods, since the time ran out"];
  return { ...today, verdict: today.refused.size > 0 ? "no" : "maybe", notModelled };
}

function warningsOf(
  { pods }: Snapshot,
  remove: readonly NodeInfo[],
  pools: ClusterSize["pools"],
  isEnough: boolean,
): string[] {
  const emptied = pools.flatMap(({ name, needed }) => (needed === 0 ? name : []));
  const withData = remove.flatMap((node) =>
    pods.on(node, ({ shape, owner }) => !!shape.hasEmptyDir && owner?.kind !== "daemonset"),
  );
  return [
    !isEnough && "no nodes were found that would be enough, within 1,000 nodes and the time",
    pods.pending.length > 0 && `no room is kept for the ${plural(pods.pending.length, "pod")} pending today`,
    emptied.length > 0 &&
      `no node is left in pool ${showSome(emptied)} for a workload that has no pod now, such as a CronJob`,
    withData.length > 0 && `the drain loses the emptyDir of ${plural(withData.length, "pod")}`,
  ].filter((warning) => warning !== false);
}
