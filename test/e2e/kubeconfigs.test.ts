/** One table of kubeconfigs, each given to real kubectl and to fleetstat, against a real kube-apiserver. */

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { FLEETSTAT, object, Sandbox, tool } from "@fleetstat/demo/local";
import { companyCa, startNamingPublicCa } from "../harness/company-ca.ts";
import {
  startGateway,
  startHttpProxy,
  startIssuer,
  startPlainGateway,
  startSocksProxy,
} from "../harness/company-network.ts";
import { fleetstat } from "../harness/fleetstat.ts";
import { test as base } from "../harness/testing.ts";
import { exec, printing, renewing, TABLE } from "./kubeconfig-cases.ts";

/** `npm run test:lts` runs this file too, with the Node.js of the images. */
const NODE = process.env.TEST_NODE === "lts" ? tool("node") : process.execPath;
const RBAC = "rbac.authorization.k8s.io";

async function buildWorld(sandbox, plane) {
  const ca = await companyCa();
  const rules = [{ apiGroups: [""], resources: ["*"], verbs: ["get", "list"] }];
  const jwt = await plane.account("reader", rules);
  const binding = {
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "reader" },
    subjects: [{ apiGroup: RBAC, kind: "Group", name: "läsare" }],
  };
  await plane.create(object("ClusterRoleBinding", "group", binding, `${RBAC}/v1`));
  const port = await startGateway(sandbox, ca, plane);
  const issuer = await startIssuer(sandbox, ca);
  const { url: namingPublicCa, publicCa } = await startNamingPublicCa(sandbox);
  return {
    ca,
    publicCa,
    namingPublicCa,
    plain: await startPlainGateway(sandbox, plane),
    kubectlProxy: await startPlainGateway(sandbox, plane, true),
    jwt,
    port,
    token: plane.access.user.token,
    direct: { server: plane.access.server, "certificate-authority": plane.access.caFile },
    gateway: { server: `https://127.0.0.1:${port}`, "certificate-authority-data": btoa(ca.root.cert) },
    issuer,
    issuerProxy: await startHttpProxy(sandbox, issuer),
    httpProxy: await startHttpProxy(sandbox, port),
    httpsProxy: await startHttpProxy(sandbox, port, ca),
    socksProxy: await startSocksProxy(sandbox, port),
  };
}

const test = base.extend({
  world: [
    async ({ plane }, use) => {
      const sandbox = new Sandbox();
      await use(await buildWorld(sandbox, plane)).finally(() => sandbox.close());
    },
    { scope: "file" },
  ],
});

function folderOf(sandbox, files) {
  const folder = sandbox.folder("files");
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content, { mode: 0o700 });
  }
  return folder;
}

/** What to put before a command, so that it sees these files and folders in place of the machine's. */
function withMounts(sandbox, mounts) {
  const binds = Object.entries(mounts).map(([target, content]) => {
    const source = typeof content === "string" ? sandbox.file("file", content) : folderOf(sandbox, content);
    return `mount --no-mtab --bind ${source} ${target}`;
  });
  return ["unshare", "--map-root-user", "--mount", "sh", "-ec", `${binds.join("; ")}; exec "$@"`, "sh"];
}

/** A home folder with the row's kubeconfig in the usual place, and the two commands to run in it. */
function homeFor(sandbox, world, { cluster = world.direct, user = { token: world.token }, files, mounts, env }) {
  const kubeconfig = {
    apiVersion: "v1",
    kind: "Config",
    "current-context": "c",
    clusters: [{ name: "c", cluster }],
    users: [{ name: "c", user }],
    contexts: [{ name: "c", context: { cluster: "c", user: "c" } }],
  };
  const home = folderOf(sandbox, { ...files, ".kube/config": JSON.stringify(kubeconfig) });
  const options = { cwd: home, env: { PATH: process.env.PATH, HOME: home, ...env } };
  const run = (...words) => {
    const [command, ...args] = [...(mounts ? withMounts(sandbox, mounts) : []), ...words];
    return sandbox.start(command, args, options).ended;
  };
  return {
    read: (name) => readFileSync(join(home, name), "utf8"),
    kubectl: () => run(tool("kubectl"), "get", "--raw=/api/v1/nodes"),
    fleetstat: () =>
      mounts || NODE !== process.execPath
        ? run(NODE, FLEETSTAT, "inspect", "--kubelet=off")
        : fleetstat(sandbox, ["inspect", "--kubelet=off"], options),
    /** `script` gives it a terminal, at which `input` is typed. */
    fleetstatAtTerminal: (input) =>
      sandbox.start("script", ["-qec", `'${NODE}' '${FLEETSTAT}' inspect --kubelet=off`, "/dev/null"], {
        ...options,
        input,
      }).ended,
  };
}

const outcomeOf = (expect, { fails }) => (fails ? { status: 1, stderr: expect.stringMatching(fails) } : { status: 0 });

test.concurrent.for(Object.keys(TABLE))(
  "kubectl and fleetstat agree on %s",
  async (name, { expect, sandbox, world }) => {
    const row = TABLE[name](world);
    const theirs = await homeFor(sandbox, world, row).kubectl();
    expect(theirs.status, theirs.stderr).toBe(row.fails ? 1 : 0);
    if (row.kubectlSays) expect(theirs.stderr).toMatch(row.kubectlSays);
    const ours = await homeFor(sandbox, world, TABLE[name](world)).fleetstat();
    expect(ours, ours.stderr).toMatchObject(outcomeOf(expect, row));
    expect(ours.stderr).not.toContain("SECRET");
  },
);

test.concurrent("a plugin runs once, and is told what kubectl tells it", async ({ expect, sandbox, world }) => {
  const extensions = [{ name: "client.authentication.k8s.io/exec", extension: { audience: "prod" } }];
  const home = homeFor(sandbox, world, {
    cluster: { ...world.gateway, "tls-server-name": "api.corp.test", "disable-compression": true, extensions },
    user: exec(`echo "$KUBERNETES_EXEC_INFO" >>told; ${printing({ token: world.token })}`, {
      provideClusterInfo: true,
    }),
  });
  expect([(await home.kubectl()).status, (await home.fleetstat()).status]).toEqual([0, 0]);
  const [theirs, ...ours] = home
    .read("told")
    .trim()
    .split(/\n+/)
    .map((line) => JSON.parse(line));
  expect(ours).toEqual([theirs]);
  expect(theirs.spec.cluster.config).toEqual({ audience: "prod" });
});

test.concurrent.for([
  ["IfAvailable", "true 1234"],
  ["Never", "false "],
])(
  "at a terminal, a plugin's prompt is shown, and interactiveMode %s decides on its input",
  async ([interactiveMode, heard], { expect, sandbox, world }) => {
    const script = `echo Code? >&2; read code; echo "$KUBERNETES_EXEC_INFO $code" >heard; ${printing({ token: world.token })}`;
    const home = homeFor(sandbox, world, { user: exec(script, { interactiveMode }) });
    expect(await home.fleetstatAtTerminal("1234\n")).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("Code?"),
    });
    expect(home.read("heard").replace("}}", "")).toContain(`"interactive":${heard}\n`);
  },
);

test.concurrent("a renewed OIDC token is saved, so that kubectl stays signed in", async ({
  expect,
  sandbox,
  world,
}) => {
  const home = homeFor(sandbox, world, renewing(world, { "refresh-token": "once" }));
  expect([(await home.fleetstat()).status, (await home.kubectl()).status]).toEqual([0, 0]);
  expect(home.read(".kube/config")).toContain("refresh-token: once-next\n");
});
