import { BROWSER_HEADER, type Page, Refusal } from "@fleetstat/core";
import { QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";

export type Query = Record<string, string | undefined>;

/** Answers stay until the hub says that something has changed. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always", refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

interface Request {
  method?: string;
  query?: Query;
  body?: unknown;
  signal?: AbortSignal;
}

export const isSignedOut = (error: unknown): boolean =>
  error instanceof Refusal && ["Unauthorized", "TokenExpired"].includes(error.reason);

/** Paths are relative, because the hub may sit under a prefix. */
export async function open(path: string, { method, query = {}, body, signal }: Request = {}): Promise<Response> {
  const params = new URLSearchParams(Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const headers = { [BROWSER_HEADER]: "1", ...(body !== undefined && { "content-type": "application/json" }) };
  const response = await fetch(`api/${path}?${params}`, { method, headers, body: JSON.stringify(body), signal }).catch(
    () => {
      throw new Error("the hub cannot be reached");
    },
  );
  if (response.ok) return response;
  const { reason = "Unavailable", message = `HTTP ${response.status}` } = await response.json().catch(() => ({}));
  throw new Refusal(reason, message);
}

export async function call<Answer>(path: string, request?: Request): Promise<Answer> {
  return (await open(`v1/${path}`, request)).json();
}

/** Follows a list's pages until it has `most` items. */
export async function list<Item>(path: string, query: Query, most = Number.POSITIVE_INFINITY): Promise<Page<Item>> {
  const all: Page<Item> = { items: [] };
  do {
    const page: Page<Item> = await call(path, {
      query: { ...query, limit: String(Math.min(most, 1000)), continue: all.continue },
    });
    all.items.push(...page.items);
    all.continue = page.continue;
  } while (all.continue && all.items.length < most);
  return all;
}

/** `cluster` names the only one whose changes matter to the answer. */
export function useLive<Answer>(
  key: unknown[],
  fetch: () => Promise<Answer>,
  cluster?: string,
): UseQueryResult<Answer> {
  return useQuery({ queryKey: ["live", cluster, ...key], queryFn: fetch, placeholderData: (earlier) => earlier });
}
