export { type HubOptions, type ListeningHub, runHub } from "./hub.ts";
export { customResourceDefinitions } from "./publish/crds.ts";
export { backUpDataDir, moveToPostgres } from "./storage.ts";
