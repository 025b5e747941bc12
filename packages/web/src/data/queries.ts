/** Reads from the hub. Each has a deadline, and is tried again for as long as the page shows it. */

import { HubClient } from "@fleetstat/client";
import { SECOND } from "@fleetstat/core/model";
import type { HubInfo } from "@fleetstat/core/protocol";
import {
  keepPreviousData,
  QueryCache,
  QueryClient,
  type UseQueryOptions,
  type UseQueryResult,
  useQuery,
} from "@tanstack/react-query";
import { isSignedOut, isTransient, send } from "./transport.ts";

const HUB = ["hub"];

export const RETRIES = {
  retry: (_failures: number, error: Error): boolean => isTransient(error),
  retryDelay: (failures: number): number => Math.min(2 ** failures * 500, 4 * SECOND) * (0.5 + Math.random() / 2),
};

export const queries: QueryClient = new QueryClient({
  queryCache: new QueryCache({
    onError: (error, { queryKey }) => {
      if (isSignedOut(error) && queryKey[0] !== HUB[0]) checkSession();
    },
  }),
  defaultOptions: {
    // An answer that nothing shows is not kept current, so it is not kept.
    queries: { ...RETRIES, gcTime: 0, networkMode: "always", refetchOnWindowFocus: false },
    mutations: { networkMode: "always" },
  },
});

/** For actions. What the page shows is read with `useLive`. */
export const client = new HubClient(send);

export type Read<Answer> = (hub: HubClient) => Promise<Answer>;

/** An answer that is read again when the fleet changes. `cluster` names the only one whose changes matter to it. */
export function useLive<Answer>(key: unknown[], read: Read<Answer>, cluster?: string): UseQueryResult<Answer> {
  return useQuery({ ...optionsFor(read), queryKey: [...key, cluster], meta: { cluster } });
}

/** An answer that costs the hub or the agents much, and so is read once, and not at every change of the fleet. */
export function useRead<Answer>(key: unknown[], read: Read<Answer>): UseQueryResult<Answer> {
  return useQuery({ ...optionsFor(read), queryKey: key, meta: { isAskedOnce: true } });
}

function optionsFor<Answer>(read: Read<Answer>): Pick<UseQueryOptions<Answer>, "queryFn" | "placeholderData"> {
  return {
    queryFn: ({ signal }) => read(new HubClient((request) => send({ ...request, signal }))),
    placeholderData: keepPreviousData,
  };
}

/** The hub and who is signed in. It fails when nobody is. */
export function useHubInfo(): UseQueryResult<HubInfo> {
  return useQuery({ queryKey: HUB, queryFn: () => client.hub() });
}

export function checkSession(): void {
  void queries.refetchQueries({ queryKey: HUB }, { cancelRefetch: false });
}
