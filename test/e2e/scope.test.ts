/** A viewer with a selector, on every route that the hub describes. */

import { claim, node, ownedBy, pod, quota, recordPast, recordPastUsage, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { listed, printed } from "../harness/listings.ts";
import { writeConfig } from "../harness/receivers.ts";
import { callAll, callNaming, routesOf, watchAs } from "../harness/routes.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

const NEEDS_ROLE = /\((admin|oncall)\)/;

/** A cluster with something for every list, all named after it. */
function clusterOf(name, isReady = "False") {
  const labels = {
    "topology.kubernetes.io/zone": name,
    "cloud.google.com/gke-nodepool": name,
    "nvidia.com/gpu.product": name,
  };
  const status = statusOf(
    [
      node(`${name}-1`, { labels, resources: { "nvidia.com/gpu": "1" } }),
      node(`${name}-2`, { labels, conditions: { Ready: isReady } }),
      pod(`${name}/app`, { node: `${name}-1`, requests: { cpu: "1" }, metadata: ownedBy("Deployment", name) }),
      claim(`${name}/data`, "1Gi"),
      quota(`${name}/quota`, { pods: "1" }, { pods: "1" }),
    ],
    name,
  );
  return { ...status, ephemeralVolumes: { [`${name}/app/cache`]: { used: "1Gi" } } };
}

test.for(["team=a", "team!=b"])(
  "no route answers a viewer of %s differently once there are clusters that they may not see",
  async (selector, { sandbox }) => {
    const dataDir = sandbox.path("hub");
    const past = { mine: clusterOf("mine"), "mine-2": clusterOf("mine-2"), secret: clusterOf("secret") };
    await recordPast(dataDir, 0.5, () => past);
    await recordPastUsage(dataDir, 3, () => past, { secret: { team: "b" } });
    const hub = await TestHub.start(sandbox, [], dataDir);
    const token = (await printed(hub, "create", "token", "--role=viewer", `--selector=${selector}`)).trim();
    for (const name of ["mine", "mine-2"])
      await joinedAgent(hub, name, clusterOf(name), {
        joinToken: await hub.token({ role: "join", labels: { team: "a" } }),
      });
    const routes = await routesOf(hub);
    const alone = await callAll(hub, token, routes);

    // An agent's own label gets it no reader. Neither does a missing label, nor one that an operator has overruled.
    await joinedAgent(hub, "secret-3", clusterOf("secret-3"), { labels: { team: "b" } });
    await joinedAgent(hub, "secret", clusterOf("secret"), { labels: { team: "a", secret: "1" } });
    await joinedAgent(hub, "secret-2", clusterOf("secret-2"), {
      joinToken: await hub.token({ role: "join", labels: { team: "a" } }),
    });
    await printed(hub, "label", "cluster", "secret-2", "team=b");
    expect(await callAll(hub, token, routes)).toEqual(alone);

    const forViewers = routes.filter(({ summary, security }) => !NEEDS_ROLE.test(summary) && security?.length !== 0);
    const whole = await callAll(hub, hub.adminToken, forViewers);
    const SAME_FOR_ALL = [
      "get /api/v1/clusters/{name}",
      "get /api/v1/watch",
      "post /api/v1/refresh",
      "post /api/v1/sign-in-codes",
      "post /api/v1/whatif/cluster",
    ];
    const losing = async (name, into) =>
      (await (await hub.fetch("/api/v1/whatif/cluster", "POST", { name, into: [into] }, token)).text()).replaceAll(
        "secret",
        "absent",
      );
    expect(await losing("secret", "mine")).toBe(await losing("absent", "mine"));
    expect(await losing("mine", "secret")).toBe(await losing("mine", "absent"));
    for (const route of routes) {
      const { name, summary } = route;
      if (NEEDS_ROLE.test(summary)) expect(alone[name].status, name).toBe(403);
      if (!forViewers.includes(route)) continue;
      expect(alone[name].status, `${name}: ${alone[name].text}`).toBeLessThan(300);
      expect(alone[name].text, name).not.toContain("secret");
      // Or the comparison above would prove nothing.
      if (!SAME_FOR_ALL.includes(name)) expect(whole[name].text, name).not.toBe(alone[name].text);
      expect(await callNaming(hub, token, route, "secret"), name).toEqual(
        await callNaming(hub, token, route, "absent"),
      );
    }
    expect((await hub.fetch("clusters/secret", "GET", undefined, token)).status).toBe(404);
  },
);

test.for(["team=a", "team!=b"])(
  "a stream names only the clusters of %s, and one that leaves them a last time",
  async (selector, { hub }) => {
    const token = await hub.token({ role: "viewer", selector });
    const [mine, secret] = [
      await joinedAgent(hub, "mine", clusterOf("mine")),
      await joinedAgent(hub, "secret", clusterOf("secret")),
    ];
    await joinedAgent(hub, "last", clusterOf("last"));
    const label = (name, team) => hub.api(`clusters/${name}/labels`, "PATCH", { team });
    await label("mine", "a");
    const readUntil = await watchAs(hub, token);
    await secret.report(clusterOf("secret", "True"));
    await label("mine", "b");
    expect(await readUntil("mine")).not.toContain("secret");
    await mine.report(clusterOf("mine", "True"));
    await hub.api("clusters/secret", "DELETE");
    await label("last", "a");
    expect(await readUntil("last")).not.toMatch(/mine|secret/);
  },
);

test("only a reader's token takes a selector, never an empty one, and tokens show their last use", async ({ hub }) => {
  for (const args of [
    ["--role=admin", "--selector=a=b"],
    ["--role=viewer", "--selector="],
    ["--role=admin", "--namespace-selector=a=b"],
    ["--role=oncall", "--namespace-selector="],
    ["--role=viewer", "--forget-after=1h"],
  ])
    expect((await hub.cli("create", "token", ...args)).status).toBe(2);
  for (const request of [
    { role: "admin", selector: "a=b" },
    { role: "viewer", selector: " " },
    { role: "join", namespaceSelector: "a=b" },
    { role: "oncall", namespaceSelector: "" },
  ])
    expect((await hub.fetch("tokens", "POST", request)).status).toBe(400);
  const token = await hub.token({ role: "viewer", selector: "a=b" });
  const viewer = async () => (await listed(hub, "tokens")).find(({ role }) => role === "viewer");
  expect((await viewer()).lastUsed).toBeUndefined();
  await hub.fetch("fleet", "GET", undefined, token);
  expect(await viewer()).toMatchObject({ selector: "a=b", lastUsed: expect.any(String) });
  expect(await printed(hub, "get", "tokens")).toMatch(/LAST USED +SELECTOR\n[\s\S]* \d+s +a=b\n/);
});

test("a new token is told how many clusters it sees, and a selector that can match none is pointed out", async ({
  sandbox,
}) => {
  const grants = [{ group: "interns", role: "viewer", selector: "!restricted" }];
  const signIn = { issuer: "http://127.0.0.1:1", clientId: "fleetstat", grants };
  const hub = await TestHub.start(sandbox, [`--config=${writeConfig(sandbox.path("config.yaml"), { signIn })}`]);
  expect((await hub.api("hub")).problems).toEqual([expect.stringMatching(/interns nothing: !restricted can match no/)]);

  for (const name of ["labelled", "unlabelled"]) await joinedAgent(hub, name, [node("a")], { labels: { env: "dev" } });
  await hub.api("clusters/labelled/labels", "PATCH", { env: "dev" });
  const create = (selector) => hub.cli("create", "token", "--role=viewer", `--selector=${selector}`);
  expect((await create("env!=prod")).stderr).toContain("It sees 1 cluster now");
  expect(await create("env=dev,!restricted")).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("!restricted can match no cluster"),
  });
});
