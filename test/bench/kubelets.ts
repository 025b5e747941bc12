import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { connect } from "node:tls";
import { type KubeObject, kubeletAt, ReplayServer, Sandbox, until } from "@fleetstat/demo/local";
import { type CompanyCa, companyCa } from "../harness/company-ca.ts";
import { ROOT, TestHub } from "../harness/fleetstat.ts";
import { PATIENCE_MS } from "./agent.ts";
import { benchNode, benchPod, range } from "./clusters.ts";
import { cpuMs, longestStallMs, peakMib, show, WATCHING_STALLS } from "./measure.ts";

const CAPTURED = JSON.parse(readFileSync(join(ROOT, "test/fixtures/kubelet-summary.json"), "utf8"));

/** A real kubelet's summary, with as many pods as the node has. */
function summaryOf(name: string, pods: KubeObject[]): string {
  const [sample] = CAPTURED.pods;
  return JSON.stringify({
    node: { ...CAPTURED.node, nodeName: name },
    pods: pods.map(({ metadata: { name, namespace } }) => ({ ...sample, podRef: { name, namespace, uid: name } })),
  });
}

/** A machine's OpenSSL settings choose it, and P-384 takes several times the CPU of X25519. */
async function keyExchange(sandbox: Sandbox, { root, server: { cert, key } }: CompanyCa): Promise<string> {
  const socket = connect({ host: "127.0.0.1", port: await sandbox.listen(createServer({ cert, key })), ca: root.cert });
  await once(socket, "secureConnect");
  const { name } = socket.getEphemeralKeyInfo() as { name: string };
  socket.destroy();
  return name;
}

/** Each kubelet is a TLS server of its own, with 30 pods. */
export async function kubelets(outer: Sandbox): Promise<void> {
  const hub = await TestHub.start(outer);
  const ca = await companyCa();
  const { cert, key } = ca.server;
  console.log(`  the key exchange is ${await keyExchange(outer, ca)}`);
  for (const count of [100, 1000]) {
    const sandbox = new Sandbox();
    const pods = [...range(0, count * 30, (index) => benchPod(index, count, 0))];
    const nodes: KubeObject[] = [];
    /** The agent's CPU at each request. */
    const marks: number[] = [];
    let pid = 0;
    for (let index = 0; index < count; index++) {
      const node = benchNode(index);
      const summary = summaryOf(
        node.metadata.name,
        pods.filter((_, place) => place % count === index),
      );
      const kubelet = createServer({ cert, key }, (_request, response) => {
        marks.push([0, count - 1].includes(marks.length % count) ? cpuMs(pid) : 0);
        response.end(summary);
      });
      nodes.push({ ...node, status: { ...node.status, ...kubeletAt("127.0.0.1", await sandbox.listen(kubelet)) } });
      if (index === 0 && count === 100) show("a kubelet's summary", summary.length / 1024, "KiB");
    }
    const server = await ReplayServer.start(sandbox, [...nodes, ...pods]);
    const flags = [
      "--kubelet=direct",
      `--kubelet-ca-file=${sandbox.file("ca.crt", ca.root.cert)}`,
      "--stats-interval=20s",
    ];
    const agent = await hub.startAgent(`polled-${count}`, server, flags, { env: WATCHING_STALLS });
    pid = agent.pid;
    await until(() => marks.length >= 3 * count, PATIENCE_MS);
    await hub.api(`refresh?cluster=polled-${count}`, "POST");
    const { coverage } = (await hub.cluster(`polled-${count}`)).status ?? {};
    if (coverage?.measuredNodes !== count) throw new Error(`only ${coverage?.measuredNodes} kubelets were measured`);
    const cpuOf = (poll: number): number => ((marks[(poll + 1) * count - 1] ?? 0) - (marks[poll * count] ?? 0)) / 1000;
    show(`${count} kubelets: CPU of the first poll, beside the first report`, cpuOf(0), "s");
    show(`${count} kubelets: CPU of a later poll`, (cpuOf(1) + cpuOf(2)) / 2, "s");
    show(`${count} kubelets: peak RSS`, peakMib(pid), "MiB");
    show(`${count} kubelets: longest stall`, await longestStallMs(agent), "ms");
    await agent.stop();
    await sandbox.close();
  }
}
