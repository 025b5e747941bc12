/** Runs the built `fleetstat` command as a user would. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ClusterDetail, IssuedToken, TokenRequest } from "@fleetstat/core/protocol";
import {
  FLEETSTAT,
  freePort,
  type Program,
  type ProgramExit,
  type Sandbox,
  type StartOptions,
  until,
} from "@fleetstat/demo/local";
import { canReuseProcess, HostedCommand } from "./reused-process.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** For a hub's configuration, so that a test's problems do not depend on the day on which it runs. */
export const STILL_SUPPORTED = { supportEnds: { upstream: { "1.29": "2999-01-01", "1.34": "2999-01-01" } } };

/** With a home of its own, and none of this machine's settings. */
export function startFleetstat(sandbox: Sandbox, args: readonly string[], given: StartOptions = {}): Program {
  const options = { ...given, env: { PATH: process.env.PATH, HOME: sandbox.dir, ...given.env } };
  if (!canReuseProcess(options)) return sandbox.start(process.execPath, [FLEETSTAT, ...args], options);
  const command = new HostedCommand(args, options);
  sandbox.defer(() => command.release());
  return command;
}

export function fleetstat(sandbox: Sandbox, args: readonly string[], options?: StartOptions): Promise<ProgramExit> {
  return startFleetstat(sandbox, args, options).ended;
}

export class TestHub {
  readonly sandbox: Sandbox;
  readonly dataDir: string;
  readonly port: number;
  args: string[];
  program!: Program;
  readonly #config: string;

  static async start(sandbox: Sandbox, args: string[] = [], dataDir = sandbox.path("hub")): Promise<TestHub> {
    const hub = new TestHub(sandbox, dataDir, await freePort(), args);
    await hub.start();
    return hub;
  }

  constructor(sandbox: Sandbox, dataDir: string, port: number, args: string[]) {
    this.sandbox = sandbox;
    this.dataDir = dataDir;
    this.port = port;
    this.args = args;
    this.#config = sandbox.file("default-config.json", JSON.stringify(STILL_SUPPORTED));
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get adminToken(): string {
    return readFileSync(join(this.dataDir, "admin-token"), "utf8").trim();
  }

  get command(): string[] {
    return [
      "hub",
      `--listen=127.0.0.1:${this.port}`,
      `--data-dir=${this.dataDir}`,
      `--config=${this.#config}`,
      ...this.args,
    ];
  }

  async start(program: Program = startFleetstat(this.sandbox, this.command)): Promise<void> {
    this.program = program;
    await program.until(() => program.stderr.includes("hub listening"));
  }

  async restart(signal: NodeJS.Signals): Promise<void> {
    await this.program.stop(signal);
    await this.start();
  }

  fetch(path: string, method = "GET", body?: unknown, token = this.adminToken): Promise<Response> {
    // A kept connection would outlive a hub that a test restarts.
    const headers = {
      authorization: `Bearer ${token}`,
      connection: "close",
      ...(body !== undefined && { "content-type": "application/json" }),
    };
    return fetch(new URL(path, `${this.url}/api/v1/`), { method, headers, body: JSON.stringify(body) });
  }

  async api<Answer>(path: string, method?: string, body?: unknown): Promise<Answer> {
    const response = await this.fetch(path, method, body);
    const text = await response.text();
    if (!response.ok) throw new Error(`${path}: ${response.status} ${text}`);
    return JSON.parse(text || "null");
  }

  cluster(name: string): Promise<ClusterDetail> {
    return this.api(`clusters/${name}`);
  }

  /** Waits for a cluster to exist and pass a test: by default, to have reported. */
  async until(
    name: string,
    test: (cluster: ClusterDetail) => unknown = ({ status }) => status,
    timeoutMs = 60_000,
  ): Promise<ClusterDetail> {
    let last: unknown;
    const probe = async (): Promise<ClusterDetail | undefined> => {
      const cluster = await this.cluster(name).catch(() => undefined);
      last = cluster && { ...cluster, status: cluster.status?.conditions };
      return cluster && test(cluster) ? cluster : undefined;
    };
    return until(
      probe,
      timeoutMs,
      () => `${name} to pass ${test}; it is ${JSON.stringify(last)}\n${this.program.stderr.slice(-1000)}`,
    );
  }

  async token(request: TokenRequest = { role: "join" }): Promise<string> {
    return (await this.api<IssuedToken>("tokens", "POST", request)).token;
  }

  startCli(args: string[], options: StartOptions = {}): Program {
    return startFleetstat(this.sandbox, args, {
      ...options,
      env: { FLEETSTAT_HUB: this.url, FLEETSTAT_TOKEN: this.adminToken, ...options.env },
    });
  }

  cli(...args: string[]): Promise<ProgramExit> {
    return this.startCli(args).ended;
  }

  /** A real agent that reports at once. Later flags win, so `args` can override any of these. */
  async startAgent(
    name: string,
    { kubeconfig }: { kubeconfig: string },
    args: string[] = [],
    options?: StartOptions,
  ): Promise<Program> {
    const flags = [
      `--hub=${this.url}`,
      `--token=${await this.token()}`,
      `--name=${name}`,
      `--kubeconfig=${kubeconfig}`,
      "--initial-delay=0",
    ];
    return startFleetstat(this.sandbox, ["agent", ...flags, ...args], options);
  }
}
