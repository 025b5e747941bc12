import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE, SECOND } from "@fleetstat/core/model";
import type { Fit } from "@fleetstat/core/protocol";
import type { Program, Sandbox } from "@fleetstat/demo/local";
import { ROOT, type TestHub } from "../harness/fleetstat.ts";
import { Postgres } from "../harness/postgres.ts";
import { benchApplication } from "./application.ts";
import { cpuMs, longestStallMs, peakMib, show, startWatchedHub, timed } from "./measure.ts";

/** `REPLICA_AGENTS=3000 npm run bench -- replicas` tries another number. */
const COUNT = Number(process.env.REPLICA_AGENTS ?? 30_000);
const AGENT_PROCESSES = 2;
const MOVING_MS = 3 * MINUTE;

export async function replicas(sandbox: Sandbox): Promise<void> {
  const postgres = await Postgres.start(sandbox);
  const [args, dataDir] = [[`--database-url=${await postgres.database()}`], sandbox.path("hub")];
  const hubs: TestHub[] = [];
  while (hubs.length < 3) hubs.push(await startWatchedHub(sandbox, args, dataDir));
  const [leader, ...survivors] = hubs as [TestHub, TestHub, TestHub];
  const [asked] = survivors;
  const size = `${COUNT} agents on 3 replicas`;
  const worst = async (some: TestHub[], read: (program: Program) => number | Promise<number>): Promise<number> =>
    Math.max(...(await Promise.all(some.map(({ program }) => read(program)))));
  show(`${size}: longest stall while they start`, await worst(hubs, longestStallMs), "ms");

  const urls = hubs.map(({ url }) => url);
  const joinToken = await asked.token({ role: "join", uses: COUNT });
  const startSome = async (place: number): Promise<void> => {
    const [from, to] = [place, place + 1].map((each) => Math.round((each * COUNT) / AGENT_PROCESSES));
    const command = ["--import", "tsx", "test/bench/agents-process.ts", JSON.stringify({ urls, joinToken, from, to })];
    const agents = sandbox.start(process.execPath, command, {
      cwd: ROOT,
      env: { ...process.env, TMPDIR: sandbox.dir },
    });
    await agents.until(() => agents.stdout, 30 * MINUTE);
  };
  const enrolling = (): Promise<unknown> =>
    Promise.all(Array.from({ length: AGENT_PROCESSES }, (_, place) => startSome(place)));
  show(`${size}: enrolling them`, (await timed(enrolling)) / SECOND, "s");
  show(`${size}: longest stall meanwhile`, await worst(hubs, longestStallMs), "ms");

  await sleep(20 * SECOND);
  const cpu = (): number => cpuMs(...hubs.map(({ program }) => program.pid));
  const before = cpu();
  await sleep(10 * SECOND);
  show(`${size}: CPU of the three together, idle`, (cpu() - before) / 10, "millicores");

  let fit: Fit | undefined;
  const askAll = async (): Promise<void> => {
    fit = await asked.api<Fit>("fit/application", "POST", benchApplication());
  };
  show(`${size}: a fit on all`, (await timed(askAll)) / SECOND, "s");
  show(`${size}: clusters that did not answer in time`, fit?.unanswered.length ?? COUNT, "");
  show(`${size}: longest stall since they enrolled`, await worst(hubs, longestStallMs), "ms");

  const countOf = async (rows: string): Promise<number> => {
    const [{ count }] = (await postgres.query(`select count(*)::int from ${rows}`, postgres.url("fleet1"))) as [
      { count: number },
    ];
    return count;
  };
  const notMoved = (): Promise<number> =>
    countOf(`clusters where "confirmBy" is not null or not exists (
      select from hubs where id = holder and "aliveAt" > ${killedAt})`);
  await leader.program.stop("SIGKILL");
  const killedAt = Date.now();
  do await sleep(2 * SECOND);
  while ((await notMoved()) > 0 && Date.now() < killedAt + MOVING_MS);
  show(`${size}: from the leader's SIGKILL until all have moved, or time is up`, (Date.now() - killedAt) / SECOND, "s");
  await sleep(30 * SECOND);
  show(`${size}: agents that have not moved`, await notMoved(), "");
  show(`${size}: times that a cluster turned Offline`, await countOf("events where message like '% to Offline'"), "");
  show(`${size}: longest stall since the kill`, await worst(survivors, longestStallMs), "ms");
  show(`${size}: peak RSS of a replica`, await worst(survivors, ({ pid }) => peakMib(pid)), "MiB");
}
