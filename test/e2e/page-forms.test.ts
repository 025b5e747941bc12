/** A form keeps what was typed, acts once, and shows an error only while it is true. */

import { container, node, object, ReplayServer, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { Gateway } from "../harness/gateway.ts";
import { eventsOf } from "../harness/listings.ts";
import { column, signIn, test } from "../harness/page.ts";
import { workload } from "../harness/placement/random-applications.ts";
import { joinedAgent, SimulatedAgent } from "../harness/simulated-agent.ts";

const idOf = (uid) => object("Namespace", "kube-system", { metadata: { uid } });

test("a silence that fails keeps its form, Cancel ends its error, and a double click saves once", async ({
  page,
  hub,
  sandbox,
}) => {
  await joinedAgent(hub, "eu", [node("a")]);
  const gateway = await Gateway.start(sandbox, hub.port);
  await signIn(page, { url: gateway.url, adminToken: hub.adminToken });
  await page.getByRole("link", { name: "eu", exact: true }).click();
  const form = page.getByRole("form", { name: "Silence" });
  const fill = async () => {
    await page.getByRole("button", { name: "Silence…" }).click();
    await form.getByLabel("Announce no new problem for").selectOption("8 hours");
    await form.getByLabel("Reason").fill("kernel upgrade");
  };

  gateway.fails = ({ method }) => method !== "GET";
  await fill();
  await form.getByRole("button", { name: "Silence" }).click();
  await form.getByRole("alert").waitFor();
  expect(await form.getByLabel("Reason").inputValue()).toBe("kernel upgrade");
  await form.getByRole("button", { name: "Cancel" }).click();
  await fill();
  expect(await page.getByRole("alert").count()).toBe(0);

  gateway.fails = () => false;
  gateway.asked.length = 0;
  await form.getByRole("button", { name: "Silence" }).evaluate((button) => [button.click(), button.click()]);
  await page.getByRole("button", { name: "End the silence" }).waitFor();
  expect(gateway.asked.filter((path) => path.includes("silence"))).toHaveLength(1);
  expect(await eventsOf(hub, { type: "Silenced" })).toHaveLength(1);
  expect((await hub.cli("describe", "cluster", "eu")).stdout).toContain("for 8h more");
  await page.getByRole("link", { name: "Fleet", exact: true }).click();
  await page.getByText(/Silenced for 8h more/).waitFor();
});

test("fit keeps numbers out of a manifest, takes clusters' names, and drops an error once the hub is back", async ({
  page,
  hub,
  sandbox,
}) => {
  for (const name of ["eu", "us"])
    await hub.startAgent(name, await ReplayServer.start(sandbox, [node("a"), idOf(name)]));
  await Promise.all([hub.until("eu"), hub.until("us")]);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Fit" }).click();
  await page.getByLabel("Namespace").fill("elsewhere");
  await page.getByRole("spinbutton", { name: "Replicas" }).fill("50");
  await page.getByRole("button", { name: "Manifest" }).click();
  const web = workload("Deployment", "default/web", 2, { containers: [container("app", { cpu: "1" })] });
  await page.locator("textarea").fill(JSON.stringify(web));
  await page.getByLabel("Clusters").fill("us");
  await page.keyboard.press("Enter");
  await page.getByText(/^For deployment\S+web, on us\./).waitFor();
  expect([await column(page, "Cluster"), await column(page, "Fits")]).toEqual([["us"], ["Yes"]]);

  await page.getByRole("spinbutton", { name: "Replicas" }).fill("50");
  await page.keyboard.press("Enter");
  await page.getByText("with 50 replicas instead of its own").waitFor();
  expect(await column(page, "Fits")).toEqual(["No"]);

  await hub.program.stop("SIGKILL");
  await page.getByText("The hub was lost").waitFor();
  await page.keyboard.press("Enter");
  const error = page.locator("form").getByRole("alert");
  await error.waitFor();
  await hub.start();
  await error.waitFor({ state: "detached" });
});

test("a join command outlasts Back and a later mistake, and its agent's refusal is shown", async ({
  page,
  hub,
  sandbox,
}) => {
  await joinedAgent(hub, "eu", [node("a")]);
  await signIn(page, hub);
  await page.getByRole("link", { name: "Add a cluster" }).click();
  const ask = async (name, labels) => {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Labels").fill(labels);
    await page.keyboard.press("Enter");
  };
  await ask("edge", "env=a");
  const command = await page.locator("pre").innerText();

  await ask("other", "env=a,env=b");
  await page.getByText('The label "env" is given twice').waitFor();
  expect(await page.locator("pre").innerText()).toBe(command);
  await page.getByRole("link", { name: "Problems", exact: true }).click();
  await page.goBack();
  expect(await page.locator("pre").innerText()).toBe(command);

  const [, joinToken] = /FLEETSTAT_TOKEN=(\S+)/.exec(command);
  const join = (id) =>
    new SimulatedAgent(sandbox, { url: hub.url, name: "edge", status: statusOf([node("a")], id), joinToken });
  const wrong = join("eu");
  await page.getByText(/Its agent was refused .*already/).waitFor();
  await wrong.stop();
  join("edge");
  await page.getByText("Connected").waitFor();
});
