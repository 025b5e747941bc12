import { useSyncExternalStore } from "react";

/** Work that outlasts its page, until the tab is reloaded. A manifest may hold secrets, so it goes in no URL or storage. */
export function kept<Value>(initial: Value): { use(): Value; change(changes: Partial<Value>): void } {
  const listeners = new Set<() => void>();
  let value = initial;
  const subscribe = (listener: () => void): (() => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  const useValue = (): Value => useSyncExternalStore(subscribe, () => value);
  const change = (changes: Partial<Value>): void => {
    value = { ...value, ...changes };
    for (const listener of listeners) listener();
  };
  resets.push(() => change(initial));
  return { use: useValue, change };
}

const resets: (() => void)[] = [];

export function forgetKeptWork(): void {
  for (const reset of resets) reset();
}
