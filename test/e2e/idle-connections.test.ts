import { once } from "node:events";
import { createServer } from "node:http";
import { kubeconfigOf } from "@fleetstat/demo/local";
import { KubeClient } from "@fleetstat/kube";
import { readText } from "@fleetstat/runtime";
import { expect } from "vitest";
import { test } from "../harness/testing.ts";

test("the client lets go of an idle connection to the API server, and keeps a quiet watch", async ({ sandbox }) => {
  const responses = new Map();
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    responses.set(request.url, { response, socket: request.socket });
    if (request.url === "/watch") response.flushHeaders();
    else response.end("{}");
  });
  const address = `http://127.0.0.1:${await sandbox.listen(server)}`;
  const kubeconfig = sandbox.file("kubeconfig", kubeconfigOf({ test: { server: address, user: { token: "any" } } }));
  const client = new KubeClient({ kubeconfig });
  sandbox.defer(() => client.close());

  const watch = await client.open("/watch", { timeoutMs: 400_000 });
  await client.json("/version", {});
  await once(responses.get("/version").socket, "close", { signal: AbortSignal.timeout(80_000) });
  responses.get("/watch").response.end("an event");
  expect(await readText(watch)).toBe("an event");
});
