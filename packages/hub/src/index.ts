export { type HubOptions, type ListeningHub, runHub } from "./hub.ts";
export type { ListenAddress } from "./listen.ts";
