/** One cluster at length, for `describe` and `inspect`: what is wrong comes first. */

import {
  CEILING,
  showCoverage,
  showDays,
  showEstimate,
  showNodeCounts,
  showSilence,
  showUnlisted,
  showVolumeTotals,
  showWorkloadCounts,
  UNKNOWN,
} from "@fleetstat/core/format";
import {
  ageOf,
  type Column,
  HEALTH_TONES,
  NAMESPACES,
  NODES,
  NONE,
  POOLS,
  QUOTAS,
  showLabels,
  VOLUMES,
  WORKLOADS,
  workloadConcern,
} from "@fleetstat/core/lists";
import {
  compareText,
  countAtLeast,
  countProblems,
  formatAge,
  fullestFirst,
  inspectedHealth,
  largestFirst,
  listedProblems,
  namedEntries,
  own,
  type Problem,
  SECOND,
  unwellFirst,
} from "@fleetstat/core/model";
import type { ClusterDetail, ClusterStatus } from "@fleetstat/core/protocol";
import type { OutputFlags } from "../output/formats.ts";
import { align, renderTable } from "../output/table.ts";
import { renderGpus } from "./gpus.ts";
import { renderProblems } from "./problems.ts";
import { resilienceFacts } from "./resilience.ts";
import { resourceColumns, resourcePartColumns, resourceRows } from "./resources.ts";
import { type Fact, renderFacts, renderSection } from "./sections.ts";

export function renderDescription(cluster: ClusterDetail, flags: OutputFlags): string[] {
  const { name, labels, health, stale, connected, lastSeen, lastConfirmed, lastReport, revision, status, forecast } =
    cluster;
  const outlook = (["cpu", "memory"] as const).flatMap((name) =>
    forecast?.[name] === undefined ? [] : [`${name} in ${showDays(forecast[name])}`],
  );
  const outline: Fact[] = [
    ["Name", name],
    ["Health", stale ? `${health}; the figures are stale` : health, HEALTH_TONES[health]],
    ["Labels", showLabels(labels)],
    ...notificationFacts(cluster),
  ];
  const problems = { items: cluster.problems, total: countAtLeast(cluster.problemSummary, "Notice") };
  if (cluster.partial) {
    const seen: Fact[] = [
      ["Kubernetes", cluster.version ?? UNKNOWN],
      ["Shown", `only your namespaces; see \`fleetstat get workloads --cluster ${name}\``],
    ];
    return renderReport([...outline, ...seen], problems, undefined, flags, cluster);
  }
  const facts: Fact[] = [
    ...outline,
    ...(status ? statusFacts(status) : []),
    ...(cluster.cost ? [["Cost", showEstimate(cluster.cost)] satisfies Fact] : []),
    ["Runs out", status && outlook.length > 0 ? `${outlook.join(", ")}, against ${CEILING}` : "no estimate"],
    ...resilienceFacts(status?.resilience),
    [
      "Agent",
      `${status ? `${status.agent.version}, ` : ""}${connected ? "connected" : "not connected"}, last heard ${ageOf(lastSeen)} ago`,
    ],
    ["Figures", lastConfirmed ? `confirmed ${ageOf(lastConfirmed)} ago` : UNKNOWN],
    ["Last change", lastReport ? `${ageOf(lastReport)} ago (revision ${revision})` : "no report yet"],
  ];
  return renderReport(facts, problems, status, flags, cluster);
}

export function renderInspection(status: ClusterStatus, flags: OutputFlags): string[] {
  const health = inspectedHealth(status.conditions);
  const listed = listedProblems(status);
  const { savedAt } = status.cluster;
  const asOf: Fact[] = savedAt ? [["As of", `${savedAt}, the newest time in the dump`]] : [];
  return renderReport(
    [["Health", health, HEALTH_TONES[health]], ...asOf, ...statusFacts(status)],
    { items: listed.items, total: countAtLeast(countProblems(listed), "Notice") },
    status,
    flags,
  );
}

export function renderNodesCsv(status: ClusterStatus | undefined, flags: OutputFlags): string[] {
  return renderTable(NODES.ownColumns, namedEntries(status?.nodes ?? {}), flags);
}

function notificationFacts({ silence, namespaceSilences = {}, forgetAfterMs }: ClusterDetail): Fact[] {
  const facts: Fact[] = [];
  if (silence) facts.push(["Silenced", showSilence(silence, Date.now()), "warn"]);
  for (const [namespace, each] of Object.entries(namespaceSilences))
    facts.push(["Silenced", `the namespace ${namespace}, ${showSilence(each, Date.now())}`, "warn"]);
  if (forgetAfterMs) facts.push(["Forgotten", `once it has been Offline for ${formatAge(forgetAfterMs)}`]);
  return facts;
}

function statusFacts(status: ClusterStatus): Fact[] {
  const { cluster, agent, nodeSummary, storage, coverage, omitted, conditions, workloadSummary } = status;
  const { checkInSeconds = 0, measurementSeconds } = agent;
  const age =
    measurementSeconds === undefined
      ? ""
      : `, at most ${formatAge((checkInSeconds + measurementSeconds) * SECOND)} old while the agent is connected`;
  const leftOut = Object.entries({
    "resources that no node offers": omitted?.resourceNames,
    pools: omitted?.pools,
    namespaces: omitted?.namespaces,
    quotas: omitted?.quotas,
    volumes: omitted?.volumes,
    workloads: omitted?.workloads,
  }).flatMap(([what, count]) => (count ? `${count} ${what}` : []));
  const noStorage = conditions.VolumesHaveRoom?.status === "Unknown" ? UNKNOWN : NONE;
  return [
    ["Kubernetes", cluster.version ?? UNKNOWN],
    ["Cluster id", cluster.id ?? UNKNOWN],
    ["Nodes", showNodeCounts(nodeSummary)],
    ["Workloads", workloadSummary ? showWorkloadCounts(workloadSummary) : `${UNKNOWN}; upgrade its agent`],
    ["Storage", storage ? showVolumeTotals(storage) : noStorage],
    ["Use", coverage ? `${showCoverage(coverage)}${age}` : "not measured"],
    ...(leftOut.length > 0 ? [["Left out", `${leftOut.join(", ")}, to keep the report small`] satisfies Fact] : []),
  ];
}

function renderReport(
  facts: Fact[],
  problems: { items: Problem[]; total: number },
  status: ClusterStatus | undefined,
  flags: OutputFlags,
  { forecast, poolCosts }: Pick<ClusterDetail, "forecast" | "poolCosts"> = {},
): string[] {
  const section = <Row>(title: string, rows: readonly Row[], render: (shown: Row[]) => string[]): string[] =>
    renderSection(title, rows, render, flags);
  const table = <Row>(title: string, columns: readonly Column<Row>[], rows: readonly Row[]): string[] =>
    section(title, rows, (shown) => renderTable(columns, shown, flags));

  const lines = [
    ...renderFacts(facts),
    ...renderProblems(problems.items, flags, status?.cluster.savedAt),
    ...(problems.total > problems.items.length ? [`  ${showUnlisted(problems.total - problems.items.length)}`] : []),
  ];
  if (!status) return lines;

  const conditions = Object.entries(status.conditions).sort(([a], [b]) => compareText(a, b));
  return [
    ...lines,
    ...table("Resources", [...resourceColumns, ...resourcePartColumns], resourceRows(status.resources)),
    ...table(
      "Pools, largest first",
      POOLS.ownColumns,
      namedEntries(status.pools ?? {})
        .map((pool) => ({ ...pool, cost: own(poolCosts, pool.name) }))
        .sort((a, b) => b.nodes - a.nodes),
    ),
    ...table("Nodes, unwell and fullest first", NODES.ownColumns, unwellFirst(status.nodes)),
    ...renderGpus(status, flags),
    ...table("Namespaces, by CPU requested", NAMESPACES.ownColumns, largestFirst(status.namespaces)),
    ...table(
      "Workloads, unwell and largest first",
      WORKLOADS.ownColumns,
      largestFirst(status.workloads ?? {}).sort((a, b) => workloadConcern(b) - workloadConcern(a)),
    ),
    ...table(
      "Volumes, fullest first",
      VOLUMES.ownColumns,
      fullestFirst(status.volumes).map((volume) => ({ ...volume, daysUntilFull: own(forecast?.volumes, volume.name) })),
    ),
    ...table("Quotas, fullest first", QUOTAS.ownColumns, fullestFirst(status.quotas)),
    ...section("Conditions", conditions, (shown) =>
      align(shown.map(([type, { status: state, reason }]) => [[type], [state], [reason]])),
    ),
  ];
}
