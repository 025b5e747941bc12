import { addAmounts, readAmounts, writeAmount } from "@fleetstat/core/model";
import { node, object, pod } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { fleetstat, TestHub } from "../harness/fleetstat.ts";
import { randomPod, SANDBOXED } from "../harness/random-pods.ts";
import { Relay } from "../harness/relay.ts";
import { Dice } from "../harness/seeded.ts";
import { test } from "../harness/testing.ts";

const READ = ["get", "list", "watch"];

test("sums equal the real quota controller's, on random pods", async ({ plane, hub, sandbox }) => {
  const dice = new Dice();
  const nodes = ["n1", "n2", "n3"];
  const namespaces = Array.from({ length: 12 }, (_, index) => `team-${index}`);
  await plane.create(SANDBOXED, ...nodes.map((name) => node(name)));
  await hub.startAgent("real", plane);
  await hub.until("real");
  await plane.create(
    ...namespaces.flatMap((namespace) =>
      dice.list(15, 30, (index) => randomPod(dice, `${namespace}/p${index}`, nodes)),
    ),
  );

  const resources = ["cpu", "memory", "ephemeral-storage"];
  const keys = [
    "pods",
    "requests.example.com/gpu",
    ...resources.flatMap((name) => [`requests.${name}`, `limits.${name}`]),
  ];
  const hard = Object.fromEntries(keys.map((key) => [key, "1P"]));
  await plane.create(...namespaces.map((namespace) => object("ResourceQuota", `${namespace}/all`, { spec: { hard } })));
  const controller = plane.startControllers("resourcequota");
  const quotas = await controller.until(async () => {
    const { items } = await plane.request("GET", "/api/v1/resourcequotas");
    return items.every(({ status }) => status.used) && items;
  });
  await controller.stop();

  // A quota counts unscheduled pods too. Their limits are in no figure of ours, so they are compared without them.
  const { items: pods } = await plane.request("GET", "/api/v1/pods");
  const allBound = pods.map((item) => ({ ...item, kind: "Pod", spec: { nodeName: "n1", ...item.spec } }));
  const dump = await fleetstat(sandbox, ["inspect", "-f", "-", "-o", "json"], {
    input: JSON.stringify([...nodes.map((name) => node(name)), ...allBound]),
  });
  const live = JSON.parse(
    (await fleetstat(sandbox, ["inspect", `--kubeconfig=${plane.kubeconfig}`, "-o", "json"])).stdout,
  );
  await expect
    .poll(
      async () =>
        JSON.parse((await hub.cli("get", "cluster", "real", "--refresh", "-o", "json")).stdout).status.namespaces,
    )
    .toEqual(live.namespaces);

  expect(quotas).toHaveLength(namespaces.length);
  for (const { metadata, status } of quotas) {
    const { requested, pending } = live.namespaces[metadata.namespace];
    const sides = {
      requests: addAmounts(readAmounts(requested), readAmounts(pending)),
      limits: readAmounts(JSON.parse(dump.stdout).namespaces[metadata.namespace].limits),
    };
    for (const [key, used] of readAmounts(status.used)) {
      const [, side = "requests", name] = /^(?:(requests|limits)\.)?(.*)$/.exec(key);
      expect(writeAmount(key, sides[side].get(name) ?? 0n), `${metadata.namespace} ${key}`).toBe(
        writeAmount(key, used),
      );
    }
  }
});

test("an unchanged cluster sends no report, a changed one a small patch, and a deleted node goes", async ({
  plane,
  sandbox,
}) => {
  const workers = Array.from({ length: 100 }, (_, index) => node(`worker-${index}`));
  await plane.create(...workers);
  const hub = await TestHub.start(sandbox, ["--offline-after=1h"]);
  const relay = await Relay.start(sandbox, hub.port);
  const agent = await hub.startAgent("wire", plane, [
    `--hub=${relay.url}`,
    "--checkin-interval=150ms",
    "--kubelet=off",
    "--log-level=debug",
  ]);
  const checkIns = () => agent.stderr.split("status unchanged").length;
  const idle = async () => {
    const target = checkIns() + 10;
    await agent.until(() => checkIns() >= target);
    return { bytes: relay.bytes.up, checkIns: checkIns() };
  };
  await hub.until("wire");
  const sent = await idle();
  const { revision } = await hub.cluster("wire");
  /** All that went up since, but for the one tiny message of each check-in, two of which may be on their way. */
  const beyondNotes = ({ bytes, checkIns: count }) => bytes - sent.bytes - (count - sent.checkIns + 2) * 40;
  expect(beyondNotes(await idle())).toBeLessThanOrEqual(0);
  expect((await hub.cluster("wire")).revision).toBe(revision);

  await plane.create(pod("one-more", { node: "worker-7", requests: { cpu: "100m" } }));
  const changed = await hub.until("wire", ({ status }) => status.nodes["worker-7"].requested.cpu === "100m");
  expect(changed.revision).toBe(revision + 1);
  expect(beyondNotes(await idle())).toBeLessThan(1024);

  await plane.delete(workers[3]);
  await hub.until("wire", ({ status }) => !status.nodes["worker-3"]);
  expect((await hub.api("nodes?name=worker-3")).items).toEqual([]);

  const before = await hub.cluster("wire");
  relay.cut();
  await agent.until(() => agent.stderr.split("connected to the hub").length > 2);
  await idle();
  await agent.stop();
  const restarted = await hub.startAgent("wire", plane, [
    "--token=",
    "--checkin-interval=150ms",
    "--kubelet=off",
    "--log-level=debug",
  ]);
  await restarted.until(() => restarted.stderr.includes("status unchanged"));
  expect((await hub.cluster("wire")).revision).toBe(before.revision);
});

test("a change of health goes out with no check-in, and an API server restart is no outage", async ({ plane, hub }) => {
  await plane.create(node("fragile"));
  await hub.startAgent("health", plane, ["--checkin-interval=500h", "--kubelet=off"]);
  expect(await hub.until("health")).toMatchObject({ health: "Healthy", status: { cluster: { version: "v1.34.3" } } });

  await plane.killServer();
  await plane.startServer();
  expect(await hub.cluster("health")).toMatchObject({ health: "Healthy", revision: 1 });
  await plane.setStatus(node("fragile", { conditions: { Ready: ["False", "container runtime is down"] } }));
  await hub.until("health", ({ health }) => health === "Degraded");
  expect((await hub.cli("describe", "cluster", "health")).stdout).toMatch(
    /Problems:\n +Warning +node\/fragile +NotReady: container runtime is down/,
  );
});

test("missing RBAC and wrong credentials end the agent with one error that names the cause", async ({
  plane,
  hub,
  sandbox,
}) => {
  const token = await plane.account("no-pods", [{ apiGroups: [""], resources: ["nodes", "namespaces"], verbs: READ }]);
  const kubeconfig = plane.kubeconfigFor({ token });
  for (const outcome of [
    await (await hub.startAgent("denied", { kubeconfig })).ended,
    await fleetstat(sandbox, ["inspect", `--kubeconfig=${kubeconfig}`]),
  ]) {
    expect(outcome.status).toBe(1);
    expect(outcome.stderr).toMatch(
      /error: cannot read the cluster .* cannot list resource "pods".*grant get, list and watch/,
    );
  }
  const wrong = await (await hub.startAgent("wrong", { kubeconfig: plane.kubeconfigFor({ token: "wrong" }) })).ended;
  expect(wrong).toMatchObject({ status: 1, stderr: expect.stringContaining("the credentials were rejected") });
});
