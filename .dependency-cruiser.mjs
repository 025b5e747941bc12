// The direction of imports, as docs/architecture.md gives it. `npm run lint:imports` enforces it.

/** What each package may import. */
const PACKAGES = {
  core: [],
  runtime: ["core"],
  planner: ["core"],
  client: ["core"],
  kube: ["core", "runtime"],
  agent: ["core", "runtime", "kube", "planner"],
  hub: ["core", "runtime", "kube"],
  web: ["core", "client", "planner"],
  cli: ["core", "runtime", "kube", "planner", "client", "agent", "hub"],
  demo: ["core", "runtime", "kube", "agent", "hub"],
};

/** Each package's folders, lowest first. A folder may import those before it, and the files beside the folders any. */
const FOLDERS = {
  core: ["model", "protocol", "format", "lists", "csv"],
  planner: [
    "objects",
    "manifests",
    "reasons",
    "snapshot",
    "admission",
    "scheduler",
    "controllers",
    "simulate",
    "remedy",
    "questions",
  ],
  agent: ["observe", "dump", "status", "report", "questions"],
  hub: [
    "db",
    "config",
    "auth",
    "liveness",
    "events",
    "history",
    "notify",
    "clusters",
    "fleet",
    "usage",
    "metrics",
    "agents",
    "publish",
    "replicas",
    "http",
  ],
  cli: ["host", "dump", "output", "views", "connection", "flags", "sources", "planning", "commands"],
  web: ["data", "parts", "pages"],
  demo: ["local", "sample"],
};

const forbid = (name, from, to) => ({ name, severity: "error", from, to });

const packageRules = Object.entries(PACKAGES).map(([name, allowed]) =>
  forbid(
    `package-${name}`,
    { path: `^packages/${name}/src/` },
    { path: "^(packages|test)/", pathNot: `^packages/(${[name, ...allowed].join("|")})/src/` },
  ),
);

const folderRules = Object.entries(FOLDERS).flatMap(([name, folders]) => {
  const root = `^packages/${name}/src/`;
  const anyOf = (some) => `${root}(${some.join("|")})/`;
  return [
    ...folders.map((folder, place) =>
      forbid(
        `folder-${name}-${folder}`,
        { path: anyOf([folder]) },
        { path: root, pathNot: anyOf(folders.slice(0, place + 1)) },
      ),
    ),
    forbid(`unlisted-folder-in-${name}`, {}, { path: `${root}[^/]+/`, pathNot: anyOf(folders) }),
  ];
});

export default {
  forbidden: [
    forbid("no-circle", {}, { circular: true }),
    forbid("unresolved", {}, { couldNotResolve: true }),
    forbid("unlisted-package", { path: "^packages/", pathNot: `^packages/(${Object.keys(PACKAGES).join("|")})/` }, {}),
    ...packageRules,
    ...folderRules,
    forbid(
      "other-packages-by-name",
      { path: "^packages/([^/]+)/" },
      { path: "^packages/", pathNot: ["^packages/$1/", "/index\\.ts$"] },
    ),
    forbid("runs-in-browsers", { path: "^packages/(core|planner|client|web)/" }, { dependencyTypes: ["core"] }),
    forbid(
      "commands-stand-alone",
      { path: "^packages/cli/src/commands/([^/]+)/" },
      { path: "^packages/cli/src/commands/", pathNot: "^packages/cli/src/commands/$1/" },
    ),
    forbid(
      "readers-use-the-view",
      { path: "^packages/hub/src/(http|publish|metrics)/" },
      { path: ["^packages/hub/src/(db/(?!failure|backup)|fleet/cluster-cache|clusters/(writer|reading))", "/kysely/"] },
    ),
  ],
  options: {
    // Type-only imports count too.
    tsPreCompilationDeps: true,
    doNotFollow: { path: "node_modules" },
    enhancedResolveOptions: { exportsFields: ["exports"], conditionNames: ["import", "node", "default"] },
  },
};
