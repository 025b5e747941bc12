/** What stays down between the loss of nodes and their deletion, though there is room for it. */

import { eachInSteps, type Work } from "@fleetstat/core/model";
import { tolerates } from "../filters/node-rules.ts";
import type { Cluster } from "../model/cluster.ts";
import { Findings } from "../model/findings.ts";
import { Layout } from "../model/layout.ts";
import type { Resident } from "../model/residents.ts";
import { Chooser } from "../scenarios/chooser.ts";
import { Random } from "../scenarios/random.ts";
import { playOut } from "../scenarios/trial.ts";
import { AffectedList } from "./affected.ts";
import { changesTo, type Departing, UNREACHABLE } from "./departure.ts";
import { Relocation } from "./relocation.ts";

const SAMPLE = 20;

/** Absent for a pod that is replaced once its toleration of the dead node has run out. */
function whyNotReplaced({ pod }: Resident): string | undefined {
  if (pod.owner?.kind === "statefulset") return "a StatefulSet replaces no pod that may still be running";
  const taint = { key: UNREACHABLE, effect: "NoExecute" };
  const used = pod.shape.placement.nodeRules.tolerations.find((toleration) => tolerates([toleration], taint));
  return used && used.tolerationSeconds === undefined
    ? "it tolerates an unreachable node for ever, so it is not evicted"
    : undefined;
}

/** The dead nodes still count as domains, and their terminating pods still keep others away. */
function mayBeHeldUp({ pod: { shape, claims } }: Resident): boolean {
  return shape.placement.spread.length + shape.placement.antiAffinity.length > 0 || claims !== undefined;
}

export function* findWaiting(
  cluster: Cluster,
  nodes: readonly number[],
  { replaced }: Departing,
  stranded: ReadonlySet<Resident>,
): Work<AffectedList> {
  const waiting = new AffectedList();
  const layout = new Layout(cluster, { changes: yield* changesTo(cluster, nodes, "unreachable") });
  yield;
  const evicted: Resident[] = [];
  yield* eachInSteps(replaced, (resident) => {
    const why = whyNotReplaced(resident);
    layout.terminate(resident);
    if (why && !stranded.has(resident)) waiting.add([resident], why);
    if (!why && mayBeHeldUp(resident)) evicted.push(resident);
  });
  if (evicted.length === 0) return waiting;

  const relocation = yield* Relocation.of(layout, evicted, new Findings());
  const trial = yield* playOut(relocation.tickets, new Chooser(layout, "spreading", new Random(0), SAMPLE), []);
  for (const { arrival, members } of yield* relocation.strandedIn(trial)) {
    const [spread] = arrival.kin.placement.spread;
    const byRule = spread
      ? `its spread over ${spread.topologyKey} still counts the dead nodes`
      : "the pod on the dead node still keeps its replacement away";
    waiting.add(
      members.filter((member) => !stranded.has(member)),
      byRule,
    );
  }
  return waiting;
}
