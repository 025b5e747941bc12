export { type HubOptions, type ListeningHub, runHub } from "./hub.ts";
export { customResourceDefinitions } from "./publish/crds.ts";
export { moveToPostgres } from "./storage.ts";
export { backUpDataDir } from "./store/sqlite.ts";
