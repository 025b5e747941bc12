/** The node map, and the history above it. */

import { node, ownedBy, pod, ReplayServer, recordPast, running, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { column, isInView, signIn, test } from "../harness/page.ts";
import { ZONE } from "../harness/placement/classes.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const web = (on) =>
  pod(`web-${on}`, { node: on, requests: { cpu: "3" }, metadata: ownedBy("Deployment", "web"), status: running(1000) });
const zoned = (name) => node(name, { labels: { [ZONE]: name[0] } });

/** Its nodes have no label for their pool. */
async function openEdge({ page, sandbox, hub }, objects, view) {
  const server = await ReplayServer.start(sandbox, objects);
  await hub.startAgent("edge", server, ["--kubelet=off", "--checkin-interval=200ms"]);
  await hub.until("edge", ({ status }) => status?.resilience);
  await signIn(page, hub);
  await page.goto(`${hub.url}/#/clusters/edge?${view}`);
  return { server, result: page.getByRole("region", { name: "What would happen" }) };
}

test("a click on a node lists that node alone", async ({ page, hub }) => {
  const names = Array.from({ length: 20 }, (_, index) => `worker-${index}`);
  await joinedAgent(
    hub,
    "eu",
    names.map((name) => node(name)),
  );
  await signIn(page, hub);
  await page.goto(`${hub.url}/#/clusters/eu`);
  await page.getByTitle(/^worker-1:/).click();
  await expect.poll(() => column(page, "Node")).toEqual(["worker-1"]);
  await page.getByRole("button", { name: "Only worker-1" }).click();
  await expect.poll(() => column(page, "Node")).toHaveLength(20);
});

test("several nodes can be picked, and a pool with no label drained with a surge", async ({ page, sandbox, hub }) => {
  const objects = [...["a1", "a2", "a3"].map(zoned), web("a1"), web("a2"), web("a3")];
  const { result } = await openEdge({ page, sandbox, hub }, objects, "whatif=drain");
  await page.getByTitle(/^a1:/).click();
  await page.getByTitle(/^a2:/).click();
  await result.getByText(/After draining nodes a1, a2, 2 pods would be stranded/).waitFor();
  await page.getByTitle(/^a1:/).click();
  await result.getByText(/After draining node a2, 1 pod would be stranded/).waitFor();

  await page.getByLabel("Drain a pool").selectOption("(none)");
  await result.getByText("Yes", { exact: true }).waitFor();
  expect(await page.locator(".square.gone").count()).toBe(3);
  await page.getByLabel("Surge").fill("0");
  await page.keyboard.press("Enter");
  await result.getByText("No", { exact: true }).waitFor();
});

test("an answer is asked for again when the verdict beside it changes", async ({ page, sandbox, hub }) => {
  const objects = [...["a1", "a2", "b1", "c1"].map(zoned), web("a1"), web("a2"), web("b1")];
  const { server, result } = await openEdge({ page, sandbox, hub }, objects, "whatif=lose&zone=a");
  await result.getByText("After losing zone a, 1 pod would be stranded").waitFor();
  server.put(zoned("c2"));
  await result.getByText("After losing zone a, 2 pods would move").waitFor();
});

test("on a phone the answer comes onto the screen", async ({ page, sandbox, hub }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  const nodes = [..."abc"].flatMap((zone) => Array.from({ length: 8 }, (_, index) => zoned(`${zone}${index}`)));
  const { result } = await openEdge({ page, sandbox, hub }, [...nodes, web("a1")], "whatif=lose");
  await page.getByLabel("Lose a zone").selectOption("a");
  await expect.poll(() => isInView(result.getByText("After losing zone a"))).toBe(true);
});

test("history shows the limit, each day's peak and GPUs, with dates in the reader's locale", async ({
  browser,
  sandbox,
}) => {
  const gpu = { "nvidia.com/gpu": "4" };
  const asking = (cpu) => [
    node("a", { resources: { cpu: "100", ...gpu } }),
    node("b", { resources: { cpu: "30" }, spec: { taints: [{ key: "batch", effect: "NoSchedule" }] } }),
    pod("shop/web", { node: "a", requests: { cpu, "nvidia.com/gpu": "3" } }),
  ];
  const isMidday = (daysAgo) => Math.abs(new Date(Date.now() - daysAgo * 86_400_000).getUTCHours() - 12) < 3;
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 5, (daysAgo) => ({ eu: statusOf(asking(isMidday(daysAgo) ? "90" : "20")) }));
  const hub = await TestHub.start(sandbox, [], dataDir);
  await joinedAgent(hub, "eu", asking("20"));
  const { items } = await hub.api("history?cluster=eu&since=365d");
  expect(items[2]).toMatchObject({ requested: { cpu: "20", gpus: "3" }, peakRequested: { cpu: "90" } });
  expect((await hub.cli("get", "history", "eu", "--since=365d")).stdout).toMatch(/CPU PEAK REQUESTED.*GPUS REQUESTED/);

  const context = await browser.newContext({ locale: "de-DE" });
  sandbox.defer(() => context.close());
  // A chart's dates are only on its canvas.
  await context.addInitScript(`window.drawn = new Set();
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (...args) { drawn.add(String(args[0])); fillText.apply(this, args); };`);
  const page = await context.newPage();
  await signIn(page, hub);
  await page.goto(`${hub.url}/#/clusters/eu?since=365d`);
  const chart = (title) => page.locator("figure").filter({ hasText: title });
  await expect.poll(() => chart("CPU, in cores").innerText()).toMatch(/Peak requests[\s\S]*Runs out at\W*100/);
  await expect.poll(() => chart("Whole GPUs").innerText()).toMatch(/Allocatable\W*4\s*Requested\W*3/);
  const german = new Date(items[2].time).toLocaleString("de-DE", { month: "short", day: "numeric", timeZone: "UTC" });
  await expect.poll(() => page.evaluate("[...drawn]")).toContain(german);
  expect((await page.evaluate<string[]>("[...drawn]")).filter((text) => /\d\/\d|[ap]m$/.test(text))).toEqual([]);
});
