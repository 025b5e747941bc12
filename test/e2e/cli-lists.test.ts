/** A list says what it holds, and holds all of it. */

import { createServer } from "node:http";
import { node, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { printed } from "../harness/listings.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";
import { test } from "../harness/testing.ts";

test("an empty label and a missing one are two groups with two names", async ({ hub }) => {
  await joinedAgent(hub, "blank", [node("a")], { labels: { env: "" } });
  await joinedAgent(hub, "bare", [node("a")]);
  const rows = (await printed(hub, "get", "fleet", "--by", "env", "--no-headers")).trim().split("\n");
  expect(rows.map((row) => row.split(" ")[0]).slice(0, 2)).toEqual(["<empty>", "<none>"]);
});

test("a long CSV has each row once, though the last ones fail while it is read", async ({ hub, sandbox }) => {
  const names = Array.from({ length: 4500 }, (_, index) => `n${10_000 + index}`);
  const withDown = (count) =>
    statusOf(
      names.map((name, index) =>
        node(name, { conditions: { Ready: index >= names.length - count ? "False" : "True" } }),
      ),
      "eu",
    );
  const agent = await joinedAgent(hub, "eu", withDown(0));
  let pages = 0;
  const meddler = createServer(async (request, response) => {
    if (request.url.includes("continue=")) await agent.report(withDown(10 * ++pages));
    const answer = await hub.fetch(request.url);
    response.writeHead(answer.status, { "content-type": "application/json" }).end(await answer.text());
  });
  const csv = await printed(
    hub,
    "get",
    "nodes",
    "-o",
    "csv",
    `--hub=http://127.0.0.1:${await sandbox.listen(meddler)}`,
  );
  const listed = csv
    .trim()
    .split(/\r?\n/)
    .slice(1)
    .map((line) => line.split(",")[2]);
  expect(pages).toBeGreaterThan(0);
  expect(listed.toSorted()).toEqual(names);
  expect(listed[0]).not.toBe(names[0]);
});

test("a node shows its own labels and taints", async ({ hub }) => {
  const taints = [{ key: "gpu", value: "a100", effect: "NoSchedule" }];
  await joinedAgent(hub, "eu", [node("a", { labels: { disk: "ssd" }, spec: { taints } })], { labels: { env: "prod" } });
  expect(await printed(hub, "describe", "node", "a")).toMatch(/Labels: +disk=ssd,.*\nTaints: +gpu=a100:NoSchedule\n/);
  expect(await printed(hub, "get", "nodes", "-o", "wide", "-L", "disk,env")).toMatch(
    /TAINTS .* DISK +ENV\n.* gpu=a100:NoSchedule .* ssd +prod\n/,
  );
});

test("-l on namespaces points to their own selector, and what is missing is named in plain words", async ({ hub }) => {
  await joinedAgent(hub, "eu", [node("a")]);
  expect((await hub.cli("get", "ns", "-l", "team=a")).stderr).toMatch(/-l selects clusters.*--namespace-selector/);
  const messageOf = async (path) => (await (await hub.fetch(path)).json()).message;
  expect(await messageOf("namespaces/groups")).toMatch(/by: is required$/);
  expect(await messageOf("nodes/groups")).toMatch(/by: is required; give one of .*pool/);
  expect(await hub.cli("label", "cluster", "eu", "env=a", "env=b")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"env" is given twice'),
  });
});
