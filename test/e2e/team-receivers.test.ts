/** Notifications that are routed by the labels of namespaces. */

import { node, object, quota, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { fleetstat, TestHub } from "../harness/fleetstat.ts";
import { Alertmanager, WebhookReceiver, writeConfig } from "../harness/receivers.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

test("a team's receiver gets only its problems, and every alert has its namespace's labels", async ({ sandbox }) => {
  const [alertmanager, hook] = await Promise.all([Alertmanager.start(sandbox), WebhookReceiver.start(sandbox)]);
  const notify = [
    { name: "all", after: "0", severity: "notice", alertmanager: { urls: [alertmanager.url] } },
    { name: "web", after: "0", severity: "notice", namespaceSelector: "team=web", webhook: hook.config },
  ];
  const hub = await TestHub.start(sandbox, [`--config=${writeConfig(sandbox.path("config.yaml"), { notify })}`]);
  // Neither has a pod.
  const objects = Object.entries({ ml: "research", shop: "web" }).flatMap(([name, team]) => [
    object("Namespace", name, { metadata: { labels: { team } } }),
    quota(`${name}/cap`, { services: "1" }, { services: "1" }),
  ]);
  await joinedAgent(hub, "edge", statusOf([node("a"), ...objects], "edge"));
  const teams = async () => (await alertmanager.firing()).flatMap(({ labels }) => labels.namespace_label_team ?? []);
  await expect.poll(async () => (await teams()).sort()).toEqual(["research", "web"]);
  await expect
    .poll(() => hook.taken.map(({ data }) => data))
    .toMatchObject([{ subject: "quota/shop/cap", namespace: "shop", namespaceLabels: { team: "web" } }]);
});

test.for(["", "team in (a"])("a receiver's namespaceSelector of %j is refused", async (text, { sandbox }) => {
  const config = `notify:\n  - name: web\n    slack: { url: "http://127.0.0.1:1" }\n    namespaceSelector: ${text}\n`;
  const file = writeConfig(sandbox.path("config.yaml"), config);
  const { status, stderr } = await fleetstat(sandbox, ["hub", "--listen=127.0.0.1:0", `--config=${file}`]);
  expect([status, stderr]).toEqual([1, expect.stringMatching(/namespaceSelector.*(is empty|bad label selector)/)]);
});
