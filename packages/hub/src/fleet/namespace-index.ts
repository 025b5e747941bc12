import { Interner, type Labels, ownLabels } from "@fleetstat/core/model";
import type { NamespaceStatus } from "@fleetstat/core/protocol";
import { splitEntryId } from "../db/entries.ts";
import { scanAll } from "../db/scan.ts";
import type { Database } from "../db/tables.ts";
import type { ClusterCache } from "./cluster-cache.ts";
import type { KnownNamespace, Namespaces } from "./member.ts";

const NONE: Namespaces = new Map();

/** The labels of every cluster's namespaces. It stays empty until somebody selects by them. */
export class NamespaceIndex {
  readonly #cache: ClusterCache;
  readonly #db: Database;
  readonly #clusters = new Map<string, Namespaces>();
  readonly #labels = new Interner<Labels>();
  /** The clusters that have changed since they were read. Absent until the first read. */
  #outdated?: Set<string>;
  #reads: Promise<unknown> = Promise.resolve();

  constructor(cache: ClusterCache, db: Database) {
    this.#cache = cache;
    this.#db = db;
    cache.onChange((name) => this.#outdated?.add(name));
  }

  /** Resolves once it has every change that the cache had when it was called. */
  refresh(): Promise<void> {
    const read = this.#reads.then(() => this.#readOutdated());
    this.#reads = read.catch(() => {});
    return read;
  }

  of(cluster: string): Namespaces {
    return this.#clusters.get(cluster) ?? NONE;
  }

  async #readOutdated(): Promise<void> {
    const clusters = [...(this.#outdated ?? this.#cache.select().map(({ name }) => name))];
    const outdated = new Set<string>();
    this.#outdated = outdated;
    const found = new Map(clusters.map((name) => [name, new Map<string, KnownNamespace>()]));
    try {
      for await (const rows of scanAll(this.#db, { kind: "namespaces", clusters })) {
        for (const { id, body } of rows) {
          const { cluster, name } = splitEntryId(id);
          found.get(cluster)?.set(name, this.#known(JSON.parse(body)));
        }
      }
    } catch (error) {
      for (const name of clusters) outdated.add(name);
      throw error;
    }
    for (const [cluster, namespaces] of found) {
      if (namespaces.size > 0) this.#clusters.set(cluster, namespaces);
      else this.#clusters.delete(cluster);
    }
  }

  #known({ labels, omittedLabels, created }: NamespaceStatus): KnownNamespace {
    const shared = labels && this.#labels.get(JSON.stringify(ownLabels(labels)), JSON.parse);
    return { labels: shared, omittedLabels, createdAt: created ? Date.parse(created) : 0 };
  }
}
