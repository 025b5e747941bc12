import { createServer } from "node:http";
import { claim, node, pod, quota, ReplayServer, recordPast, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { expectAccessible, signIn, test } from "../harness/page.ts";
import { joinedAgent, SimulatedAgent } from "../harness/simulated-agent.ts";

const firstCells = (page) => page.locator("tbody td:first-child").allInnerTexts();
const OBJECTS = [
  node("a"),
  node("b"),
  pod("shop/web", { node: "a", requests: { cpu: "3" } }),
  claim("shop/data", "1Gi"),
  quota("shop/q", { secrets: "4" }, { secrets: "1" }),
];

test("sign-in gives a cookie that scripts cannot read and other sites cannot use, and a viewer no admin control", async ({
  page,
  hub,
  sandbox,
}) => {
  await page.goto(hub.url);
  await page.getByLabel("Token").fill("wrong");
  await page.getByRole("button", { name: "Sign in" }).click();
  await page.getByText("The hub does not know this token").waitFor();
  await expectAccessible(page);

  const viewer = await hub.api("tokens", "POST", { role: "viewer" });
  await signIn(page, hub, viewer.token);
  await page.getByText("No cluster has joined yet").waitFor();
  expect(await page.getByText(/Add (a cluster|the first)/).count()).toBe(0);
  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({
    httpOnly: true,
    sameSite: "Strict",
    value: expect.not.stringContaining(viewer.token),
  });
  await hub.api(`tokens/${viewer.id}`, "DELETE");
  await page.getByLabel("Token").waitFor();

  // A page on another port is the same site, so the browser does send it the cookie.
  await signIn(page, hub);
  await page.goto(
    `http://127.0.0.1:${await sandbox.listen(createServer((_request, response) => response.end("other")))}`,
  );
  const [answer] = await Promise.all([
    page.waitForResponse(/refresh/),
    page.evaluate(
      (url) => void fetch(url, { method: "POST", mode: "no-cors", credentials: "include" }).catch(() => {}),
      `${hub.url}/api/v1/refresh`,
    ),
  ]);
  expect(answer.status()).toBe(403);
});

test("a code signs in once, and an admin adds a cluster with the command that the page gives", async ({
  page,
  hub,
  sandbox,
}) => {
  const link = `${hub.url}/#code=${(await hub.api("sign-in-codes", "POST")).code}`;
  await page.goto(link);
  await page.getByRole("link", { name: "Add the first one" }).click();
  await page.getByLabel("Name").fill("edge");
  await page.getByRole("button", { name: "Make the join command" }).click();
  await page.getByText("No pod can reach the hub at http://127.0.0.1").waitFor();
  await page.getByText("The hub does not know the agent's image").waitFor();
  const [, joinToken] = /FLEETSTAT_TOKEN=(\S+) fleetstat agent/.exec(await page.locator("pre").innerText());
  await expectAccessible(page);
  new SimulatedAgent(sandbox, { url: hub.url, name: "edge", status: statusOf([node("a")]), joinToken });
  await page.getByText("Connected").waitFor();

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token").waitFor();
  await page.goto("about:blank");
  await page.goto(link);
  await page.getByText("This link has been used").waitFor();
});

test("health changes live, the keyboard drills down, text stays text, and a lost hub is announced", async ({
  page,
  sandbox,
}) => {
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 0.2, () => ({ eu: statusOf(OBJECTS) }));
  const hub = await TestHub.start(sandbox, [], dataDir);
  const server = await ReplayServer.start(sandbox, OBJECTS);
  await hub.startAgent("eu", server, ["--label=env=prod", "--kubelet=off"]);
  await joinedAgent(hub, "dev", [node("a")]);
  await hub.until("eu");
  await signIn(page, hub);
  await expect.poll(() => firstCells(page)).toEqual(["dev", "eu"]);

  server.put(node("b", { conditions: { Ready: ["False", "<img src=x onerror=alert(1)>"] } }));
  await page
    .getByRole("region", { name: "Needs attention" })
    .getByText("node/b NotReady: <img src=x onerror=alert(1)>")
    .waitFor();
  await expect.poll(() => firstCells(page)).toEqual(["eu", "dev"]);
  await page.getByLabel("Group by label").selectOption("env");
  await page.getByText(/1 cluster · CPU 3\/8/).waitFor();
  await expectAccessible(page);
  await page.getByLabel("Cluster label selector").fill("env!=prod");
  await page.reload();
  await expect.poll(() => firstCells(page)).toEqual(["dev"]);
  await page.getByLabel("Cluster label selector").fill("env=none");
  await page.getByText("No clusters match").waitFor();

  await page.goto(`${hub.url}/#/`);
  await page.getByRole("heading", { name: "Fleet" }).focus();
  await page.keyboard.press("/");
  await page.keyboard.type("eu");
  await expect.poll(() => firstCells(page)).toEqual(["eu"]);
  await page.locator("tbody td:first-child a").press("Enter");
  await page.getByText("NotReady: <img src=x onerror=alert(1)>").waitFor();
  await expect.poll(() => page.locator("canvas").count()).toBe(2);
  await expectAccessible(page);
  for (const [tab, first] of Object.entries({
    Nodes: "b",
    Namespaces: "shop",
    Quotas: "shop/q",
    Volumes: "shop/data",
    Events: expect.stringMatching(/ago/),
  })) {
    await page.getByRole("button", { name: tab, exact: true }).first().click();
    await expect.poll(async () => (await firstCells(page))[0]).toEqual(first);
  }
  await page.setViewportSize({ width: 360, height: 700 });
  await expect.poll(() => page.evaluate("document.documentElement.scrollWidth")).toBe(360);

  await page.getByRole("link", { name: "Volumes" }).click();
  await page.getByRole("heading", { level: 1, name: "Volumes" }).waitFor();
  await page.getByText("not measured").waitFor();
  await hub.program.stop("SIGKILL");
  await page.getByText("The hub was lost").waitFor();
  expect(await firstCells(page)).toEqual(["eu"]);
  await expectAccessible(page);
  await hub.start();
  await page.getByText("The hub was lost").waitFor({ state: "detached" });
});
