import type { IssuedToken } from "@fleetstat/core/protocol";
import type { Logger } from "pino";
import type { FanOut } from "../agents/fan-out.ts";
import type { BrowserSessions } from "../auth/browser-sessions.ts";
import type { People } from "../auth/people.ts";
import type { Principals } from "../auth/principals.ts";
import type { AccessScope } from "../auth/scope.ts";
import type { Tokens } from "../auth/tokens.ts";
import type { OperatorWrites } from "../clusters/operator-writes.ts";
import type { LiveConfig } from "../config/live.ts";
import type { Backups } from "../db/backup.ts";
import type { FleetView } from "../fleet/view.ts";
import type { WorkMetrics } from "../metrics/work.ts";
import type { Dispatcher } from "../notify/dispatcher.ts";
import type { ReadUsage } from "../usage/read.ts";
import type { Guard } from "./guard.ts";

/** What the routes act through. They read the fleet only through the view that each request is given. */
export interface ApiContext {
  principals: Principals;
  tokens: Tokens;
  deleteToken(id: string): Promise<void>;
  sessions: BrowserSessions;
  people: People;
  config: Pick<LiveConfig, "current">;
  dispatcher: Pick<Dispatcher, "test">;
  /** The part of the fleet that these reach. */
  viewOf(scopes: readonly AccessScope[] | undefined): Promise<FleetView>;
  readUsage: ReadUsage;
  operatorWrites: OperatorWrites;
  backups: Backups;
  agents: FanOut;
  guard: Guard;
  metrics: WorkMetrics;
  /** The folder of the built dashboard. */
  dashboardDir: string;
  /** The address at which people reach the hub, with no slash at its end. */
  pageUrl(): string;
  version: string;
  join: IssuedToken["join"];
  isReady(): boolean;
  problems(): Promise<string[]>;
  log: Logger;
}
