import { clipped } from "@fleetstat/core/format";
import { compareText, getOrCreate, mapInSteps, type Work } from "@fleetstat/core/model";
import { type Affected, MAX_AFFECTED, MAX_REMARK_LENGTH } from "@fleetstat/core/protocol";
import { type Cluster, workloadOf } from "../model/cluster.ts";
import type { Resident } from "../model/residents.ts";

/** Pods that share a fate, by workload. */
export class AffectedList {
  readonly #entries = new Map<string, { members: Resident[]; reasons: (() => string)[] }>();

  /** A reason can be costly, and is worked out only for a workload that is listed. */
  add(members: readonly Resident[], reason: string | (() => string)): void {
    const [first] = members;
    if (!first) return;
    const entry = getOrCreate(this.#entries, workloadOf(first), () => ({ members: [], reasons: [] }));
    for (const member of members) entry.members.push(member);
    entry.reasons.push(typeof reason === "string" ? () => reason : reason);
  }

  get workloads(): number {
    return this.#entries.size;
  }

  podsOf(workload: string): number {
    return this.#entries.get(workload)?.members.length ?? 0;
  }

  /** Those that keep no pod come first. `alsoDown` are further pods that do not run on. */
  *read(
    cluster: Cluster,
    { alsoDown, most = MAX_AFFECTED }: { alsoDown?: AffectedList; most?: number } = {},
  ): Work<Affected[]> {
    const all = yield* mapInSteps(this.#entries, ([workload, { members, reasons }]) => {
      const running = cluster.workloads.get(workload) ?? 0;
      const down =
        members.filter(({ node }) => cluster.nodes.at(node).ready).length + (alsoDown?.podsOf(workload) ?? 0);
      return { workload, pods: members.length, left: Math.max(0, running - down), reasons };
    });
    all.sort(
      (a, b) => Number(a.left > 0) - Number(b.left > 0) || b.pods - a.pods || compareText(a.workload, b.workload),
    );
    yield;
    const listed: Affected[] = [];
    for (const { reasons, ...entry } of all.slice(0, most)) {
      const texts = new Set(reasons.slice(0, 3).map((reason) => reason()));
      listed.push({ ...entry, reason: clipped([...texts].join("; "), MAX_REMARK_LENGTH) });
      yield;
    }
    return listed;
  }
}
