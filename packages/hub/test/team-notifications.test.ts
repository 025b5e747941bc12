import { HOUR, MINUTE, parseSelector } from "@fleetstat/core/model";
import { expect } from "vitest";
import { test } from "./clocked-hub.ts";
import { having, inShort, PAGER, sent, taken } from "./notifying.ts";

const TEAM = { ...PAGER, id: "team", namespaceSelector: parseSelector("team!=b") };

/** Each namespace has a problem, and so has a node. */
function withTeams(teams) {
  const entries = Object.entries(teams).map(([name, team]) => [
    name,
    { requested: {}, limits: {}, labels: team && { team } },
  ]);
  const problems = Object.keys(teams).map((name) => `Warning deployment/${name}/web`);
  return { ...having("Warning node/a", ...problems), namespaces: Object.fromEntries(entries) };
}

test("a team's receiver hears only of its namespaces, with their labels, and of one that becomes its own", async ({
  hub,
}) => {
  const lease = await hub.join("edge", withTeams({ shop: "a", ml: "b", unknown: undefined }));
  await hub.pass(MINUTE);
  expect((await taken(hub, TEAM)).map((each) => [inShort(each), each.problem.namespaceLabels])).toEqual([
    ["opened Warning deployment/shop/web", { team: "a" }],
  ]);
  await hub.report(lease, withTeams({ shop: "b", ml: "a" }));
  await hub.pass(MINUTE);
  expect(await sent(hub, TEAM)).toEqual(["opened Warning deployment/ml/web"]);
  await hub.report(lease, withTeams({ ml: "a" }));
  expect(await sent(hub, TEAM)).toEqual(["resolved Warning deployment/shop/web"]);
});

test("a namespace's silence holds back its own problems until it ends, and no others", async ({ hub }) => {
  const lease = await hub.join("edge", withTeams({}));
  await hub.events();
  await hub.backend.operatorWrites.silence("edge", { forMs: HOUR, namespace: "shop" }, "on call");
  expect(await hub.events()).toEqual(["Silenced: namespace/shop: until 2030-01-01 01:00 UTC; by on call"]);
  await hub.report(lease, withTeams({ shop: "a", ml: "b" }));
  await hub.pass(HOUR - 1);
  expect((await sent(hub)).sort()).toEqual(["opened Warning deployment/ml/web", "opened Warning node/a"]);
  await hub.events();
  await hub.pass(1);
  expect(await hub.events()).toEqual(["SilenceEnded: namespace/shop: its problems are announced again"]);
  expect(await sent(hub)).toEqual(["opened Warning deployment/shop/web"]);
});
