/** Some of a fleet's agents, in a process of their own, since one process cannot have sockets for them all. */

import { Sandbox } from "@fleetstat/demo/local";
import { startAgents } from "./fleet.ts";

const sandbox = new Sandbox();
process.on("SIGTERM", () => sandbox.close().finally(() => process.exit()));
await startAgents(sandbox, JSON.parse(process.argv[2] ?? ""));
console.log("all have reported");
