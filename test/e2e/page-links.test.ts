/** A link on the page leads to what it names, and the words that people type find it. */

import { autoscalerStatus, claim, eksGroup, node, object, pod, quota, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { column, expectAccessible, isInView, signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const down = (name) => node(name, { conditions: { Ready: "False" } });
const inGroup = (name, group, more = {}) => node(name, { labels: { "eks.amazonaws.com/nodegroup": group }, ...more });
const GPU = "nvidia.com/gpu";

async function search(page, what, words, title) {
  await Promise.all([page.waitForResponse(/search=/), page.getByLabel(`Filter ${what}`).fill(words)]);
  return () => column(page, title);
}

test("the sections are arranged by what people come to do, and each opens", async ({ page, hub }) => {
  await joinedAgent(hub, "eu", [node("a")]);
  await signIn(page, hub);
  const sections = page.getByRole("navigation", { name: "Sections" });
  const groups = await sections.locator("> div").allInnerTexts();
  expect(groups.map((text) => text.toLowerCase().split("\n"))).toEqual([
    ["at a glance", "fleet"],
    ["what is wrong", "problems", "events"],
    ["what we have", "workloads", "pools", "namespaces", "volumes", "quotas", "usage"],
    ["what if", "fit", "resilience", "upgrades"],
  ]);
  const [brand, signOut] = [page.locator(".brand"), page.getByRole("button", { name: "Sign out" })];
  expect((await signOut.boundingBox()).y).toBeLessThan((await brand.boundingBox()).y + 10);
  for (const link of await sections.getByRole("link").all()) {
    await link.click();
    await page.getByRole("heading", { level: 1, name: await link.innerText() }).waitFor();
  }

  await sections.getByRole("link", { name: "Resilience" }).click();
  await page.getByRole("link", { name: "Peak" }).waitFor();
  await expectAccessible(page);
  await page.getByRole("link", { name: "Drain" }).click();
  await page.getByLabel("Drain a node").waitFor();
});

test("'and 3 more' opens the problems that it counts, and no Notice", async ({ page, hub }) => {
  const notices = many(3, (index) => quota(`shop/q${index}`, { secrets: "1" }, { secrets: "1" }));
  await joinedAgent(hub, "eu", [
    ...many(20, (index) => node(`up-${index}`)),
    ...notices,
    ...many(6, (n) => down(`d${n}`)),
  ]);
  expect((await hub.cluster("eu")).problems.length).toBeGreaterThan(6);
  await signIn(page, hub);
  await page.getByRole("link", { name: "and 3 more" }).click();
  await expect.poll(() => column(page, "Severity")).toEqual(many(6, () => "Warning"));
});

test("a health count and a link to a tab scroll to their table, and an unknown tab is the first", async ({
  page,
  hub,
}) => {
  await joinedAgent(hub, "eu", [node("a"), node("b"), down("c"), claim("shop/data", "1Gi")]);
  await page.setViewportSize({ width: 1280, height: 500 });
  await signIn(page, hub);
  const rowOf = (name) => page.locator("tbody tr").filter({ hasText: name }).last();
  await rowOf("eu").waitFor();
  expect(await isInView(rowOf("eu"))).toBe(false);
  await page.getByRole("button", { name: /1\s*Degraded/ }).click();
  await expect.poll(() => isInView(rowOf("eu"))).toBe(true);

  await page.getByRole("link", { name: "Volumes" }).click();
  await rowOf("shop/data").getByRole("link", { name: "eu" }).click();
  await page.getByRole("heading", { name: "Node map" }).waitFor();
  await expect.poll(() => isInView(rowOf("shop/data"))).toBe(true);

  await page.goto(`${hub.url}/#/clusters/eu?tab=nonsense&since=nonsense`);
  await expect.poll(() => column(page, "Node")).toEqual(["c", "a", "b"]);
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a volume that gets fuller is not resolved, and a folded node is found and shown", async ({ page, hub }) => {
  const [claimed] = Object.values(statusOf([claim("shop/data", "100Gi")]).volumes);
  const withVolume = (status, kind, severity) => ({
    ...status,
    volumes: { "shop/data": claimed },
    problems: { "volume/shop/data": { kind, severity, subject: "volume/shop/data", message: "it fills" } },
  });
  const nodes = (make) => [...many(20, (index) => node(`up-${index}`)), ...many(5, (index) => make(`worker-${index}`))];
  const agent = await joinedAgent(hub, "eu", withVolume(statusOf(nodes(node), "eu"), "VolumeFilling", "Notice"));
  await agent.report(withVolume(statusOf(nodes(node), "eu"), "VolumeFull", "Warning"));
  await signIn(page, hub);
  await page.getByRole("link", { name: "Events" }).click();
  await expect.poll(async () => (await column(page, "Event")).sort().join()).toMatch(/Problem worsened/);
  expect(await column(page, "Event")).not.toContain("Problem resolved");

  await agent.report(statusOf(nodes(down), "eu"));
  const folded = page.locator("details").filter({ hasText: "5 nodes not ready" });
  await folded.locator("summary").click();
  expect(await folded.getByRole("listitem").allInnerTexts()).toEqual(many(5, (index) => `worker-${index}`));
  await page.reload();
  await search(page, "events", "worker-4", "Event");
  await folded.locator("mark").getByText("worker-4").waitFor();
});

test("pending, not ready, cordoned and cannot grow find what they mean", async ({ page, hub }) => {
  const unschedulable = { type: "PodScheduled", status: "False", reason: "Unschedulable", message: "0/3 nodes fit" };
  const long = "2020-01-01T00:00:00Z";
  await joinedAgent(hub, "eu", [
    ...[inGroup("a", "web"), inGroup("b", "gpu", { spec: { unschedulable: true } })],
    inGroup("c", "full", { conditions: { Ready: "False" } }),
    pod("shop/big", {
      phase: "Pending",
      metadata: { creationTimestamp: long },
      status: { conditions: [{ ...unschedulable, lastTransitionTime: long }] },
    }),
    autoscalerStatus([
      { name: eksGroup("web"), target: 1, max: 3 },
      { name: eksGroup("full"), target: 1, max: 1 },
      { name: eksGroup("gpu"), target: 1, max: 5, backoff: { errorCode: "QUOTA", errorMessage: "no GPUs" } },
    ]),
  ]);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Problems", exact: true }).click();
  await expect
    .poll(await search(page, "problems", "pending", "Problem"))
    .toEqual([expect.stringContaining("pod/shop/big")]);
  await expect
    .poll(await search(page, "problems", "not ready", "Problem"))
    .toEqual([expect.stringContaining("node/c")]);

  await page.getByRole("link", { name: "Pools" }).click();
  await expect.poll(await search(page, "pools", "cannot grow", "Pool")).toEqual(["full", "gpu"]);

  await page.goto(`${hub.url}/#/clusters/eu`);
  await expect.poll(await search(page, "nodes", "cordoned", "Node")).toEqual(["b"]);
  await expect.poll(await search(page, "nodes", "not ready", "Node")).toEqual(["c"]);
});

test("a blocked pool promises no growth, growth sorts, and shares are not added to whole GPUs", async ({
  page,
  hub,
}) => {
  const withGpus = (name, product, count) =>
    node(name, {
      labels: { "eks.amazonaws.com/nodegroup": "gpu", [`${GPU}.product`]: product },
      resources: { [GPU]: count },
    });
  await joinedAgent(hub, "eu", [
    ...[inGroup("a", "small"), inGroup("b", "wide"), withGpus("g1", "T4", "2"), withGpus("g2", "T4-SHARED", "40")],
    autoscalerStatus([
      { name: eksGroup("small"), target: 1, max: 2 },
      { name: eksGroup("wide"), target: 1, max: 4 },
      { name: eksGroup("gpu"), target: 2, max: 6, backoff: { errorCode: "QUOTA", errorMessage: "no GPUs" } },
    ]),
  ]);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Pools" }).click();
  await page.getByRole("button", { name: "Growth" }).click();
  await expect
    .poll(() => column(page, "Growth"))
    .toEqual([
      "up to 3 more nodes",
      "up to 1 more node",
      expect.stringMatching(/^cannot grow now\s.*no GPUs.*otherwise up to 4 more nodes/),
    ]);
  const row = await page.locator("tbody tr").last().innerText();
  expect(row).toMatch(/\b2 nvidia.com\/gpu\b[\s\S]*\b40 nvidia.com\/gpu.shared/);
  expect(row).not.toContain("42");
});

test("a team leads to its namespaces, and at 1280 px its stale mark shows and no word is broken", async ({
  page,
  hub,
}) => {
  const team = "observability";
  const objects = (...names) => [
    node("a"),
    ...names.flatMap((name) => [
      object("Namespace", name, { metadata: { labels: { team: name === "lab" ? "research" : team } } }),
      pod(`${name}/p`, { node: "a", requests: { cpu: "1250m", memory: "1234Mi" } }),
    ]),
  ];
  await joinedAgent(hub, "production", objects("monitoring", "lab"));
  await joinedAgent(hub, "gone", objects("instrumentation"));
  await hub.api("clusters/gone/revoke", "POST");
  await page.setViewportSize({ width: 1280, height: 800 });
  await signIn(page, hub);
  await page.goto(`${hub.url}/#/namespaces?by=team`);
  await expect.poll(() => isInView(page.getByText("1 stale, not counted"))).toBe(true);
  const linesOf = (name) => page.getByRole("link", { name }).evaluate((link) => link.getClientRects().length);
  expect(await linesOf(team)).toBe(1);

  await page.getByRole("link", { name: team }).click();
  await expect.poll(async () => (await column(page, "Namespace")).sort()).toEqual(["instrumentation", "monitoring"]);
  expect([await linesOf("instrumentation"), await linesOf("production")]).toEqual([1, 1]);
  expect(await isInView(page.locator("tbody").getByText("stale"))).toBe(true);
});
