import type { StoredCluster } from "./tables.ts";

/** Hears that a cluster is now as given, or that it is gone. */
export type ChangeListener = (name: string, cluster: StoredCluster | undefined) => void;

/** The committed changes to clusters, in order. Whatever a hub holds in memory follows this, and nothing else. */
export interface ChangeFeed {
  subscribe(listener: ChangeListener): void;
}
