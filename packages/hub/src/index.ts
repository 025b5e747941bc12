export { backUpDataDir, moveToPostgres, openBackend } from "./backend.ts";
export { readPrices } from "./config/read.ts";
export { Recorder } from "./history/recorder.ts";
export { type HubOptions, type ListeningHub, runHub } from "./hub.ts";
export { customResourceDefinitions } from "./publish/crds.ts";
export { slotOf, slotsOfDays } from "./usage/calendar.ts";
export { recordUsage, type UsageSubject } from "./usage/ledger.ts";
