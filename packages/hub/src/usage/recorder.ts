import { addTo, inBatches } from "@fleetstat/core/model";
import type { Engine } from "../db/engine.ts";
import { splitEntryId } from "../db/entries.ts";
import { scanAll } from "../db/scan.ts";
import type { Member } from "../fleet/member.ts";
import { slotOf } from "./calendar.ts";
import { recordUsage, type UsageSubject } from "./ledger.ts";

const CLUSTERS_AT_ONCE = 20;

/** Adds each cluster whose figures are current to the ledger, once in a slot. A slot in which it never is stays a gap. */
export class UsageRecorder {
  readonly #engine: Engine;
  /** Spares the database the clusters that this process has recorded in the slot. */
  #done = { slot: 0, clusters: new Set<string>() };

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  async record(members: readonly Member[], now: number, signal?: AbortSignal): Promise<void> {
    const slot = slotOf(now);
    if (slot !== this.#done.slot) this.#done = { slot, clusters: new Set() };
    const { clusters: done } = this.#done;
    const identityOf = ({ name, stored }: Member): string => `${name} ${stored.clusterId}`;
    const due = members.filter((member) => member.summary && !member.stale && !done.has(identityOf(member)));
    for (const some of inBatches(due, CLUSTERS_AT_ONCE)) {
      if (signal?.aborted) return;
      const subjects = await this.#subjectsOf(some);
      await this.#engine.exclusively((db) => recordUsage(db, subjects, { from: slot, until: slot + 1 }));
      for (const member of some) done.add(identityOf(member));
    }
  }

  async #subjectsOf(members: readonly Member[]): Promise<UsageSubject[]> {
    const namespaces = new Map<string, UsageSubject["namespaces"]>();
    const clusters = members.map(({ name }) => name);
    for await (const rows of scanAll(this.#engine.reader, { kind: "namespaces", clusters })) {
      for (const { id, body } of rows) {
        const { cluster, name } = splitEntryId(id);
        addTo(namespaces, cluster, [name, JSON.parse(body)]);
      }
    }
    return members.flatMap(({ name, summary, stored }) =>
      summary ? { ...stored, summary, namespaces: namespaces.get(name) ?? [] } : [],
    );
  }
}
