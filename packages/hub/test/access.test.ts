import { NAMESPACES } from "@fleetstat/core/lists";
import { node, statusOf } from "@fleetstat/demo/local";
import { expect } from "vitest";
import { groupsIn, mergeClaims, nameIn } from "../src/auth/claims.ts";
import { grantsOf } from "../src/auth/grants.ts";
import { Principals } from "../src/auth/principals.ts";
import { OFFLINE_AFTER_MS, test } from "./clocked-hub.ts";

const [OF_A, OF_B] = ["a", "b"].map((team) => ({ role: "viewer", selector: `team=${team}` }));
const ON_CALL = { role: "oncall", namespaceSelector: "team=a" };

test.for([
  [["sales"], []],
  [["a"], [OF_A]],
  [
    ["a", "b"],
    [OF_A, OF_B],
  ],
  [["a", "audit"], [{ role: "viewer" }]],
  [["a", "platform"], [{ role: "admin" }]],
  [
    ["audit", "pager"],
    [ON_CALL, { role: "viewer" }],
  ],
])("the grants of %j add up", ([groups, held]) => {
  const grants = [
    { group: "a", ...OF_A },
    { group: "b", ...OF_B },
    { group: "audit", role: "viewer" },
    { group: "pager", ...ON_CALL },
    { group: "platform", role: "admin" },
  ];
  expect(grantsOf(groups, grants)).toStrictEqual(held);
});

test("groups are found under a plain name, a URL or a path, and a name is never an unverified address", () => {
  const claims = { groups: "one", "https://example.com/groups": ["a", 1], realm_access: { roles: ["b"] } };
  const names = ["groups", "https://example.com/groups", "realm_access.roles", "constructor"];
  expect(names.map((name) => groupsIn(claims, name))).toEqual([["one"], ["a"], ["b"], undefined]);
  expect(nameIn({ sub: "1", email: "boss@example.com", email_verified: false, name: "x\u001b" })).toBe("x\\u001b");
});

const email = "boss@example.com";
test.for([
  [{ email, email_verified: true }, {}, [email], email],
  [{ email, email_verified: "true" }, {}, [email], email],
  [{ email, xms_edov: true }, {}, [email], email],
  [{}, { email, email_verified: true }, [email], email],
  [{ email }, { email, email_verified: true }, [email], email],
  [{ email }, {}, undefined, email],
  [{ email_verified: true }, { email }, undefined, email],
  [{ email }, { email: "own@example.com", email_verified: true }, undefined, email],
  [{ email, email_verified: false }, {}, undefined, "1"],
  [{ email, email_verified: "false" }, {}, undefined, "1"],
  [{}, { email, email_verified: false }, undefined, "1"],
  [{ email }, { email_verified: "false" }, undefined, "1"],
  [{ email_verified: true }, { email, email_verified: false }, undefined, "1"],
  [{ email, email_verified: false }, { email, email_verified: true }, undefined, "1"],
])("with the ID token %j and UserInfo %j, grants by address go to %j", ([idToken, userInfo, groups, name]) => {
  const claims = mergeClaims({ sub: "1", ...idToken }, userInfo);
  expect([groupsIn(claims, "email"), nameIn(claims)]).toEqual([groups, name]);
});

test("the place at which a long scan pauses is never in a hidden cluster", async ({ hub }) => {
  const names = Array.from({ length: 51 }, (_, index) => `mine-${index}`);
  for (const name of names) await hub.enrol(name, name, { labels: { team: "a" } });
  const many = Array.from({ length: 20_500 }, (_, index) => [`n${index}`, { requested: {}, limits: {} }]);
  await hub.join("hidden", { ...statusOf([node("a")], "hidden"), namespaces: Object.fromEntries(many) });
  const firstPage = (view) => view.entries(NAMESPACES, { limit: 10, name: "none" }, new AbortController().signal);
  expect((await firstPage(hub.backend.view)).continue).toBeDefined();
  expect(await firstPage(await hub.viewOf({ selector: "team=a" }))).toEqual({ items: [] });
});

test.for([
  ["env!=prod", ["by-operator", "by-token"]],
  ["env notin (prod,dev)", ["by-operator"]],
  ["env", ["by-operator", "by-token", "prod"]],
  ["env!=prod,tier!=edge", []],
  ["constructor!=x", []],
])("a scope of %s needs an admin to have set each of its keys", async ([selector, seen], { hub }) => {
  await hub.enrol("by-token", "by-token", { labels: { env: "dev" } });
  await hub.enrol("prod", "prod", { labels: { env: "prod" } });
  for (const name of ["by-operator", "unlabelled"]) await hub.enrol(name);
  await hub.backend.operatorWrites.label("by-operator", { env: "staging" }, "admin");
  const view = await hub.viewOf({ selector });
  expect([view.names(), view.total().clusters.total]).toEqual([seen, seen.length]);
});

test("a stored token with !key still signs in, and sees no cluster", async ({ hub }) => {
  const { engine, tokens, sessions, view } = hub.backend;
  await hub.enrol("edge");
  const { token } = await tokens.create({ role: "viewer" });
  await engine.db.updateTable("tokens").set({ selector: "!restricted" }).where("role", "=", "viewer").execute();
  const { scopes } = await new Principals(tokens, sessions, { current: {} }).identify({ kind: "token", secret: token });
  expect((await view.within(scopes)).names()).toEqual([]);
});

test("nor is it ever in another team's namespace", async ({ hub }) => {
  const entry = (team) => ({ requested: {}, limits: {}, labels: { team } });
  const many = Array.from({ length: 20_500 }, (_, index) => [`n${index}`, entry("b")]);
  await hub.join("shared", {
    ...statusOf([node("a")], "shared"),
    namespaces: { ...Object.fromEntries(many), own: entry("a") },
  });
  const view = await hub.viewOf({ namespaceSelector: "team=a" });
  const page = await view.entries(NAMESPACES, { limit: 10 }, new AbortController().signal);
  expect(page.items.map(({ name }) => name)).toEqual(["own"]);
  expect(Buffer.from(page.continue ?? "", "base64url").toString()).not.toMatch(/ n\d/);
});

test("someone with a cluster and a team has the first whole, and is told when the team's problems may be stale", async ({
  hub,
}) => {
  const status = (name) => ({
    ...statusOf([node("a")], name),
    namespaces: { own: { requested: {}, limits: {}, labels: { team: "a" } } },
  });
  const lease = await hub.join("shared", status("shared"));
  await hub.join("lab", status("lab"));
  await hub.backend.operatorWrites.label("lab", { env: "dev" }, "admin");
  await hub.disconnect(lease);
  await hub.pass(OFFLINE_AFTER_MS);
  const view = await hub.viewOf({ selector: "env=dev" }, { namespaceSelector: "team=a" });
  expect(view.clusters({ limit: 5 }).items.map(({ partial, status }) => [partial, Boolean(status)])).toEqual([
    [undefined, true],
    [true, false],
  ]);
  expect(view.problems({ limit: 5 })).toMatchObject({ items: [], uncertainIn: ["shared"] });
});
