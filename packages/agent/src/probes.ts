import { once } from "node:events";
import { createServer } from "node:http";
import { type ListenAddress, listenFailure } from "@fleetstat/core";

/** Answers the kubelet's probes. Neither depends on the hub: restarting an agent cannot bring a hub back. */
export async function serveProbes(address: ListenAddress, isReady: () => boolean, signal: AbortSignal): Promise<void> {
  const server = createServer((request, response) => {
    const reply = (status: number, text: string): unknown =>
      response.writeHead(status, { "content-type": "text/plain" }).end(`${text}\n`);
    if (request.url === "/readyz" && !isReady()) reply(503, "still reading the cluster");
    else if (request.url === "/readyz" || request.url === "/healthz") reply(200, "ok");
    else reply(404, "not found");
  });
  await once(server.listen(address.port, address.host), "listening").catch((error: unknown) => {
    throw listenFailure(address, error, "--probe-listen");
  });
  if (!signal.aborted) await once(signal, "abort");
  server.close().closeAllConnections();
}
