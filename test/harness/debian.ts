/** Unpacks a program from Debian's packages into the cache, with the libraries that this machine lacks. It needs no root. */

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { toolCache } from "@fleetstat/demo/local";

/** Every path is relative to the folder that the packages are unpacked into. */
export interface DebianProgram {
  packages: string[];
  /** Where the packages may put the program, which differs between releases. */
  paths: string[];
  /** Arguments with which it exits at once with 0, to prove that it runs. */
  versionArgs: string[];
  /** Folders below a standard library folder that the program would find only by their absolute path. */
  librarySubfolders?: string[];
  /** Files to add, by path. */
  files?: Record<string, string>;
  /** Environment variables to set, each to a path. */
  pathVariables?: Record<string, string>;
  /** A folder whose absolute path is built into the program. It is mounted there, for that process alone. */
  mounted?: string;
}

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** The path of a script that becomes the program, so it takes the same arguments and signals. */
export function debianProgram(name: string, program: DebianProgram): string {
  const cache = join(toolCache(), "debian");
  const digest = createHash("sha256").update(JSON.stringify(program)).digest("hex").slice(0, 8);
  const folder = join(cache, `${name}-${digest}`);
  if (!existsSync(folder)) install(name, program, folder);
  return join(folder, name);
}

/** Works in a folder of its own and renames the result into place, so that `folder` is either complete or absent. */
function install(name: string, program: DebianProgram, folder: string): void {
  if (spawnSync("apt-get", ["--version"]).status !== 0) throw new Error("apt-get is not on the PATH");
  console.error(`Unpacking ${program.packages.join(", ")} into ${folder}...`);
  const unfinished = join(dirname(folder), "unfinished");
  mkdirSync(unfinished, { recursive: true });
  removeAbandoned(unfinished);
  const work = mkdtempSync(join(unfinished, `${name}-`));
  try {
    const staged = join(work, "staged");
    const root = join(staged, "root");
    mkdirSync(root, { recursive: true });
    for (const archive of download(program.packages, work)) run("dpkg", ["-x", archive, root]);
    for (const [path, content] of Object.entries(program.files ?? {})) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), content);
    }
    writeFileSync(join(staged, name), launcher(program, root), { mode: 0o755 });
    run(join(staged, name), program.versionArgs);
    renameSync(staged, folder);
  } catch (error) {
    // Another run may have finished first, and its copy is as good.
    if (!existsSync(folder)) throw error;
  } finally {
    rmSync(work, { recursive: true, force: true });
  }
}

function removeAbandoned(unfinished: string): void {
  for (const name of readdirSync(unfinished)) {
    const work = join(unfinished, name);
    const stats = statSync(work, { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS) rmSync(work, { recursive: true, force: true });
  }
}

/** Uses the machine's sources and its record of what is installed, but writes only in `work`. */
function download(packages: string[], work: string): string[] {
  const lists = join(work, "lists");
  const archives = join(work, "archives");
  for (const folder of [lists, archives]) mkdirSync(join(folder, "partial"), { recursive: true });
  const config = join(work, "apt.conf");
  writeFileSync(
    config,
    `Dir::State::lists "${lists}";
Dir::State::extended_states "${work}/extended_states";
Dir::Cache "${work}";
Dir::Cache::archives "${archives}";
Debug::NoLocking "true";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
`,
  );
  const options = ["-qq", "--config-file", config];

  // One broken source fails the update although the others may do, so its errors matter only if the download fails.
  const update = spawnSync("apt-get", [...options, "update"], { encoding: "utf8" });
  try {
    run("apt-get", [...options, "install", "--download-only", "--reinstall", "--no-install-recommends", ...packages]);
    const files = readdirSync(archives).filter((file) => file.endsWith(".deb"));
    // apt-get succeeds when a package is installed already and no source has it.
    if (files.length === 0) throw new Error("apt-get found nothing to download");
    return files.map((file) => join(archives, file));
  } catch (error) {
    throw new Error(`${(error as Error).message}\n${lastLines(update.stderr)}`.trim());
  }
}

function launcher(program: DebianProgram, root: string): string {
  const path = program.paths.find((candidate) => existsSync(join(root, candidate)));
  if (!path) throw new Error(`the packages have no ${program.paths.join(" or ")}`);
  const libraries = libraryFolders(root, program.librarySubfolders ?? []).map((folder) => `$root/${folder}`);
  const variables = Object.entries(program.pathVariables ?? {});
  const mount = `unshare --map-root-user --mount sh -c 'mount --bind "$0" /${program.mounted} && exec "$@"' "$root/${program.mounted}" `;
  return `#!/bin/sh
root="\${0%/*}/root"
export LD_LIBRARY_PATH="${libraries.join(":")}\${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
${variables.map(([variable, value]) => `export ${variable}="$root/${value}"`).join("\n")}
exec ${program.mounted ? mount : ""}"$root/${path}" "$@"
`;
}

function libraryFolders(root: string, subfolders: string[]): string[] {
  const folders: string[] = [];
  for (const parent of ["lib", "usr/lib"]) {
    folders.push(parent);
    if (!existsSync(join(root, parent))) continue;
    for (const architecture of readdirSync(join(root, parent)).filter((name) => name.includes("-linux-"))) {
      const folder = join(parent, architecture);
      folders.push(folder, ...subfolders.map((subfolder) => join(folder, subfolder)));
    }
  }
  return folders;
}

function run(command: string, args: string[]): void {
  const { status, signal, stderr, error } = spawnSync(command, args, { encoding: "utf8" });
  if (error) throw error;
  if (status !== 0) throw new Error(`${command} failed with ${status ?? signal}: ${lastLines(stderr)}`);
}

function lastLines(text: string): string {
  return text.trim().split("\n").slice(-3).join("\n");
}
