import { chmodSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { tool } from "@fleetstat/demo/local";
import yaml from "js-yaml";
import { expect } from "vitest";
import { version } from "../../package.json";
import { readConfig } from "../../packages/hub/src/config/read.ts";
import { ROOT } from "../harness/fleetstat.ts";
import { AGENT_VALUES, chart, helmEnv, render, sets } from "../harness/helm.ts";
import { test } from "../harness/testing.ts";

const CHARTS = [["hub"], ["agent", ...AGENT_VALUES]];
const objectOf = (manifests, kind) => yaml.loadAll(manifests).find((item) => item?.kind === kind);
const podOf = (manifests) => objectOf(manifests, "Deployment").spec.template.spec;

test("rendering is deterministic, and wrong values are refused by name", async ({ sandbox, plane }) => {
  for (const [name, ...args] of [["hub"], ["agent", ...AGENT_VALUES, ...sets("joinToken=t")]]) {
    expect(await render(sandbox, name, ...args)).toBe(await render(sandbox, name, ...args));
    await expect(render(sandbox, name, ...args, ...sets("imagee.tag=1"))).rejects.toThrow(/imagee' not allowed/);
  }
  await expect(render(sandbox, "hub", ...sets("replicas=2"))).rejects.toThrow(/several replicas need PostgreSQL/);
  const monitoring = sets(
    "serviceMonitor.enabled=true",
    "serviceMonitor.labels.release=p",
    "prometheusRule.enabled=true",
    "tls.plainHttp=true",
  );
  await expect(render(sandbox, "hub", ...monitoring)).rejects.toThrow(/needs tokens.existingSecret/);
  expect(
    yaml
      .loadAll(await render(sandbox, "hub", ...monitoring, ...sets("tokens.existingSecret=t")))
      .filter(({ apiVersion }) => apiVersion.startsWith("monitoring")),
  ).toMatchObject([
    { kind: "PrometheusRule", spec: { groups: [{ name: "fleetstat" }] } },
    {
      kind: "ServiceMonitor",
      metadata: { labels: { release: "p" } },
      spec: { endpoints: [{ authorization: { credentials: { name: "t" } } }] },
    },
  ]);
  const replicated = await render(
    sandbox,
    "hub",
    ...sets("replicas=3", "database.existingSecret=db", "crds.install=false"),
    "-n",
    "default",
  );
  expect(replicated).toMatch(/FLEETSTAT_DATABASE_URL[\s\S]*name: "db"/);
  const kinds = await plane.kubectl(["apply", "--dry-run=server", "-f", "-"], replicated);
  expect([kinds.includes("poddisruptionbudget"), kinds.includes("persistentvolumeclaim")]).toEqual([true, false]);
  expect(await render(sandbox, "hub")).toMatch(/--tls=auto[\s\S]*scheme: HTTPS/);
  expect(await render(sandbox, "hub", ...sets("tls.existingSecret=mine"))).toMatch(
    /--tls-cert=\/tls\/tls.crt[\s\S]*secretName: "mine"/,
  );
  expect(await render(sandbox, "agent", ...AGENT_VALUES, ...sets("hub.caSecret=mine"))).toMatch(
    /--ca-file=\/hub-ca\/ca.crt[\s\S]*secretName: "mine"/,
  );
  await expect(render(sandbox, "agent", ...AGENT_VALUES, ...sets("hub.url=http://hub.invalid"))).rejects.toThrow(
    /hub.plainHttp=true/,
  );
  await expect(
    render(sandbox, "agent", ...AGENT_VALUES, ...sets("hub.caSecret=mine", `hub.caPin=sha256:${"0".repeat(64)}`)),
  ).rejects.toThrow(/only one of/);
  await expect(render(sandbox, "hub", ...sets("ingress.enabled=true", "ingress.host=*.invalid"))).rejects.toThrow(
    /wildcard/,
  );
  await expect(render(sandbox, "agent")).rejects.toThrow(/hub.url is needed/);
  await expect(render(sandbox, "agent", ...AGENT_VALUES, ...sets("clusterName=NAME"))).rejects.toThrow(
    /clusterName': 'NAME' does not match/,
  );
  await expect(render(sandbox, "hub", ...sets("ingress.enabled=true"))).rejects.toThrow(/ingress.host is needed/);
});

test.for(CHARTS)(
  "the %s runs on Linux alone, listens on both families, and takes more volumes",
  async ([name, ...args], { sandbox, plane }) => {
    const more = sets(
      "extraVolumes[0].name=mine",
      "extraVolumes[0].secret.secretName=s",
      "extraVolumeMounts[0].name=mine",
      "extraVolumeMounts[0].mountPath=/mine",
      "nodeSelector.pool=system",
    );
    const manifests = await render(sandbox, name, ...args, ...more, "-n", "default");
    const {
      nodeSelector,
      volumes,
      containers: [container],
    } = podOf(manifests);
    expect(nodeSelector).toEqual({ "kubernetes.io/os": "linux", pool: "system" });
    expect(container.args).toContainEqual(expect.stringMatching(/listen=:780[01]$/));
    expect(volumes).toContainEqual({ name: "mine", secret: { secretName: "s" } });
    expect(container.volumeMounts).toContainEqual({ name: "mine", mountPath: "/mine" });
    await plane.kubectl(["apply", "--dry-run=server", "-f", "-"], manifests);
  },
);

test.for(CHARTS)("the %s's chart works as a subchart that has a condition", async ([name], { sandbox }) => {
  const parent = sandbox.folder("parent");
  const sub = `fleetstat-${name}`;
  cpSync(chart(name), join(parent, "charts", sub), { recursive: true });
  const dependencies = [{ name: sub, version: "*", condition: `${sub}.enabled` }];
  writeFileSync(
    join(parent, "Chart.yaml"),
    yaml.dump({ apiVersion: "v2", name: "platform", version: "1.0.0", dependencies }),
  );
  const values = name === "agent" ? sets(`${sub}.hub.url=https://hub.invalid`, `${sub}.clusterName=edge`) : [];
  const template = (enabled) =>
    sandbox.run("helm", ["template", parent, ...values, ...sets(`${sub}.enabled=${enabled}`)], {
      env: helmEnv(sandbox),
    });
  expect(await template(true)).toContain("kind: Deployment");
  expect(await template(false)).not.toContain("kind: Deployment");
});

test("Argo CD keeps the claim that holds SQLite", async ({ sandbox }) => {
  const { annotations } = objectOf(await render(sandbox, "hub"), "PersistentVolumeClaim").metadata;
  expect(annotations["argocd.argoproj.io/sync-options"].split(",")).toEqual(["Prune=false", "Delete=false"]);
});

test("the kubelets' own CA is mounted where the agent is told to look", async ({ sandbox }) => {
  const { volumes, containers } = podOf(
    await render(sandbox, "agent", ...AGENT_VALUES, ...sets("kubelet.caConfigMap=kubelet-serving-ca")),
  );
  expect(containers[0].args).toContain("--kubelet-ca-file=/kubelet-ca/ca.crt");
  expect(containers[0].volumeMounts).toMatchObject([{ name: "kubelet-ca", mountPath: "/kubelet-ca" }]);
  expect(volumes).toEqual([
    {
      name: "kubelet-ca",
      configMap: { name: "kubelet-serving-ca", items: [{ key: "ca-bundle.crt", path: "ca.crt" }] },
    },
  ]);
});

test.for([
  [["image.repository=r.invalid/fleetstat-hub"], `r.invalid/fleetstat-agent:${version}`],
  [
    ["image.repository=r.invalid/fleetstat/hub", `image.tag=v2@sha256:${"a".repeat(64)}`],
    "r.invalid/fleetstat/agent:v2",
  ],
  [["image.repository=r.invalid/server"], undefined],
  [["image.repository=r.invalid/server", "agentImage=r.invalid/client:3"], "r.invalid/client:3"],
])("with %j, the hub takes the agent's image to be %s", async ([values, image], { sandbox }) => {
  const [{ args }] = podOf(await render(sandbox, "hub", ...sets(...values))).containers;
  expect(args.find((arg) => arg.startsWith("--agent-image="))?.split("=")[1]).toBe(image);
});

test("one command builds both images under the names that the charts expect, and pushes only if both build", async ({
  sandbox,
}) => {
  const calls = sandbox.path("calls");
  const DOCKER = sandbox.file(
    "builder",
    `#!/bin/sh\necho "$*" >>${calls}\ncase "$*" in *agent*--fail*) exit 1;; esac\n`,
  );
  chmodSync(DOCKER, 0o755);
  const images = (...args) => sandbox.run(join(ROOT, "deploy/images.sh"), args, { env: { DOCKER } });
  await expect(images("r.invalid/team", "--fail")).rejects.toThrow();
  expect(readFileSync(calls, "utf8")).not.toContain("push");

  await images("r.invalid/team/");
  const [{ image, args }] = podOf(
    await render(sandbox, "hub", ...sets("image.repository=r.invalid/team/fleetstat-hub")),
  ).containers;
  const agentImage = args.find((arg) => arg.startsWith("--agent-image=")).split("=")[1];
  expect(readFileSync(calls, "utf8").trim().split("\n").slice(-4)).toEqual([
    `build -f deploy/Dockerfile --target hub -t ${image} .`,
    `build -f deploy/Dockerfile --target agent -t ${agentImage} .`,
    `push ${image}`,
    `push ${agentImage}`,
  ]);
});

test("the release workflow passes actionlint, and the charts that it pushes name its images", async ({ sandbox }) => {
  const workflow = join(ROOT, ".github/workflows/release.yaml");
  expect(await sandbox.run(tool("actionlint"), [`-shellcheck=${tool("shellcheck")}`, workflow])).toBe("");

  const [folder, env] = [sandbox.path("charts"), helmEnv(sandbox)];
  await sandbox.run(join(ROOT, "deploy/charts.sh"), ["r.invalid/team/", folder], { env });
  const containerOf = async (part, ...values) => {
    const packed = join(folder, `fleetstat-${part}-${version}.tgz`);
    return podOf(await sandbox.run("helm", ["template", "x", packed, ...values], { env })).containers[0];
  };
  const [hub, agent] = [await containerOf("hub"), await containerOf("agent", ...AGENT_VALUES, ...sets("joinToken=t"))];
  expect([hub.image, agent.image]).toEqual(
    ["hub", "agent"].map((part) => `r.invalid/team/fleetstat-${part}:${version}`),
  );
  expect(hub.args).toContain(`--agent-image=${agent.image}`);
});

test("the hub's configuration is a Secret that the hub can read, with the user's Secrets beside it", async ({
  sandbox,
  plane,
}) => {
  const slack = sandbox.file("slack", "http://127.0.0.1:1/hook\n");
  const signIn = {
    issuer: "https://login.example.com",
    clientId: "007",
    grants: [{ group: "on", role: "viewer", selector: "!legacy" }],
  };
  const config = { notify: [{ name: "chat", after: 0, slack: { urlFile: slack } }], signIn };
  const values = [
    "-n",
    "default",
    "-f",
    sandbox.file("values.yaml", yaml.dump({ config, configSecrets: ["slack", "oidc"] })),
  ];
  await expect(render(sandbox, "hub", ...values)).rejects.toThrow(/config.signIn needs a publicUrl/);
  const manifests = await render(sandbox, "hub", ...values, ...sets("publicUrl=https://fleet.example.com"));
  await plane.kubectl(["apply", "--dry-run=server", "-f", "-"], manifests);
  const secret = objectOf(manifests, "Secret");
  const file = sandbox.file("config.yaml", Buffer.from(secret.data["config.yaml"], "base64"));
  expect(await readConfig(file)).toMatchObject({ notify: [{ name: "chat", afterMs: 0 }], signIn });
  const { containers, volumes } = podOf(manifests);
  expect(containers[0].args).toContain("--config=/config/config.yaml");
  expect(containers[0].volumeMounts.map(({ mountPath }) => mountPath)).toEqual(["/data", "/config", "/secrets"]);
  expect(volumes.slice(0, 2)).toMatchObject([
    { secret: { secretName: secret.metadata.name } },
    { projected: { sources: [{ secret: { name: "slack" } }, { secret: { name: "oidc" } }] } },
  ]);
  expect(await render(sandbox, "hub")).not.toContain("--config");
});

test.for(CHARTS)(
  "the defaults of the %s's chart are what the docs support and size",
  async ([name, ...args], { sandbox }) => {
    const doc = (page) => readFileSync(join(ROOT, "docs", page), "utf8");
    const oldest = Number(/\| Kubernetes \| 1\.(\d+) and later/.exec(doc("install.md"))[1]);
    const renderFor = (minor) => render(sandbox, name, ...args, `--kube-version=1.${minor}.0-gke.1`);
    await expect(renderFor(oldest - 1)).rejects.toThrow(/requires kubeVersion/);

    const [{ resources }] = podOf(await renderFor(oldest)).containers;
    const [, row] = new RegExp(`\\| ${name}: .*?the chart's default\\)(.*)`, "i").exec(doc("performance.md"));
    expect(row).toContain(`| ${resources.requests.cpu} | ${resources.requests.memory} | ${resources.limits.memory} |`);
  },
);
