/** Tells which stored receiver each one of the configuration file carries on from. Pure. */

export interface Identity {
  name: string;
  /** This and `route` are absent for a receiver that schema 6 stored. */
  kind: string | null;
  /** Its selectors and its severity. */
  route: string | null;
  /** Of its URLs. */
  fingerprints: string[];
}

export interface Succession<Stored> {
  from: Stored;
  /** Its name and its URL are both new, so it may be another receiver altogether. */
  isGuess: boolean;
}

/** How the route of a receiver with no selector begins. */
export const EVERY_CLUSTER = "[]";

export function sharesDestination(a: Omit<Identity, "name" | "route">, b: typeof a): boolean {
  return a.kind === b.kind && a.fingerprints.some((fingerprint) => b.fingerprints.includes(fingerprint));
}

const isOfKind = (now: Identity, old: Identity): boolean => now.kind === (old.kind ?? now.kind);

/** The surest first. The destination goes before the name, since what was announced there must be resolved there. */
const LIKENESSES: ((now: Identity, old: Identity) => boolean)[] = [
  (now, old) => sharesDestination(now, old) && now.route === old.route && now.name === old.name,
  (now, old) => sharesDestination(now, old) && now.route === old.route,
  (now, old) => sharesDestination(now, old) && now.name === old.name,
  sharesDestination,
  (now, old) => isOfKind(now, old) && now.name === old.name,
];

/** A receiver takes over another's alerts on a guess only if they are of clusters that it may hear of. */
function couldSucceed(now: Identity, old: Identity): boolean {
  return (
    isOfKind(now, old) && (old.route === null ? now.route?.startsWith(EVERY_CLUSTER) === true : now.route === old.route)
  );
}

/** A stored receiver that `isReachable` can have its own alerts resolved, which is better than a guess. */
export function findSuccessions<Configured extends Identity, Stored extends Identity>(
  configured: readonly Configured[],
  stored: readonly Stored[],
  isReachable: (old: Stored) => boolean,
): Map<Configured, Succession<Stored>> {
  const successions = new Map<Configured, Succession<Stored>>();
  const free = new Set(stored);
  const pair = (isLike: (now: Configured, old: Stored) => boolean, isGuess: boolean): void => {
    for (const now of configured) {
      const from = successions.has(now) ? undefined : [...free].find((old) => isLike(now, old));
      if (!from) continue;
      successions.set(now, { from, isGuess });
      free.delete(from);
    }
  };
  for (const isLike of LIKENESSES) pair(isLike, false);
  pair((now, old) => !isReachable(old) && couldSucceed(now, old), true);
  return successions;
}
