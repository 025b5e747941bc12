/** Calls every route that a hub describes, for the tests of who may see what. */

import { dayOf, showDay } from "@fleetstat/core/model";
import { until } from "@fleetstat/demo/local";
import type { TestHub } from "./fleetstat.ts";

export interface Route {
  /** `get /api/v1/nodes` */
  name: string;
  method: string;
  path: string;
  summary: string;
  security?: unknown[];
  parameters?: { name: string; in: string }[];
}

export interface RouteAnswer {
  status: number;
  text: string;
}

const POD = { namespace: "mine", spec: { containers: [{ name: "app" }] } };

/** What each route needs to answer at all. One that is missing here and needs something fails the test. */
const SAMPLES: Record<string, { query?: string; body?: unknown }> = {
  "get /api/v1/fleet/groups": { query: "by=team" },
  "get /api/v1/nodes/groups": { query: "by=zone" },
  "get /api/v1/namespaces/groups": { query: "by=team" },
  "get /api/v1/usage": { query: `until=${showDay(dayOf(Date.now()) - 1)}&daily=true` },
  "post /api/v1/fit": { body: POD },
  "post /api/v1/fit/application": { body: { workloads: [{ ...POD, kind: "pod", name: "a", replicas: 1 }] } },
  "post /api/v1/whatif": { body: { action: "lose", kind: "node", names: ["a"] } },
  "post /api/v1/whatif/peak": { body: {} },
  "post /api/v1/whatif/cluster": { body: { name: "mine", into: ["mine-2"] } },
  "post /api/v1/size": { body: {} },
};

/** Between two reads times and ages move, history grows at its end, and a code is new. */
function steady(text: string): string {
  const cut = (_key: string, value: { stepSeconds?: number; items: unknown[] } | null): unknown =>
    value?.stepSeconds ? { ...value, items: value.items.slice(0, 5) } : value;
  const whole = text.startsWith("{") ? JSON.stringify(JSON.parse(text, cut)) : text;
  return whole.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z|fst_[\w-]+|(?<=_age_seconds\{.*\} ).*/g, "");
}

export async function routesOf(hub: TestHub): Promise<Route[]> {
  const response = await fetch(`${hub.url}/api/openapi.json`);
  const { paths } = (await response.json()) as { paths: Record<string, Record<string, Pick<Route, "summary">>> };
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ name: `${method} ${path}`, method, path, ...operation })),
  );
  return [...described, { name: "get /metrics", method: "get", path: "/metrics", summary: "" }];
}

export async function call(
  hub: TestHub,
  token: string,
  { name, method, path }: Route,
  { cluster = "mine", query = "" } = {},
): Promise<RouteAnswer> {
  const sample = SAMPLES[name] ?? {};
  const url = `${path.replace(/\{\w+\}/, cluster)}?${[sample.query, query].filter(Boolean).join("&")}`;
  // A walk of every route can use up a token's plans.
  const response = await until(async () => {
    const answer = await hub.fetch(url, method.toUpperCase(), sample.body, token);
    return answer.status === 429 ? undefined : answer;
  });
  if (!response.headers.get("content-type")?.includes("event-stream"))
    return { status: response.status, text: steady(await response.text()) };
  await response.body?.cancel();
  return { status: response.status, text: "" };
}

/** By the name of each route. */
export async function callAll(hub: TestHub, token: string, routes: Route[]): Promise<Record<string, RouteAnswer>> {
  const answers: Record<string, RouteAnswer> = {};
  for (const route of routes) answers[route.name] = await call(hub, token, route);
  return answers;
}

/** What each way of naming a cluster, or a label of one, is answered with. The name itself is left out. */
export async function callNaming(hub: TestHub, token: string, route: Route, name: string): Promise<RouteAnswer[]> {
  const takes = (parameter: string): unknown =>
    route.parameters?.some((each) => each.name === parameter && each.in === "query");
  const asks = [
    route.path.includes("{") && { cluster: name },
    takes("cluster") && { query: `cluster=${name}` },
    takes("clusters") && { query: `clusters=mine,${name}` },
    takes("labelSelector") && { query: `labelSelector=${name}` },
    takes("namespace") && { query: `namespace=${name}` },
    takes("namespaceSelector") && { query: `namespaceSelector=team=${name}` },
  ];
  const answers: RouteAnswer[] = [];
  for (const ask of asks.filter((each): each is object => Boolean(each))) {
    const { status, text } = await call(hub, token, route, ask);
    answers.push({ status, text: text.replaceAll(name, "NAME") });
  }
  return answers;
}

/** Returns the way to read a stream until it has named something. That resolves to all that came meanwhile. */
export async function watchAs(hub: TestHub, token: string): Promise<(name: string) => Promise<string>> {
  const { body } = await hub.fetch("watch", "GET", undefined, token);
  const stream = body?.pipeThrough(new TextDecoderStream()).getReader();
  hub.sandbox.defer(async () => stream?.cancel().catch(() => {}));
  return async (name) => {
    let text = "";
    while (!text.includes(name)) text += (await stream?.read())?.value ?? ended();
    return text;
  };
}

function ended(): never {
  throw new Error("the stream has ended");
}
