/** The page is either current, or says that it is not. */

import { node, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { Gateway } from "../harness/gateway.ts";
import { Nginx } from "../harness/nginx.ts";
import { column, expectAccessible, signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const WELL = statusOf([node("a")], "eu");
const CRITICAL = statusOf([node("a", { conditions: { Ready: "False" } })], "eu");

const isRead = ({ url }) => url.startsWith("/api/v1/") && !url.startsWith("/api/v1/watch");
const streamsOf = (gateway) => [...gateway.open].filter(({ url }) => url.startsWith("/api/v1/watch")).length;
const expectHealth = (page, health) => expect.poll(() => column(page, "Health")).toEqual([health]);

async function behindGateway({ page, hub, sandbox }) {
  const agent = await joinedAgent(hub, "eu", WELL);
  const gateway = await Gateway.start(sandbox, hub.port);
  await signIn(page, { url: gateway.url, adminToken: hub.adminToken });
  await expectHealth(page, "Healthy");
  return { agent, gateway };
}

test("twenty tabs stay live over HTTP/1.1 on one stream, which outlasts the tab that opened it", async ({
  page,
  hub,
  sandbox,
}) => {
  const { agent, gateway } = await behindGateway({ page, hub, sandbox });
  const others = [];
  while (others.length < 19) {
    others.push(await page.context().newPage());
    await others.at(-1).goto(gateway.url);
  }
  for (const tab of others) await expectHealth(tab, "Healthy");
  await agent.report(CRITICAL);
  for (const tab of [page, ...others]) await expectHealth(tab, "Critical");
  expect(streamsOf(gateway)).toBe(1);

  await page.close();
  await agent.report(WELL);
  for (const tab of others) await expectHealth(tab, "Healthy");
  expect(streamsOf(gateway)).toBe(1);
});

test("a browser without shared workers follows the hub too, and a hidden tab lets go and catches up", async ({
  page,
  hub,
  sandbox,
}) => {
  await page.addInitScript("delete globalThis.SharedWorker");
  const { agent, gateway } = await behindGateway({ page, hub, sandbox });
  const setHidden = (value) =>
    page.evaluate(`Object.defineProperty(document, "hidden", { value: ${value}, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"))`);
  await agent.report(CRITICAL);
  await expectHealth(page, "Critical");

  await setHidden(true);
  await expect.poll(() => streamsOf(gateway)).toBe(0);
  await agent.report(WELL);
  await setHidden(false);
  await expectHealth(page, "Healthy");
});

test("a hub that hangs is announced within 30 s, nothing is seen now, and a button gives up", async ({ page, hub }) => {
  await joinedAgent(hub, "eu", WELL);
  await signIn(page, hub);
  await expect.poll(() => column(page, "Seen")).toEqual(["now"]);

  const form = await page.context().newPage();
  await form.goto(`${hub.url}/#/add`);
  await form.getByLabel("Name").fill("edge");

  hub.program.signal("SIGSTOP");
  await form.keyboard.press("Enter");
  await page.getByText("The hub was lost").waitFor({ timeout: 30_000 });
  expect(await column(page, "Seen")).toEqual([expect.stringMatching(/^\d+s ago/)]);
  await form.getByRole("main").getByText("The hub did not answer within 15 seconds").waitFor();

  hub.program.signal("SIGCONT");
  await page.getByText("The hub was lost").waitFor({ state: "detached" });
});

test("reads that fail while a cluster turns Critical are said to fail, and tried again", async ({
  page,
  hub,
  sandbox,
}) => {
  const { agent, gateway } = await behindGateway({ page, hub, sandbox });
  gateway.fails = isRead;
  await agent.report(CRITICAL);
  await page
    .getByRole("alert")
    .getByText(/Something in front of the hub answered HTTP 502/)
    .waitFor();
  expect(await column(page, "Health")).toEqual(["Healthy"]);
  expect(await column(page, "Seen")).toEqual([expect.stringMatching(/ago$/)]);
  await expectAccessible(page);

  // The rows of one question are not left standing as the answer to another.
  await page.getByLabel("Filter clusters").fill("us");
  await page.getByText("Not loaded yet").waitFor();
  await page.getByLabel("Filter clusters").fill("");

  gateway.fails = () => false;
  await expectHealth(page, "Critical");
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("a 502 at load is a lost hub and no sign-in form, and a sign-out that fails says so", async ({
  page,
  hub,
  sandbox,
}) => {
  const { gateway } = await behindGateway({ page, hub, sandbox });
  gateway.fails = ({ url }) => url.startsWith("/api/");
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByText("You are still signed in").waitFor();
  await page.reload();
  await page.getByText("The hub was lost").waitFor();
  expect(await page.getByLabel("Token").count()).toBe(0);

  gateway.fails = () => false;
  await expectHealth(page, "Healthy");
});

test.for([false, true])(
  "the page is live behind nginx under a prefix, through a reload (HTTP/2: %s)",
  async (http2, { page, hub, sandbox }) => {
    const agent = await joinedAgent(hub, "eu", WELL);
    const nginx = await Nginx.start(sandbox, hub.port, { http2 });
    await signIn(page, { url: `${nginx.url}/`, adminToken: hub.adminToken });
    await agent.report(CRITICAL);
    await expectHealth(page, "Critical");
    expect(await page.context().cookies()).toMatchObject([{ secure: true, path: "/fleet/api" }]);

    await nginx.reload();
    await agent.report(WELL);
    await expectHealth(page, "Healthy");

    await hub.program.stop("SIGKILL");
    await page
      .getByRole("alert")
      .getByText(/HTTP 502/)
      .waitFor();
    await hub.start();
    await page.getByRole("alert").waitFor({ state: "detached" });
  },
);
