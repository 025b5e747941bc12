/** The hub searches, sorts and pages the lists of the page. */

import { claim, node, pod, recordPast, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { Gateway } from "../harness/gateway.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const down = (name) => node(name, { conditions: { Ready: "False" } });
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const scrollY = (page) => page.evaluate("Math.round(scrollY)");
const [CLAIMED] = Object.values(statusOf([claim("shop/data", "100Gi")]).volumes);

function withVolumes(percents) {
  const volumes = Object.entries(percents).map(([name, percent]) => [
    `shop/${name}`,
    { ...CLAIMED, capacity: "100Gi", used: `${Math.round(percent * 1024)}Mi`, percent },
  ]);
  return { ...statusOf([node("a")], "eu"), volumes: Object.fromEntries(volumes) };
}

test("among 5,000 volumes, sorting and search find the emptiest, which is three days from full", async ({
  page,
  sandbox,
}) => {
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 1.5, (daysAgo) => ({ eu: withVolumes({ racing: 40 - 20 * daysAgo }) }));
  const hub = await TestHub.start(sandbox, [], dataDir);
  const others = many(4999, (index) => [`data-${index}`, 41 + (index % 38)]);
  await joinedAgent(hub, "eu", withVolumes({ ...Object.fromEntries(others), racing: 40 }));
  const gateway = await Gateway.start(sandbox, hub.port);
  await signIn(page, { url: gateway.url, adminToken: hub.adminToken });
  const first = async (title) => (await column(page, title))[0];

  await page.getByRole("link", { name: "Volumes" }).click();
  await page.getByText("1–50 of 5,000").waitFor();
  expect(await first("Full")).toBe("78%");
  await page.getByRole("button", { name: "Full in" }).click();
  await expect.poll(() => first("Volume")).toBe("shop/racing");
  expect(await first("Full in")).toBe("3d");
  await page.getByRole("button", { name: "Volume", exact: true }).click();
  await expect.poll(() => first("Volume")).toBe("shop/data-0");

  await page.getByRole("button", { name: "Next" }).click();
  await expect.poll(() => first("Volume")).toBe("shop/data-50");
  const top = await page.locator("tbody tr").first().boundingBox();
  expect(top.y).toBeGreaterThan(0);
  await page.goto(`${gateway.url}/#/volumes?sort=name&page=900`);
  await page.getByText("4,951–5,000 of 5,000").waitFor();

  await page.getByLabel("Filter volumes").fill("RACING");
  await expect.poll(() => column(page, "Volume")).toEqual(["shop/racing"]);
  const reads = gateway.asked.filter((path) => /v1\/(volumes|clusters)\?/.test(path));
  expect(reads.filter((path) => !/limit=(6|50)\b/.test(path))).toEqual([]);
});

test("Back returns to the same page and place, and the selector goes from section to section", async ({
  page,
  hub,
}) => {
  const joinToken = await hub.token({ role: "join", uses: 100 });
  await Promise.all(
    many(100, (index) => joinedAgent(hub, `c-${index + 100}`, [node("a")], { joinToken, labels: { env: "prod" } })),
  );
  await signIn(page, hub);
  await page.getByLabel("Cluster label selector").fill("env=prod");
  await page.getByRole("button", { name: "Next" }).click();
  const link = page.getByRole("link", { name: "c-190" });
  await link.scrollIntoViewIfNeeded();
  const place = await scrollY(page);
  expect(place).toBeGreaterThan(500);

  await link.click();
  await page.getByRole("heading", { name: "No problems" }).waitFor();
  expect(await scrollY(page)).toBe(0);
  await page.goBack();
  await page.getByText("51–100 of 100").waitFor();
  await expect.poll(() => scrollY(page)).toBe(place);

  for (const name of ["Volumes", "Quotas"]) {
    await page.getByRole("link", { name }).click();
    await page.getByRole("heading", { name }).waitFor();
    expect(await page.getByLabel("Cluster label selector").inputValue()).toBe("env=prod");
  }

  const fleet = page.getByRole("link", { name: "Fleet", exact: true });
  await fleet.click();
  await page.getByRole("link", { name: "c-100" }).click();
  await page.getByRole("heading", { name: "No problems" }).waitFor();
  await fleet.click();
  expect(await page.getByLabel("Cluster label selector").inputValue()).toBe("env=prod");
});

test("headings match their rows, an Offline cluster's age grows, and events are found by their words", async ({
  page,
  sandbox,
}) => {
  const hub = await TestHub.start(sandbox, ["--offline-after=2s"]);
  const labels = { env: "prod" };
  await joinedAgent(hub, "well", [node("a")], { labels });
  await joinedAgent(hub, "unwell", [node("a"), node("b"), down("c")], { labels });
  await (await joinedAgent(hub, "gone", [node("a"), node("b")], { labels })).stop();
  await hub.until("gone", ({ health }) => health === "Offline");
  await signIn(page, hub);
  const heading = () => page.locator("tr.group").allInnerTexts();

  await page.getByLabel("Group by label").selectOption("env");
  await expect.poll(heading).toEqual([expect.stringMatching(/3 clusters · CPU 0\/16 .* 2 stale nodes not counted/)]);
  await page.getByLabel("Problems only").check();
  await expect.poll(heading).toEqual([expect.stringMatching(/2 clusters · CPU 0\/12 .* 2 stale nodes not counted/)]);
  expect(await column(page, "Health")).toEqual(["Offline", "Degraded"]);

  await page.getByLabel("Filter clusters").fill("stale");
  await expect.poll(() => column(page, "Health")).toEqual(["Offline"]);

  const age = page.getByRole("listitem").filter({ hasText: "nothing heard" }).locator("time");
  const seconds = async () => Number.parseInt(await age.innerText(), 10);
  const before = await seconds();
  await expect.poll(seconds).toBeGreaterThan(before);

  await page.getByRole("link", { name: "Events" }).click();
  await page.getByLabel("Filter events").fill("Health changed");
  await expect.poll(async () => new Set(await column(page, "Event"))).toEqual(new Set(["Health changed"]));
});

test("a cluster's page has every problem once and the worst first, folds what is well, and shows the forecast", async ({
  page,
  sandbox,
}) => {
  const asking = (cpu) => [node("a", { resources: { cpu: "100" } }), pod("shop/web", { node: "a", requests: { cpu } })];
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 3, (daysAgo) => ({ eu: statusOf(asking(`${Math.round(60_000 - 10_000 * daysAgo)}m`)) }));
  const hub = await TestHub.start(sandbox, [], dataDir);
  await joinedAgent(hub, "eu", asking("60"));
  const broken = statusOf(
    [...many(30, (index) => node(`up-${index}`)), ...many(24, (index) => down(`down-${index}`))],
    "us",
  );
  const cutOff = { status: "False", reason: "Unreachable", message: "no answer from the API server" };
  await joinedAgent(hub, "us", { ...broken, conditions: { ...broken.conditions, ApiServerReachable: cutOff } });
  await signIn(page, hub);

  await page.goto(`${hub.url}/#/clusters/us`);
  const panel = page.getByRole("region", { name: "Problems" });
  await panel.getByRole("button", { name: "Show all 25" }).click();
  const rows = await panel.getByRole("listitem").allInnerTexts();
  expect(rows).toHaveLength(25);
  expect(rows[0]).toMatch(/^Critical\s+apiserver\s+no answer from the API server/);
  expect(await page.getByText("no answer from the API server").count()).toBe(1);
  await panel.getByText(/checks passed in the last report/).click();
  await panel.getByText("Node disks").waitFor();
  await expectAccessible(page);

  await page.goto(`${hub.url}/#/clusters/eu`);
  await page.getByRole("region", { name: "Capacity" }).getByText("Runs out in 4d").waitFor();
});

test("on a phone, with the longest names, no page has anything off the screen", async ({ page, hub }) => {
  const long = "a-very-long-name-that-goes-on".repeat(2);
  const objects = [...many(20, (index) => node(`${long}-${index}`)), down(long), claim(`${long}/${long}`, "1Gi")];
  await joinedAgent(hub, long, objects, { labels: { [`example.com/${long}`]: long } });
  await page.setViewportSize({ width: 360, height: 700 });
  await signIn(page, hub);
  const offScreen = `[...document.querySelectorAll("main *")]
    .filter((each) => each.checkVisibility() && each.getBoundingClientRect().right > innerWidth)
    .map((each) => each.outerHTML.slice(0, 80))`;
  for (const path of ["", "problems", "volumes", "events", `clusters/${long}`, `clusters/${long}?tab=volumes`]) {
    await page.goto("about:blank");
    await page.goto(`${hub.url}/#/${path}`);
    await page.locator("tbody td").first().waitFor();
    expect(await page.evaluate(offScreen), path).toEqual([]);
  }
  expect(await page.locator(".map").evaluate((map) => map.scrollHeight - map.clientHeight)).toBe(0);
});

test("the node map tells apart nodes whose names end in the same domain", async ({ page, hub }) => {
  const names = ["10.0.1.4", "ip-10-0-1-2.eu-west-1.compute.internal", "ip-10-0-1-3.ec2.internal", "rack.a"];
  await joinedAgent(
    hub,
    "eu",
    names.map((name) => node(name)),
  );
  await signIn(page, hub);
  await page.getByRole("link", { name: "eu", exact: true }).click();
  await expect
    .poll(() => page.locator(".map small").allInnerTexts())
    .toEqual(["10.0.1.4", "ip-10-0-1-2", "ip-10-0-1-3", "rack.a"]);
});
