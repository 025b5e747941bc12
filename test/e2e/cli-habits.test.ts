/** What a kubectl user types without thinking. */

import { claim, FLEETSTAT, node, pod, quota, recordPast, Sandbox, statusOf } from "@fleetstat/demo/local";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fleetstat, TestHub } from "../harness/fleetstat.ts";
import { listed, printed } from "../harness/listings.ts";
import { joinedAgent } from "../harness/simulated-agent.ts";

const place = (pool, zone) => ({ "karpenter.sh/nodepool": pool, "topology.kubernetes.io/zone": zone });
const full = (key) => quota(key, { pods: "10" }, { pods: "10" });
const eu = statusOf(
  [
    node("a", { labels: place("web", "z1") }),
    node("gpu", { labels: place("ml", "z2"), resources: { "nvidia.com/gpu": "8" } }),
    pod("shop/web", { node: "a", requests: { cpu: "1" } }),
    pod("lab/train", { node: "gpu", requests: { "nvidia.com/gpu": "3" } }),
    ...["shop/q", "lab/q"].map(full),
    ...["shop/data", "lab/data"].map((key) => claim(key, "1Gi")),
  ],
  "eu",
);
eu.ephemeralVolumes["shop/web/cache"] = { used: "1Mi" };
const us = statusOf(
  [
    node("a", { labels: place("web", "z2") }),
    node("b", { labels: place("web", "z1"), conditions: { Ready: ["False", "\u001b[2J\nboom"] } }),
  ],
  "us",
);

/** No test changes this fleet, so they share it. */
const sandbox = new Sandbox();
let hub;
afterAll(() => sandbox.close());
beforeAll(async () => {
  const dataDir = sandbox.path("hub");
  await recordPast(dataDir, 0.1, () => ({ eu, us }));
  hub = await TestHub.start(sandbox, [], dataDir);
  await joinedAgent(hub, "us", us, { labels: { env: "dev" } });
  await joinedAgent(hub, "eu", eu, { labels: { env: "prod", "example.com/tier": "gold" } });
});

const run = (line, ...more) => hub.cli(...line.split(" "), ...more);
const text = (line, ...more) => printed(hub, ...line.split(" "), ...more);
const lines = async (...args) => (await text(...args)).split("\n").slice(0, -1);
const cells = async (...args) => (await lines(...args)).map((line) => line.split(/ {3,}/));
const names = async (line) => (await lines(`${line} -o name`)).sort();

test.for([
  ["clusters", ["cluster/eu", "cluster/us"]],
  ["nodes", ["node/eu/a", "node/eu/gpu", "node/us/a", "node/us/b"]],
  ["namespaces", ["namespace/eu/lab", "namespace/eu/shop"]],
  ["quotas", ["quota/eu/lab/q", "quota/eu/shop/q"]],
  ["volumes", ["volume/eu/lab/data", "volume/eu/shop/data"]],
  ["volumes --ephemeral", ["volume/eu/shop/web/cache"]],
])("-o name of %s can be given back to get", async ([what, expected]) => {
  expect(await names(`get ${what}`)).toEqual(expected);
  expect(await names(`get ${expected.join(" ")}`)).toEqual(expected);
  expect(await names(`get ${expected[0]}`)).toEqual([expected[0]]);
});

test("-o jsonpath reads the JSON, and .metadata too", async () => {
  expect(await text("get clusters -o", "jsonpath={.items[*].metadata.name}")).toBe("eu us");
  expect(await text("get cluster/eu -o=jsonpath={.metadata.labels.example\\.com/tier}")).toBe("gold");
  expect(await text("get fleet -ojsonpath={.clusters.total}")).toBe("2");
  const template = '{range .items[?(@.ready==false)]}{.metadata.name}{"\\t"}{.metadata.labels.env}{"\\n"}{end}';
  expect(await text("get nodes -o", `jsonpath=${template}`)).toBe("b\tdev\n");
  expect(await text(`get nodes -o jsonpath-file=${sandbox.file("template", template)}`)).toBe("b\tdev\n");
  expect(JSON.parse(await text("get nodes -o jsonpath={.items}"))).toEqual((await hub.api("nodes")).items);
});

test("-o jsonpath with one name reads the object itself, unless it names .items", async () => {
  expect(await text("get node gpu -o jsonpath={.metadata.name}")).toBe("gpu");
  expect(await text("get pvc data -n lab -o jsonpath={.metadata.namespace}")).toBe("lab");
  expect(await text("get node gpu -o jsonpath={.items[0].pool}")).toBe("ml");
  expect(await text("get node a -o jsonpath={.cluster}")).toBe("eu us");
  expect(await text("get node a -o", 'jsonpath={.cluster}{"\\n"}')).toBe("eu\nus\n");
});

test("-o custom-columns has a row for each item, and <none> for what it lacks", async () => {
  expect(await cells("get clusters -o custom-columns=N:.metadata.name,T:.labels.example\\.com/tier")).toEqual([
    ["N", "T"],
    ["eu", "gold"],
    ["us", "<none>"],
  ]);
  const file = sandbox.file("columns", "NS NAME\nmetadata.namespace metadata.name\n");
  expect(await cells(`get pvc -n lab --no-headers -o custom-columns-file=${file}`)).toEqual([["lab", "data"]]);
});

test("an agent's text is no escape code in a template or a custom column", async () => {
  for (const format of ["jsonpath={..problems.*}", "jsonpath={.items}", "custom-columns=P:.problems.*"]) {
    const shown = await text(`get node b --no-headers -o ${format}`);
    expect(shown).toContain("boom");
    expect(shown.trimEnd()).not.toMatch(/\p{Cc}/u);
  }
  expect((await text("describe node b")).replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
});

test("--sort-by takes .metadata", async () => {
  const sorted = (what, path) => lines(`get ${what} -o name --sort-by ${path}`);
  expect((await sorted("nodes", ".metadata.name")).slice(2)).toEqual(["node/us/b", "node/eu/gpu"]);
  expect(await sorted("nodes a", "{.metadata.labels.env}")).toEqual(["node/us/a", "node/eu/a"]);
  expect(await sorted("clusters", "metadata.creationTimestamp")).toEqual(["cluster/us", "cluster/eu"]);
});

test("-L and --show-labels add the cluster's labels as the last columns", async () => {
  expect((await cells("get nodes gpu -L env,example.com/tier")).map((row) => row.slice(-2))).toEqual([
    ["ENV", "TIER"],
    ["prod", "gold"],
  ]);
  const [header, row] = await cells("get cluster eu -o wide -L env --show-labels");
  expect([header.indexOf("LABELS"), row.at(-1)]).toEqual([header.length - 1, "env=prod,example.com/tier=gold"]);
  expect(await text("get problems us --show-labels")).toMatch(/LABELS\nus .* env=dev\n/);
  const [plain] = await lines("get clusters -o csv");
  expect((await lines("get clusters -o csv -L env --show-labels"))[0]).toBe(`${plain},label_env`);
});

test("-L with a label that neither a node nor its cluster has says why its column is empty", async () => {
  expect(await run("get nodes -L example.com/tier,topology.kubernetes.io/zone,rack")).toMatchObject({
    status: 0,
    stderr: "-L shows the labels of each row and of its cluster, and none has rack.\n",
  });
  expect((await run("get clusters -L team")).stderr).toBe("");
});

test("-n narrows what has a namespace, -A does not, and both pass on what has none", async () => {
  expect(await names("get quotas -n shop")).toEqual(["quota/eu/shop/q"]);
  expect(await names("get pvc data -n lab")).toEqual(["volume/eu/lab/data"]);
  expect(await names("get persistentvolumeclaims -n lab")).toEqual(["volume/eu/lab/data"]);
  expect(await names("get volumes --ephemeral -n lab")).toEqual([]);
  expect(await names("get ns -n lab")).toEqual(["namespace/eu/lab"]);
  expect(await names("get quotas -n shop -A")).toHaveLength(2);
  expect(await text("get problems -n lab -o jsonpath={..subject}")).toBe("quota/lab/q");
  expect(await run("get nodes -A")).toMatchObject({ status: 0, stderr: "" });
  expect(await run("get nodes -n shop")).toMatchObject({ status: 0, stderr: expect.stringContaining("Ignoring -n") });
});

test.for([
  ["get clusters eu nowhere us", /^eu .*\nus /m],
  ["get cluster/nowhere cluster/us", /^us /m],
  ["get nodes gpu nowhere", /^eu +gpu /m],
  ["get problems us nowhere", /node\/b/],
  ["describe cluster eu nowhere us", /^Name: +eu\n[\s\S]*^Name: +us\n/m],
  ["describe node/nowhere node/us/a", /^Name: +a\nCluster: +us\n/],
])("%s reports the missing name, shows the rest and fails", async ([line, shown]) => {
  expect(await run(line)).toEqual({
    status: 1,
    stdout: expect.stringMatching(shown),
    stderr: expect.stringMatching(/^error: .*"nowhere".*\n$/),
  });
});

test("one name gives the object itself in JSON, and several a list", async () => {
  expect(JSON.parse(await text("get cluster/eu -o json"))).toMatchObject({ name: "eu" });
  expect(await listed(hub, "cluster/eu", "fc/us")).toMatchObject([{ name: "eu" }, { name: "us" }]);
  expect(JSON.parse(await text("describe clusters eu us -o json")).items).toHaveLength(2);
});

test("--version, and flags before the verb", async () => {
  expect(await fleetstat(sandbox, ["--version"])).toEqual(await fleetstat(sandbox, ["version"]));
  const flags = ["--hub", hub.url, `--token=${hub.adminToken}`, "-n", "shop"];
  expect((await fleetstat(sandbox, [...flags, "get", "quotas", "-o", "name"])).stdout).toBe("quota/eu/shop/q\n");
});

test("describe node needs --cluster only when several clusters have the name", async () => {
  expect(await text("describe node gpu")).toMatch(
    /Cluster: +eu\n[\s\S]*Pool: +ml\n[\s\S]*nvidia.com\/gpu +8 +3 \(37%\)/,
  );
  expect(await text("describe node b")).toMatch(/Status: +NotReady[\s\S]*Problems:\n +\w+ +node\/b .*boom/);
  expect(await text("describe node a --cluster us --refresh")).toMatch(/Zone: +z2\n[\s\S]*Problems: none/);
  expect(await run("describe node a")).toEqual({
    status: 1,
    stdout: "",
    stderr: expect.stringMatching(/eu, us; .*--cluster/),
  });
});

test("get nodes --pool and --zone", async () => {
  expect(await names("get nodes --pool ml")).toEqual(["node/eu/gpu"]);
  expect(await names("get nodes --pool web --zone z2")).toEqual(["node/us/a"]);
  expect((await cells("get nodes --by pool --zone z1"))[1].slice(0, 2)).toEqual(["web", "1/2"]);
});

test("when -l selects no cluster, it says that it selects clusters", async () => {
  for (const what of ["nodes", "nodes -o json", "fleet"])
    expect(await run(`get ${what} -l zone=z1`)).toMatchObject({
      status: 0,
      stderr: expect.stringContaining("-l selects clusters"),
    });
  expect((await run("get quotas -l env=dev")).stderr).toBe("No quotas found.\n");
});

test.for([
  [
    "get clusters",
    "problems_notice,cpu_untainted,memory_untainted,cpu_placeholders,memory_placeholders,silenced_until,silenced_by,silence_reason",
    "3,8,5,",
  ],
  ["get nodes", "as_of", "3,8,5,", ",taints"],
  ["get fleet --by env", "stale_nodes,cpu_untainted,memory_untainted,cpu_placeholders,memory_placeholders", "3,8,5,"],
  ["get nodes --by pool", "stale_nodes", "3,8,5,"],
  ["describe cluster eu", "architecture", "3,8,5,", ",taints"],
])("the CSV of %s has GPUs, after %s", async ([line, last, figures, end = ""]) => {
  const [header, ...rows] = await lines(`${line} -o csv`);
  expect(header).toMatch(new RegExp(`,${last},nvidia.com/gpu_requested(,nvidia.com/gpu_\\w+)*${end}$`));
  expect(rows.filter((row) => row.endsWith(`,${figures}`))).toHaveLength(1);
});

test("the CSV of get namespaces has GPUs after as_of, and then what is unused", async () => {
  const [header, ...rows] = await lines("get namespaces -o csv");
  expect(header).toMatch(/,as_of,nvidia.com\/gpu_requested,cpu_unused,\w+,memory_unused,\w+$/);
  expect(rows.filter((row) => row.endsWith(",3,,,,"))).toHaveLength(1);
});

test("get history --by cluster gives one series each", async () => {
  const series = await listed(hub, "history", "--by", "cluster");
  expect(series.map(({ cluster, items }) => [cluster, items[0].requested.pods])).toEqual([
    ["eu", "2"],
    ["us", "0"],
  ]);
  expect(await text("get history --by cluster -o csv")).toMatch(/^cluster,time,cpu_requested.*\n(eu,.*\n)+(us,.*\n)+$/);
});

test("completion knows the formats, cluster/NAME, several names and flags before the verb", async () => {
  const script = `fleetstat() { "${process.execPath}" "${FLEETSTAT}" "$@"; }
    source <(fleetstat completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _fleetstat; echo \${COMPREPLY[*]}`;
  const env = { HOME: sandbox.dir, FLEETSTAT_HUB: hub.url, FLEETSTAT_TOKEN: hub.adminToken };
  for (const [line, choices] of [
    ["get nodes -o json", "json jsonpath= jsonpath-file="],
    ["get nodes --output = n", "name"],
    ["get nodes --show", "--show-labels"],
    ["describe n", "node"],
    ["describe cluster/", "cluster/eu cluster/us"],
    ["delete cluster/eu ", "cluster/us"],
    ["get fc us ", "eu"],
    ["--hub http : //127.0.0.1 : 1 desc", "describe"],
    ["-l env = prod get no", "nodes"],
    ["--v", "--version"],
  ]) {
    const words = ["fleetstat", ...line.split(" ")];
    expect(await sandbox.run("bash", ["-c", script, "-", ...words], { env }), line).toBe(`${choices}\n`);
  }
});

test.for([
  ["get nodes -o xml", /choices are wide, json/],
  ["get nodes -o jsonpath", /what to print after jsonpath=/],
  ["get nodes -o jsonpath={.items[}", /-o jsonpath: expected an index/],
  ["get nodes -o custom-columns=NAME", /not HEADER:PATH/],
  ["get fleet -o name", /no names/],
  ["get fleet -L env", /not for totals/],
  ["get nodes -L a=b", /not a valid label key/],
  ["get cluster/eu node/a", /"node\/a" is not clusters\/NAME/],
  ["get cluster/", /cannot be empty/],
  ["get clusters --pool web", /only for nodes/],
  ["get history --by env", /--by cluster/],
  ["describe node", /name a node/],
  ["--hub x gte", /unknown command 'gte'/],
])("%s is wrong usage", async ([line, cause]) => {
  expect(await run(line)).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(cause) });
});
