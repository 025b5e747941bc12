import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import { join } from "node:path";
import type { ControlPlane } from "./control-plane.ts";
import { ROOT } from "./fleetstat.ts";
import type { KubeObject } from "./objects.ts";
import type { Sandbox } from "./sandbox.ts";

/**
 * Plays a kubelet's stats endpoint, and resolves to the part of a node's status that points at it. It borrows the API
 * server's certificate, which verifies against the cluster's CA on 127.0.0.1 and nowhere else.
 */
export async function startKubelet(
  sandbox: Sandbox,
  plane: ControlPlane,
  serve: RequestListener,
  host = "127.0.0.1",
): Promise<Record<string, unknown>> {
  const { caFile } = plane.access;
  const server = createServer({ cert: readFileSync(caFile), key: readFileSync(caFile.replace(/crt$/, "key")) }, serve);
  return kubeletAt(host, await sandbox.listen(server, host));
}

export function kubeletAt(address: string, port: number): Record<string, unknown> {
  return { addresses: [{ type: "InternalIP", address }], daemonEndpoints: { kubeletEndpoint: { Port: port } } };
}

const fixture = (name: string): string => readFileSync(join(ROOT, "test/fixtures", name), "utf8");

/** Creates the objects of the captured cluster, whose one node answers with the real kubelet's summary. */
export async function createCapturedCluster(sandbox: Sandbox, plane: ControlPlane, host?: string): Promise<void> {
  const endpoint = await startKubelet(
    sandbox,
    plane,
    (_request, response) => response.end(fixture("kubelet-summary.json")),
    host,
  );
  const { items }: { items: KubeObject[] } = JSON.parse(fixture("kubelet-objects.json"));
  await plane.create(
    ...items.map(({ metadata: { name, namespace }, ...item }) => ({
      ...item,
      metadata: { name, namespace },
      status: item.kind === "Node" ? { ...item.status, ...endpoint } : item.status,
    })),
  );
}
