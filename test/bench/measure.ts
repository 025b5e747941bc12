/** Reads what a process has cost from Linux's /proc, and prints results. */

import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { freePort, type Program, type Sandbox, startReceiver } from "@fleetstat/demo/local";
import { startFleetstat, TestHub } from "../harness/fleetstat.ts";

function statusMib(pid: number, field: string): number {
  return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]) / 1024;
}

export const peakMib = (pid: number): number => statusMib(pid, "VmHWM");

/** Of all its threads, in user and kernel time. */
export function cpuMs(...pids: number[]): number {
  const ofThread = (path: string): number => Number.parseInt(readFileSync(path, "utf8"), 10) / 1e6;
  return pids
    .flatMap((pid) =>
      readdirSync(`/proc/${pid}/task`).map((thread) => ofThread(`/proc/${pid}/task/${thread}/schedstat`)),
    )
    .reduce((a, b) => a + b);
}

export function childrenOf(pid: number): number[] {
  const parentOf = (each: string): number => {
    try {
      return Number(/^PPid:\s+(\d+)/m.exec(readFileSync(`/proc/${each}/status`, "utf8"))?.[1]);
    } catch {
      return 0;
    }
  };
  return readdirSync("/proc")
    .filter((each) => /^\d+$/.test(each) && parentOf(each) === pid)
    .map(Number);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const started = performance.now();
  await work();
  return performance.now() - started;
}

/** Resolves once a process has all but stopped using the CPU. */
export async function untilQuiet(pid: number, lessThanMs = 20): Promise<void> {
  for (let last = 0; cpuMs(pid) - last > lessThanMs; await sleep(2000)) last = cpuMs(pid);
}

/** The environment in which a program can tell its longest stall. */
export const WATCHING_STALLS = { NODE_OPTIONS: `--import=${new URL("stalls.mjs", import.meta.url)}` };

/** A hub that can tell its longest stall. */
export async function startWatchedHub(
  sandbox: Sandbox,
  args: string[] = [],
  dataDir = sandbox.path("hub"),
): Promise<TestHub> {
  const hub = new TestHub(sandbox, dataDir, await freePort(), [...args, `--config=${await notifyingConfig(sandbox)}`]);
  await startWatched(hub);
  return hub;
}

export function startWatched(hub: TestHub): Promise<void> {
  return hub.start(startFleetstat(hub.sandbox, hub.command, { env: WATCHING_STALLS }));
}

async function notifyingConfig(sandbox: Sandbox): Promise<string> {
  const url = await startReceiver(sandbox, () => 200);
  const notify = [
    { name: "chat", after: "0", slack: { url } },
    { name: "pager", after: "0", alertmanager: { urls: [url] } },
  ];
  return sandbox.file("config.yaml", JSON.stringify({ notify }));
}

/** Since it was last asked. */
export async function longestStallMs(program: Program): Promise<number> {
  const from = program.stderr.length;
  const read = (): string | undefined => /longest stall: ([\d.]+)\n/.exec(program.stderr.slice(from))?.[1];
  program.signal("SIGUSR2");
  await program.until(read);
  return Number(read());
}

export function stopWatchingStalls(program: Program): void {
  program.signal("SIGWINCH");
}

export function percentile(values: readonly number[], percent: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? Number.NaN;
}

export function show(what: string, value: number, unit: string): void {
  console.log(`  ${what.padEnd(86)} ${String(Number(value.toPrecision(value >= 1000 ? 5 : 3))).padStart(8)} ${unit}`);
}
