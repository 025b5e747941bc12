/** Signing in and out of the page, and adding a cluster. */

import { node } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { TestHub } from "../harness/fleetstat.ts";
import { signIn, test } from "../harness/page.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

test("a name that is in use or revoked and a label with a space are refused, and a double click makes one token", async ({
  page,
  hub,
}) => {
  await joinedAgent(hub, "eu", [node("a")]);
  await joinedAgent(hub, "old", [node("a")]);
  await hub.api("clusters/old/revoke", "POST");
  const made = async () => (await hub.api("tokens")).items.filter(({ name }) => name);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Add a cluster" }).click();
  const ask = async (name, labels) => {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Labels").fill(labels);
    await page.getByRole("button", { name: "Make the join command" }).dblclick();
  };

  await ask("eu", "");
  await page.getByText(/A cluster named eu exists already.*--name eu --replace/).waitFor();
  await ask("old", "");
  await page.getByText(/The cluster old was revoked.*--name old --replace/).waitFor();
  await ask("edge", "team=data platform");
  await page.getByText('"data platform" is not a valid label value').waitFor();
  expect(await made()).toEqual([]);

  await ask("edge", "env = prod, team=data");
  await page.getByText("Waiting for its agent").waitFor();
  await page.getByRole("button", { name: "Make the join command" }).click();
  await page.getByText("Waiting for its agent").waitFor();
  expect(await made()).toMatchObject([{ name: "edge", labels: { env: "prod", team: "data" } }]);
});

test("a viewer is told who can add a cluster, and a sign-in link works in the open tab, once", async ({
  page,
  hub,
}) => {
  await signIn(page, hub, await hub.token({ role: "viewer" }));
  await page.goto(`${hub.url}/#/add`);
  await page.getByText("Only an admin can add a cluster").waitFor();

  const link = `${hub.url}/#code=${(await hub.api("sign-in-codes", "POST")).code}`;
  await page.goto(link);
  await page.getByRole("link", { name: "Add a cluster" }).waitFor();
  expect(page.url()).toBe(`${hub.url}/#/`);
  await page.goto(link);
  await page.getByText(/You are signed in as before. This link has been used/).waitFor();
});

test("a token that ends takes the fleet off the page, and the form says why", async ({ page, hub }) => {
  await joinedAgent(hub, "eu", [node("a")]);
  const viewer = await hub.api("tokens", "POST", { role: "viewer" });
  await signIn(page, hub, viewer.token);
  await page.getByRole("link", { name: "eu", exact: true }).waitFor();
  await hub.api(`tokens/${viewer.id}`, "DELETE");
  await hub.api("clusters/eu/labels", "PATCH", { env: "prod" });
  // A panel can show the same refusal just before the form does.
  await page.getByLabel("Token").waitFor();
  await page.getByText(/The session has ended.*its token was deleted/).waitFor();
  expect(await page.locator("table").count()).toBe(0);

  await page.getByLabel("Token").fill(hub.adminToken);
  await page.keyboard.press("Enter");
  await page.getByRole("table").getByText("env=prod").waitFor();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("two hubs on one host sign in and out apart", async ({ page, hub, sandbox }) => {
  const other = await TestHub.start(sandbox, [], sandbox.path("other"));
  await signIn(page, hub);
  const expectSignedIn = async ({ url }) => {
    await page.goto(url);
    await page.getByRole("heading", { name: "Fleet" }).waitFor();
  };
  const signOut = async () => {
    await page.getByRole("button", { name: "Sign out" }).click();
    await page.getByLabel("Token").waitFor();
  };

  await signIn(page, other);
  await expectSignedIn(hub);
  await signOut();
  await expectSignedIn(other);
  await signIn(page, hub);
  await expectSignedIn(other);
  await signOut();
  await expectSignedIn(hub);
});
