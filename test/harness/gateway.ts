import { createServer, type IncomingMessage, request } from "node:http";
import type { Sandbox } from "@fleetstat/demo/local";

/** An HTTP proxy on loopback that notes each request, and answers 502 to those that a test chooses. */
export class Gateway {
  url = "";
  fails: (request: IncomingMessage) => boolean = () => false;
  /** The paths and queries of all requests so far. */
  readonly asked: string[] = [];
  /** Those that have not been answered to their end. */
  readonly open = new Set<IncomingMessage>();

  static async start(sandbox: Sandbox, port: number): Promise<Gateway> {
    const gateway = new Gateway();
    const server = createServer((incoming, response) => {
      const { method, url: path = "", headers } = incoming;
      const refuse = (): unknown => (response.headersSent ? response.destroy() : response.writeHead(502).end("Bad"));
      gateway.asked.push(path);
      if (gateway.fails(incoming)) return refuse();
      const upstream = request({ host: "127.0.0.1", port, method, path, headers, agent: false }, (answer) => {
        answer.on("error", refuse).pipe(response.writeHead(answer.statusCode ?? 502, answer.headers));
      });
      gateway.open.add(incoming);
      response.on("close", () => {
        gateway.open.delete(incoming);
        upstream.destroy();
      });
      return incoming.pipe(upstream.on("error", refuse));
    });
    gateway.url = `http://127.0.0.1:${await sandbox.listen(server)}`;
    sandbox.defer(() => server.closeAllConnections());
    return gateway;
  }
}
