/** Signing in at a real provider, from a real browser. */

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { freePort, node, object, ownedBy, pod, quota, startIdentityProvider } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { fleetstat, startFleetstat, TestHub } from "../harness/fleetstat.ts";
import { eventsOf, listed } from "../harness/listings.ts";
import { column, expectAccessible, test } from "../harness/page.ts";
import { startReplicas } from "../harness/postgres.ts";
import { writeConfig } from "../harness/receivers.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const GRANTS = [
  { group: "platform", role: "admin" },
  { group: "payments", role: "viewer", selector: "team=payments" },
  { group: "shop", role: "oncall", namespaceSelector: "team=shop" },
];

async function company(sandbox, options) {
  const provider = await startIdentityProvider(
    sandbox,
    {
      admin: { email: "admin@example.com", groups: ["platform"] },
      payments: { name: "<b>Payments</b>", groups: ["payments"] },
      shop: { name: "Shop on call", groups: ["shop"] },
      outsider: { name: "<b>Sales</b>", groups: ["sales"] },
      crowded: { _claim_names: { groups: "src1" } },
    },
    options,
  );
  const file = sandbox.path("config.yaml");
  const configure = (grants) => writeConfig(file, { signIn: { ...provider.settings, grants } });
  return { provider, configure, args: [`--config=${configure(GRANTS)}`] };
}

async function withClusters(hub) {
  for (const team of ["payments", "search"])
    await joinedAgent(hub, `${team}-1`, [node("a")], {
      joinToken: await hub.token({ role: "join", labels: { team } }),
    });
  return hub;
}

async function signInAs(page, url, account) {
  await page.goto(url);
  await page.getByRole("link", { name: "Continue with single sign-on" }).click();
  await page.getByRole("link", { name: account }).click();
}

async function startLogin(sandbox, ...args) {
  const program = startFleetstat(sandbox, ["login", "--sso", ...args]);
  const [url] = await program.until(() => /http\S+challenge\S+/.exec(program.stderr));
  return { program, url };
}

const alertOn = (page) => page.getByRole("alert").innerText();

/** Goes through the provider with the page's cookies, and stops at the address that it sends the browser back to. */
async function callbackFor(page, hub, account, query = "") {
  const next = async (url) => new URL((await page.request.get(url, { maxRedirects: 0 })).headers().location, url).href;
  const question = await next(await next(`${hub.url}/api/sign-in/start${query}`));
  return next(await next(`${question}?account=${account}`));
}

test("an admin arrives where the link pointed, is named in what they do, and signs out", async ({ sandbox, page }) => {
  const hub = await withClusters(await TestHub.start(sandbox, (await company(sandbox)).args));
  await page.goto(hub.url);
  await page.getByRole("link", { name: "Continue with single sign-on" }).waitFor();
  await expectAccessible(page);
  await signInAs(page, `${hub.url}/#/clusters/search-1`, "admin");
  await page.getByRole("heading", { name: "search-1" }).waitFor();
  await page.getByRole("button", { name: "Silence…" }).click();
  await page.getByLabel("Reason").fill("<i>new kernels</i>");
  await expectAccessible(page);
  await page.keyboard.press("Enter");
  await page.getByText("by admin@example.com: <i>new kernels</i>").waitFor();
  expect((await eventsOf(hub, { type: "Silenced" }))[0].by).toBe("admin@example.com");
  expect(hub.program.stderr).toMatch(/"person":"admin@example.com","cluster":"search-1"/);
  await page.getByRole("link", { name: "Fleet", exact: true }).click();
  await expect
    .poll(() => column(page, "Cluster"))
    .toEqual(["payments-1", expect.stringMatching(/^search-1\s+Silenced for .* by admin@example.com/)]);

  const sessions = async () => (await listed(hub, "tokens")).filter(({ person }) => person);
  const [{ created, expires }] = await sessions();
  expect(Date.parse(expires) - Date.parse(created)).toBe(8 * 3_600_000);
  await page.getByRole("button", { name: "Sign out" }).click();
  await page.getByLabel("Token").waitFor();
  expect(await sessions()).toEqual([]);
});

test("a team on call lands on its own workloads and problems, and silences its namespace", async ({
  sandbox,
  page,
}) => {
  const { args, configure } = await company(sandbox);
  const hub = await withClusters(await TestHub.start(sandbox, args));
  const objects = ["shop", "secret"].flatMap((team) => [
    object("Namespace", team, { metadata: { labels: { team } } }),
    pod(`${team}/p`, { node: "a", metadata: ownedBy("Deployment", "web") }),
    quota(`${team}/cap`, { pods: "1" }, { pods: "1" }),
  ]);
  await joinedAgent(hub, "shared", [node("a"), ...objects]);
  await signInAs(page, hub.url, "shop");
  await expect.poll(() => column(page, "Workload")).toEqual(["deployment/shop/web"]);
  await page.getByRole("region", { name: "Problems" }).getByText("quota/shop/cap").waitFor();
  await page.getByText("Shop on call · only namespaces team=shop").waitFor();
  await expectAccessible(page);
  const sections = page.getByRole("navigation", { name: "Sections" }).getByRole("link");
  expect(await sections.allInnerTexts()).not.toContain("Pools");
  for (const section of await sections.all()) {
    await section.click();
    await expect.poll(() => section.getAttribute("aria-current")).toBe("page");
    await expect.poll(() => page.locator("main").innerText()).toMatch(/shop|No (events|volumes)|Nothing|on record/);
    expect(await page.locator("body").innerText()).not.toMatch(/secret|payments-1|whole clusters/);
  }

  await page.goto(`${hub.url}/#/clusters/shared`);
  await page.getByRole("button", { name: "Silence…" }).click();
  await expect.poll(() => page.getByLabel("Where").locator("option").allInnerTexts()).toEqual(["in shop"]);
  await page.getByRole("button", { name: "Silence", exact: true }).click();
  await page.getByText("The namespace shop is silenced").waitFor();

  // To see more is not to be on call for more.
  configure([...GRANTS, { group: "shop", role: "viewer" }]);
  await page.getByRole("region", { name: "Node map" }).waitFor();
  await page.getByRole("button", { name: "Silence…" }).click();
  await page.getByLabel("Where").selectOption("secret");
  await page.getByRole("button", { name: "Silence", exact: true }).click();
  expect(await alertOn(page)).toBe("You are not on call for secret in shared");
});

test("a viewer sees their own clusters, until the grant or the group is gone", async ({ sandbox, page, browser }) => {
  const { args, provider, configure } = await company(sandbox, { inUserInfo: true });
  const hub = await withClusters(await TestHub.start(sandbox, args));
  await signInAs(page, hub.url, "payments");
  await expect.poll(() => column(page, "Cluster")).toEqual(["payments-1"]);
  await page.getByText("<b>Payments</b> · only team=payments").waitFor();

  configure([...GRANTS, { group: "payments", role: "viewer", selector: "team=search" }]);
  await expect.poll(() => column(page, "Cluster")).toEqual(["payments-1", "search-1"]);

  provider.accounts.payments.groups = [];
  const other = await browser.newPage();
  await signInAs(other, hub.url, "payments");
  expect(await alertOn(other)).toMatch(/none of your groups has a grant. You are in no group/);
  await other.close();
  await page.reload();
  await page.getByLabel("Token").waitFor();

  await signInAs(page, hub.url, "admin");
  await page.getByRole("link", { name: "Add a cluster" }).waitFor();
  configure(GRANTS.slice(1));
  expect(await alertOn(page)).toMatch(/None of your groups has a grant any more/);
});

test("no grant, groups left out, a wrong state and a reused code each say why, and let nobody in", async ({
  sandbox,
  page,
}) => {
  const hub = await TestHub.start(sandbox, (await company(sandbox)).args);
  await signInAs(page, hub.url, "outsider");
  expect(await alertOn(page)).toBe(
    "You are signed in at the provider as <b>Sales</b>, but none of your groups has a grant. You are in sales; an admin of the hub can add a grant.",
  );
  await expectAccessible(page);
  await signInAs(page, hub.url, "crowded");
  expect(await alertOn(page)).toMatch(/left your groups out, as Entra does/);

  const callback = await callbackFor(page, hub, "admin");
  const cookies = await page.context().cookies();
  for (const wrong of [
    callback.replace(/(state=[\w-]{8})[\w-]{8}/, "$1tampered"),
    callback.replace(/state=[\w-]+/, ""),
  ]) {
    expect((await page.goto(wrong)).status()).toBe(401);
    expect(await alertOn(page)).toMatch(/not started in this browser/);
  }
  expect((await fetch(callback, { redirect: "manual" })).status).toBe(401);
  expect(await listed(hub, "tokens")).toHaveLength(1);

  expect((await page.request.get(callback, { maxRedirects: 0 })).headers().location).toMatch(/#code=/);
  await page.goto(callback);
  expect(await alertOn(page)).toMatch(/was used already/);
  await page.context().addCookies(cookies);
  await page.goto(callback);
  expect(await alertOn(page)).toMatch(/provider did not sign you in: invalid_grant/);
  expect(await listed(hub, "tokens")).toHaveLength(2);
});

test("the CLI signs in through a browser, and its session works on every replica", async ({
  sandbox,
  page,
  postgres,
}) => {
  const [first, second] = await startReplicas(sandbox, await postgres.database(), 2, (await company(sandbox)).args);
  await withClusters(first);
  const login = async (account, ...args) => {
    const { program, url } = await startLogin(sandbox, ...args);
    await page.goto(url);
    const [back] = await Promise.all([
      page.waitForRequest((request) => request.url().includes(`:${new URL(url).searchParams.get("port")}/?`)),
      page.getByRole("link", { name: account }).click(),
    ]);
    return { ...(await program.ended), code: new URL(back.url()).searchParams.get("code") };
  };
  expect(await login("outsider", `--hub=${first.url}`)).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("You are in sales"),
  });
  expect((await login("admin", `--hub=${first.url}`)).stderr).toMatch(/as admin@example.com, admin, until/);
  const { stderr, code } = await login("payments");
  expect(stderr).toMatch(/viewer of team=payments, until .* Saved in (\S+)\.\n/);
  expect((await fleetstat(sandbox, ["get", "clusters", "-o", "name"])).stdout).toBe("cluster/payments-1\n");
  expect((await fleetstat(sandbox, ["delete", "cluster", "payments-1"])).stderr).toMatch(
    /your groups make you a viewer/,
  );
  expect((await first.fetch("/api/sign-in/token", "POST", { code, verifier: "guess" })).status).toBe(401);

  const { token } = JSON.parse(readFileSync(/Saved in (\S+)\.\n/.exec(stderr)[1], "utf8"));
  await expect
    .poll(async () =>
      (await (await second.fetch("clusters", "GET", undefined, token)).json()).items.map(({ name }) => name),
    )
    .toEqual(["payments-1"]);
});

test("a code for a terminal is of no use without its verifier, and a sign-in can end on another replica", async ({
  sandbox,
  page,
  postgres,
}) => {
  const port = await freePort();
  const args = [...(await company(sandbox)).args, `--public-url=http://127.0.0.1:${port}`];
  const [first, second] = await startReplicas(sandbox, await postgres.database(), 2, args);
  const challenge = createHash("sha256").update("verifier").digest("base64url");
  const callback = await callbackFor(page, first, "admin", `?port=5000&challenge=${challenge}`);
  const back = await page.request.get(callback.replace(String(port), second.port), { maxRedirects: 0 });
  const code = new URL(back.headers().location).searchParams.get("code");
  const collect = async (verifier) => (await first.fetch("/api/sign-in/token", "POST", { code, verifier })).status;
  expect([await collect(challenge), await collect("verifier"), await collect("verifier")]).toEqual([401, 200, 401]);
});

test("a client that lacks the scope groups, which its provider lists, signs in from the page and from the CLI", async ({
  sandbox,
  page,
}) => {
  const { args } = await company(sandbox, {
    client: { scope: "openid profile email" },
    configuration: {
      scopes: ["openid", "profile", "email", "groups"],
      claims: { openid: ["sub"], email: ["email"], profile: ["name", "groups"] },
    },
  });
  const hub = await TestHub.start(sandbox, args);
  await signInAs(page, hub.url, "admin");
  await page.getByRole("button", { name: "Sign out" }).waitFor();

  const { program, url } = await startLogin(sandbox, `--hub=${hub.url}`);
  await page.goto(url);
  await page.getByRole("link", { name: "admin" }).click();
  expect((await program.ended).stderr).toMatch(/as admin@example.com, admin, until/);
});

test("a provider that hangs gets our own page, and an error in the terminal", async ({ sandbox, page }) => {
  const { args } = await company(sandbox, { middleware: () => new Promise(() => {}) });
  const hub = await TestHub.start(sandbox, args);
  const { program, url } = await startLogin(sandbox, `--hub=${hub.url}`);
  await Promise.all([page.goto(`${hub.url}/api/sign-in/start`), fetch(url)]);
  const cause = /provider gave no answer within 8 s.*check issuer/;
  expect(await alertOn(page)).toMatch(cause);
  expect(await program.ended).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
});

test("a hub with no provider says so, and one whose provider is away still starts", async ({ sandbox, hub }) => {
  expect((await fleetstat(sandbox, ["login", "--sso", `--hub=${hub.url}`])).stderr).toMatch(/this hub has no signIn/);
  const signIn = { issuer: `http://127.0.0.1:${await freePort()}`, clientId: "fleetstat", grants: GRANTS };
  const cutOff = await TestHub.start(sandbox, [`--config=${writeConfig(sandbox.path("config.yaml"), { signIn })}`]);
  const response = await fetch(`${cutOff.url}/api/sign-in/start`);
  expect([response.status, await response.text()]).toEqual([
    503,
    expect.stringMatching(/cannot read the provider.*ECONNREFUSED/),
  ]);
});
