import { printable, shellQuoted, showChanges, showMoney, showSaving, showUnits, UNKNOWN } from "@fleetstat/core/format";
import { type Column, countColumn, textColumn, VERDICT_TONES } from "@fleetstat/core/lists";
import { sumOf } from "@fleetstat/core/model";
import type { ClusterSize, Given, SizeAnswer } from "@fleetstat/core/protocol";
import type { OutputFlags } from "../output/formats.ts";
import { renderTable } from "../output/table.ts";

type Sized = SizeAnswer["clusters"][number];
type Of<Item> = Item & { cluster: string };

const verdictColumn = (header: string, field: "today" | "verdict"): Column<Sized> => ({
  ...textColumn<Sized>(header, (row) => row[field]),
  tone: (row) => VERDICT_TONES[row[field]],
});

const moneyColumn = (header: string, when: "now" | "after"): Column<Sized> => ({
  header,
  text: ({ monthly }) => (monthly ? showMoney(monthly[when], monthly.currency) : UNKNOWN),
  onlyWith: ({ monthly, unpriced }) => Boolean(monthly ?? unpriced),
});

const CLUSTER_COLUMNS: Column<Sized>[] = [
  textColumn("CLUSTER", ({ name }) => name),
  textColumn("SURVIVES", ({ survive }) => survive),
  verdictColumn("TODAY", "today"),
  verdictColumn("AFTER", "verdict"),
  countColumn("NODES", ({ pools }) => sumOf(pools, ({ nodes }) => nodes)),
  countColumn("NEEDED", ({ pools }) => sumOf(pools, ({ needed }) => needed)),
  textColumn("CORES", ({ cores }) => showUnits("cpu", cores.now)),
  textColumn("CORES AFTER", ({ cores }) => showUnits("cpu", cores.after)),
  moneyColumn("MONTHLY", "now"),
  moneyColumn("MONTHLY AFTER", "after"),
];

type PoolRow = Of<ClusterSize["pools"][number]> & { size: ClusterSize };

const POOL_COLUMNS: Column<PoolRow>[] = [
  textColumn("CLUSTER", ({ cluster }) => cluster),
  textColumn("POOL", ({ name }) => name),
  countColumn("NODES", ({ nodes }) => nodes),
  countColumn("NEEDED", ({ needed }) => needed),
  textColumn("STOPPED BY", ({ stoppedBy }) => stoppedBy),
  {
    ...textColumn<PoolRow>("ADVICE", ({ advice }) => advice),
    csvOnly: true,
    lastFields: () => ({
      cluster_today: ({ size }) => size.today,
      cluster_verdict: ({ size }) => size.verdict,
      cluster_remove: ({ size }) => size.remove.join(" "),
      cluster_add: ({ size }) =>
        size.add.map(({ pool, zone, count }) => `${pool}${zone ? `@${zone}` : ""}=${count}`).join(" "),
      cluster_monthly_now: ({ size }) => size.monthly?.now,
      cluster_monthly_after: ({ size }) => size.monthly?.after,
    }),
  },
];

const KEPT_COLUMNS: Column<Of<{ node: string; reason: string }>>[] = [
  textColumn("CLUSTER", ({ cluster }) => cluster),
  textColumn("NODE", ({ node }) => node),
  textColumn("WHY IT CANNOT GO", ({ reason }) => reason),
];

/** CSV has a row for each pool. */
export function renderSizes(
  { clusters }: SizeAnswer,
  flags: OutputFlags,
  given: Given,
  sourceOf: (cluster: string) => string[],
): string[] {
  const pools = clusters.flatMap((size) => size.pools.map((pool) => ({ ...pool, cluster: size.name, size })));
  if (flags.output === "csv" || flags.headers === false) return renderTable(POOL_COLUMNS, pools, flags);
  const kept = clusters.flatMap(({ name, kept }) =>
    kept
      .flatMap(({ nodes, reason }) => nodes.map((node) => ({ cluster: name, node, reason })))
      .sort((a, b) => a.node.localeCompare(b.node, "en", { numeric: true })),
  );
  return [
    ...renderTable(CLUSTER_COLUMNS, clusters, flags),
    "",
    ...renderTable(POOL_COLUMNS, pools, flags),
    ...(flags.output === "wide" && kept.length > 0 ? ["", ...renderTable(KEPT_COLUMNS, kept, flags)] : []),
    ...clusters.flatMap((cluster) => renderAdvice(cluster, given, sourceOf(cluster.name))).map(printable),
  ];
}

function renderAdvice(cluster: Sized, given: Given, source: string[]): string[] {
  const { name, pools, check, monthly } = cluster;
  const saving = showSaving([cluster], monthly);
  const advice = pools.flatMap((pool) => (pool.advice ? `  Pool ${pool.name} is autoscaled: ${pool.advice}.` : []));
  if (!saving && advice.length === 0) return [];
  return [
    "",
    `For ${name}: ${showChanges(cluster, given)}.${saving && ` That ${saving}.`}`,
    ...advice,
    ...(saving ? [`  To check it: fleetstat ${[...check, ...source].map(shellQuoted).join(" ")}`] : []),
  ];
}
