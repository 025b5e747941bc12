import { formatAge, SECOND } from "@fleetstat/core/model";
import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();
let now = Date.now();

setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, SECOND);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** How long ago a time was. It grows while it is shown. */
export function useAge(timeMs: number): string {
  return useSyncExternalStore(subscribe, () => formatAge(Math.max(0, now - timeMs)));
}
