import { createServer, type IncomingHttpHeaders } from "node:http";
import { readText } from "@fleetstat/runtime";
import type { Sandbox } from "./sandbox.ts";

export interface Delivery {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** Takes notifications on loopback. `answer` gives the status of each, or nothing to leave it hanging. Resolves to its URL. */
export async function startReceiver(
  sandbox: Sandbox,
  answer: (delivery: Delivery) => number | undefined,
): Promise<string> {
  const server = createServer(async (request, response) => {
    const body = await readText(request).catch(() => undefined);
    const status = body !== undefined && answer({ path: request.url ?? "", headers: request.headers, body });
    if (status) response.writeHead(status).end("ok");
  });
  return `http://127.0.0.1:${await sandbox.listen(server)}`;
}
