/** What the person who is signed in may see and do. */

import type { HubInfo } from "@fleetstat/core/protocol";
import { createContext, useContext } from "react";

export interface Reader {
  isAdmin: boolean;
  canSilence: boolean;
  /** They see only some namespaces, and no cluster whole. */
  isTeam: boolean;
}

export function readerOf({ token: { role }, grants = [] }: HubInfo): Reader {
  return {
    isAdmin: role === "admin",
    canSilence: role !== "viewer",
    isTeam: grants.length > 0 && grants.every(({ namespaceSelector }) => namespaceSelector),
  };
}

export const ReaderContext = createContext<Reader>({ isAdmin: false, canSilence: false, isTeam: false });

export const useReader = (): Reader => useContext(ReaderContext);
