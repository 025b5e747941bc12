import type { AddressInfo } from "node:net";
import { codeOf, messageOf } from "@fleetstat/core";
import type { Server } from "./api/server.ts";

export interface ListenAddress {
  host: string;
  port: number;
}

const CAUSES: Record<string, string> = {
  EADDRINUSE: "the port is in use",
  EACCES: "this user may not open that port",
  EADDRNOTAVAIL: "that is not an address of this machine",
};

/** Resolves to `host:port` as it goes into a URL, with the port that was picked if 0 was asked for. */
export async function listen(server: Server, { host, port }: ListenAddress): Promise<string> {
  const urlHost = host.includes(":") ? `[${host}]` : host;
  try {
    // Fastify would open a second listener for "localhost", which would not upgrade WebSockets.
    await server.listen({ host: host === "localhost" ? "127.0.0.1" : host, port, backlog: 4096 });
  } catch (error) {
    const cause = CAUSES[codeOf(error) ?? ""] ?? messageOf(error);
    throw new Error(`cannot listen on ${urlHost}:${port}: ${cause}; choose another address with --listen`);
  }
  return `${urlHost}:${(server.server.address() as AddressInfo).port}`;
}
