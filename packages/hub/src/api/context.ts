import type { IssuedToken } from "@fleetstat/core";
import type { Logger } from "pino";
import type { Roster } from "../fleet/roster.ts";
import type { AskAgent } from "../ingest/questions.ts";
import type { WorkMetrics } from "../metrics/work.ts";
import type { Store } from "../store/store.ts";
import type { Guard } from "./guard.ts";

/** What the routes answer from. */
export interface ApiContext {
  store: Store;
  roster: Roster;
  ask: AskAgent;
  guard: Guard;
  metrics: WorkMetrics;
  /** The folder of the built dashboard. */
  dashboardDir: string;
  version: string;
  join: IssuedToken["join"];
  isReady(): boolean;
  problems(): Promise<string[]>;
  log: Logger;
}
