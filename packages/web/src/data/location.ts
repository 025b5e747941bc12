/** The view lives in the URL's fragment, so it can be shared, and works under any path prefix. */

import { useSyncExternalStore } from "react";

const listeners = new Set<() => void>();

function announce(): void {
  for (const listener of listeners) listener();
}
addEventListener("hashchange", announce);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

function parse(hash: string): { path: string; params: URLSearchParams } {
  const [path = "", ...query] = hash.slice(1).split("?");
  return { path: path || "/", params: new URLSearchParams(query.join("?")) };
}

export function usePath(): string {
  return useSyncExternalStore(subscribe, () => parse(location.hash).path);
}

export const paramNow = (name: string): string | null => parse(location.hash).params.get(name);

/** One parameter of the view. Setting it adds nothing to the browser's history, and starts again from the first page. */
export function useParam(name: string, fallback = ""): [string, (value: string) => void] {
  const value = useSyncExternalStore(subscribe, () => paramNow(name) ?? fallback);
  return [value, (next) => setParams({ page: "", [name]: next === fallback ? "" : next })];
}

export function setParams(changes: Record<string, string>): void {
  const { path, params } = parse(location.hash);
  replaceLocation(linkTo(path, { ...Object.fromEntries(params), ...changes }));
}

export function replaceLocation(link: string): void {
  history.replaceState(history.state, "", link);
  announce();
}

/** Parameters without a value are left out. */
export function linkTo(path: string, params: Record<string, string | undefined> = {}): string {
  const query = new URLSearchParams(Object.entries(params).filter((entry): entry is [string, string] => !!entry[1]));
  return query.size > 0 ? `#${path}?${query}` : `#${path}`;
}
