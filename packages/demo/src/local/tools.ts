/** Finds the real programs that tests and the demo run, and installs pinned ones from conda-forge when they are missing. */

import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join } from "node:path";

const TOOLSETS = {
  kubernetes: ["kubernetes-server=1.34.3", "kubernetes-client=1.34.3", "etcd=3.4.16"],
  oldestKubernetes: ["kubernetes-server=1.29.4", "kubernetes-client=1.29.4"],
  helm: ["kubernetes-helm=4.2.0"],
  postgres: ["postgresql=18"],
  nodeLts: ["nodejs=26"],
  actionlint: ["actionlint=1.7.12", "shellcheck"],
};

const TOOLSET_OF = {
  etcd: "kubernetes",
  "kube-apiserver": "kubernetes",
  "kube-controller-manager": "kubernetes",
  "kube-scheduler": "kubernetes",
  kubectl: "kubernetes",
  helm: "helm",
  initdb: "postgres",
  postgres: "postgres",
  node: "nodeLts",
  actionlint: "actionlint",
  shellcheck: "actionlint",
} satisfies Record<string, keyof typeof TOOLSETS>;

export type Tool = keyof typeof TOOLSET_OF;
export const TOOLS = Object.keys(TOOLSET_OF) as Tool[];

const INSTALLERS = ["micromamba", "mamba", "conda"];

export function toolCache(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "fleetstat");
}

/** The path of a tool. Throws when it is neither here nor to be had. */
export function tool(name: Tool): string {
  const toolset = TOOLSET_OF[name];
  const assets = toolset === "kubernetes" ? process.env.KUBEBUILDER_ASSETS : undefined;
  if (assets && existsSync(join(assets, name))) return join(assets, name);
  return installed(toolset, name);
}

/** The same, from the oldest Kubernetes that is supported. */
export function oldestKubernetesTool(name: "kube-apiserver" | "kubectl"): string {
  return installed("oldestKubernetes", name);
}

/**
 * Installs into a folder of its own and links to it only once it is whole, so that runs side by side or cut short leave
 * nothing half made in use. The folder cannot be renamed instead, since conda writes its path into the programs.
 */
function installed(toolset: keyof typeof TOOLSETS, name: Tool): string {
  const packages = TOOLSETS[toolset];
  const link = join(toolCache(), "conda", packages[0]?.replace("=", "-") ?? toolset);
  const program = join(link, "bin", name);
  if (existsSync(program)) return program;

  const prefix = `${link}-${randomUUID().slice(0, 8)}`;
  try {
    install(prefix, packages);
    if (!existsSync(join(prefix, "bin", name))) throw new Error(`${packages.join(", ")} came without ${name}`);
  } catch (error) {
    rmSync(prefix, { recursive: true, force: true });
    throw error;
  }
  const anotherRunWasFirst = existsSync(program);
  if (anotherRunWasFirst) rmSync(prefix, { recursive: true });
  else replaceLink(link, prefix);
  return program;
}

function replaceLink(link: string, sibling: string): void {
  symlinkSync(basename(sibling), `${sibling}.link`);
  renameSync(`${sibling}.link`, link);
}

function install(prefix: string, packages: string[]): void {
  const installer = INSTALLERS.find((name) => spawnSync(name, ["--version"]).status === 0);
  if (!installer)
    throw new Error(`cannot install ${packages.join(", ")}: none of ${INSTALLERS.join(", ")} is on the PATH`);
  console.error(`Installing ${packages.join(", ")} into ${prefix} with ${installer}...`);
  const args = [
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "--override-channels",
    "--channel",
    "conda-forge",
    ...packages,
  ];
  const { status, stderr } = spawnSync(installer, args, { encoding: "utf8" });
  if (status !== 0)
    throw new Error(`${installer} could not install ${packages.join(", ")}: ${stderr.trim().split("\n").at(-1)}`);
}
