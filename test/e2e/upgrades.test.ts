import { dayOf, showDay } from "@fleetstat/core/model";
import { node, object, ownedBy, pod, ReplayServer, sendJson, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { fleetstat, TestHub } from "../harness/fleetstat.ts";
import { listed, printed } from "../harness/listings.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { writeConfig } from "../harness/receivers.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const FIELDS = {
  runtime: ["containerRuntimeVersion", "containerd://1.7.27", "containerd://2.1.4"],
  kernel: ["kernelVersion", "5.15.0-1089", "6.8.0-1031"],
  "os-image": ["osImage", "Ubuntu 22.04.5 LTS", "Ubuntu 24.04.3 LTS"],
  architecture: ["architecture", "amd64", "arm64"],
  version: ["kubeletVersion", "v1.33.5", "v1.34.3"],
};

test("nodes are totalled by what they run", async ({ sandbox, hub }) => {
  const info = (column) => Object.fromEntries(Object.values(FIELDS).map((row) => [row[0], row[column]]));
  const nodes = [node("a", { nodeInfo: info(1) }), node("b", { nodeInfo: info(1) }), node("c", { nodeInfo: info(2) })];
  await hub.startAgent("new", await ReplayServer.start(sandbox, nodes), ["--kubelet=off"]);
  await hub.until("new");
  for (const [by, [, older, newer]] of Object.entries(FIELDS)) {
    expect(await listed(hub, "nodes", `--by=${by}`)).toMatchObject([
      { group: older, nodeSummary: { total: 2 } },
      { group: newer, nodeSummary: { total: 1 } },
    ]);
  }
  await joinedAgent(hub, "silent", [node("d", { nodeInfo: { kernelVersion: undefined } })]);
  expect(await printed(hub, "get", "nodes", "--by=kernel")).toMatch(/^KERNEL .*\n5\.15.*\n6\.8.*\n<\w+> /);
});

test("the fleet is totalled by Kubernetes version, unless a label has that name", async ({ hub }) => {
  for (const name of ["eu", "us"]) await joinedAgent(hub, name, [node("a")]);
  const groups = async () =>
    (await listed(hub, "fleet", "--by=version")).map(({ group, clusters }) => [group, clusters.total]);
  expect(await groups()).toEqual([["v1.34.3", 2]]);
  await printed(hub, "label", "cluster", "eu", "version=blue");
  expect(await groups()).toEqual([
    ["blue", 1],
    [undefined, 1],
  ]);
});

const inPool = (name, pool, kubeletVersion = "v1.33.5") =>
  node(name, { kubeletVersion, labels: { "kubernetes.azure.com/agentpool": pool } });

function budgetOf(app, desiredHealthy) {
  const status = { disruptionsAllowed: 1 - desiredHealthy, desiredHealthy, currentHealthy: 1, expectedPods: 1 };
  return object("PodDisruptionBudget", `shop/${app}`, {
    spec: { minAvailable: desiredHealthy, selector: { matchLabels: { app } } },
    status,
  });
}

/** `aks` has an old kubelet and a budget that lets nothing go. `old` has an agent that knows no such question. */
async function fleetToUpgrade(sandbox, hub) {
  const server = await ReplayServer.start(sandbox, [
    ...[inPool("a", "web"), inPool("b", "data", "v1.30.9"), inPool("c", "data", "v1.31.0")],
    pod("shop/db", {
      node: "b",
      metadata: { ...ownedBy("Deployment", "db"), labels: { ...ownedBy("Deployment", "db").labels, app: "db" } },
    }),
    pod("shop/debug", { node: "a" }),
    budgetOf("db", 1),
  ]);
  server.intercept = (url, response) =>
    url.pathname === "/version" && sendJson(response, 200, { gitVersion: "v1.33.5" });
  await hub.startAgent("aks", server, ["--kubelet=off"]);
  await hub.until("aks");
  await joinedAgent(hub, "old", { ...statusOf([node("a")]), cluster: { id: "old", version: "v1.99.0-eks-1" } });
  return server;
}

test("an upgrade is blocked by kubelets that would fall out of skew and by drains, until those are mended", async ({
  sandbox,
  hub,
}) => {
  const server = await fleetToUpgrade(sandbox, hub);
  const upgrades = async (...flags) => JSON.parse(await printed(hub, "get", "upgrades", ...flags, "-o", "json"));
  expect(await upgrades()).toMatchObject({
    items: [
      {
        cluster: "aks",
        version: "v1.33.5",
        supportEnds: "2026-07-31",
        to: "1.34",
        verdict: "no",
        blockers: [
          { subject: "node/b", message: expect.stringContaining("v1.30.9 would be 4 minor versions behind 1.34") },
          { subject: "deployment/shop/db", message: expect.stringMatching(/drain of pool data: never drains/) },
        ],
        warnings: [expect.stringContaining("pod/shop/debug")],
      },
      { cluster: "old", provider: "eks", to: "1.100", verdict: "unanswered" },
    ],
    unanswered: ["old"],
  });
  expect(await printed(hub, "get", "upgrades")).toMatch(
    /aks +v1.33.5 +aks +2026-07-31 \(ended\) +1.34 +no +2 blockers\nold .* <unknown> /,
  );
  const [, advised] = /for example: fleetstat (.*)/.exec((await hub.cli("get", "upgrades")).stderr);
  expect((await hub.cli(...advised.replaceAll("'", "").split(" "))).stdout).toMatch(/shop\/db +blocked/);
  expect((await upgrades("aks", "--to=1.33")).items).toMatchObject([
    { verdict: "yes", warnings: ["the kubelet is still older than 1.33 on 2 nodes"] },
  ]);
  const [skipping, there] = (await upgrades("--to=1.35")).items;
  expect(skipping.blockers.slice(0, 3).map(({ subject }) => subject)).toEqual(["kubernetes", "node/b", "node/c"]);
  expect(there).toMatchObject({ verdict: "yes", blockers: [] });
  expect((await hub.cli("get", "upgrades", "--to=next")).status).toBe(2);

  server.put(inPool("b", "data"));
  server.put(budgetOf("db", 0));
  await expect.poll(async () => (await upgrades("aks")).items).toMatchObject([{ verdict: "yes", blockers: [] }]);
});

test("support that ends within 60 days is a Notice, by the dates of the hub's file as it is now", async ({
  sandbox,
}) => {
  const file = sandbox.path("config.yaml");
  const endIn = (days) =>
    writeConfig(file, { supportEnds: { upstream: { "1.34": showDay(dayOf(Date.now()) + days) } } });
  const hub = await TestHub.start(sandbox, [`--config=${endIn(30)}`]);
  await joinedAgent(hub, "eu", [node("a")]);
  const notices = async () =>
    (await hub.cluster("eu")).problems.map(({ severity, kind, message }) => `${severity} ${kind} ${message}`);
  await expect.poll(notices).toEqual([expect.stringMatching(/^Notice SupportEnding .* 1.34 \(upstream\) ends on/)]);
  expect((await hub.cluster("eu")).health).toBe("Healthy");
  endIn(90);
  await expect.poll(notices).toEqual([]);
  endIn(-5);
  await expect.poll(notices).toEqual([expect.stringContaining("ended on")]);
});

test.for([
  ["eks: { 1.3: 2030-01-01 }", "write one in quotes"],
  ["eks: { 1.33: soon }", 'eks["1.33"]: "soon" is not a date'],
  ["doks: { 1.33: 2030-01-01 }", "doks: is not a known key; those here are upstream, eks, gke, aks"],
])("supportEnds of %j is refused", async ([text, cause], { sandbox }) => {
  const file = writeConfig(sandbox.path("config.yaml"), `supportEnds:\n  ${text}\n`);
  expect((await fleetstat(sandbox, ["hub", "--listen=127.0.0.1:0", `--config=${file}`])).stderr).toContain(cause);
});

test("the page says when support ends, and what is in the way", async ({ sandbox, hub, page }) => {
  await fleetToUpgrade(sandbox, hub);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Upgrades", exact: true }).click();
  await expect.poll(() => column(page, "Support ends")).toEqual(["2026-07-31 (ended)", "unknown"]);
  expect((await column(page, "In the way"))[0]).toMatch(
    /Blocks · node\/b: the kubelet v1.30.9.*\nBlocks · deployment\/shop\/db/,
  );
  await expectAccessible(page);
  await page.getByLabel("Version to go to").fill("1.35");
  await expect.poll(() => column(page, "Ready")).toEqual(["no", "already past it"]);
  await page.getByRole("link", { name: "See the drain of data" }).click();
  await page.getByText(/After draining pool data/).waitFor();
  await page.getByTitle("SupportEnding").getByRole("link", { name: "kubernetes" }).click();
  await expect.poll(() => column(page, "Ready")).toEqual(["no", "unanswered"]);
});
