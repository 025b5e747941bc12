import { parseSelector } from "@fleetstat/core/model";
import { node, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { groupsIn, nameIn } from "../src/auth/claims.ts";
import { accessOf } from "../src/auth/grants.ts";
import { NAMESPACE_LIST } from "../src/fleet/entry-lists.ts";
import { test } from "./clocked-hub.ts";

test.for([
  [["sales"], undefined],
  [["a"], { role: "viewer", selectors: ["team=a"] }],
  [["a", "b"], { role: "viewer", selectors: ["team=a", "team=b"] }],
  [["a", "audit"], { role: "viewer" }],
  [["a", "platform"], { role: "admin" }],
])("the grants of %j add up", ([groups, access]) => {
  const grants = [
    ...["a", "b"].map((group) => ({ group, role: "viewer", selector: `team=${group}` })),
    { group: "audit", role: "viewer" },
    { group: "platform", role: "admin" },
  ];
  expect(accessOf(groups, grants)).toStrictEqual(access);
});

test("groups are found under a plain name, a URL or a path, and a name is never an unverified address", () => {
  const claims = { groups: "one", "https://example.com/groups": ["a", 1], realm_access: { roles: ["b"] } };
  const names = ["groups", "https://example.com/groups", "realm_access.roles", "constructor"];
  expect(names.map((name) => groupsIn(claims, name))).toEqual([["one"], ["a"], ["b"], undefined]);
  expect(nameIn({ sub: "1", email: "boss@example.com", email_verified: false, name: "x\u001b" })).toBe("x\\u001b");
});

test("the place at which a long scan pauses is never in a hidden cluster", async ({ hub }) => {
  const names = Array.from({ length: 51 }, (_, index) => `mine-${index}`);
  for (const name of names) await hub.enrol(name, name, { labels: { team: "a" } });
  const many = Array.from({ length: 20_500 }, (_, index) => [`n${index}`, { requested: {}, limits: {} }]);
  await hub.join("hidden", { ...statusOf([node("a")], "hidden"), namespaces: Object.fromEntries(many) });
  const firstPage = (view) => view.entries({ limit: 10, name: "none" }, NAMESPACE_LIST, new AbortController().signal);
  expect((await firstPage(hub.backend.view)).continue).toBeDefined();
  expect(await firstPage(hub.backend.view.within([parseSelector("team=a")]))).toEqual({ items: [] });
});
