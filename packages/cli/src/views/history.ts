import { inWords, printable, showAmount, showHistoryCoverage } from "@fleetstat/core/format";
import {
  amountColumn,
  type Column,
  countColumn,
  requestedColumns,
  textColumn,
  usedColumns,
} from "@fleetstat/core/lists";
import { formatAge, SECOND, toUnits } from "@fleetstat/core/model";
import type { History, HistoryPoint, HistorySeries } from "@fleetstat/core/protocol";
import type { OutputFlags } from "../output/formats.ts";
import { paint } from "../output/print.ts";
import { align, renderTable } from "../output/table.ts";

const BARS = "▁▂▃▄▅▆▇█";
const WIDTH = 60;

const timeColumn = textColumn<HistoryPoint>("TIME", ({ time }) => time);

/** For what not every history has: GPUs, and the peaks of a day. */
function occasionalColumn(
  resource: string,
  figure: "allocatable" | "requested" | "peakRequested" | "peakUsed",
): Column<HistoryPoint> {
  const header = `${resource} ${inWords(figure)}`.toUpperCase();
  const column = amountColumn<HistoryPoint>(header, resource, (point) => point[figure]?.[resource]);
  const onlyWith = (point: HistoryPoint): boolean => point[figure]?.[resource] !== undefined;
  return { ...column, onlyWith, fields: {}, lastFields: (points) => (points.some(onlyWith) && column.fields) || {} };
}

const loadColumns: Column<HistoryPoint>[] = [
  ...requestedColumns<HistoryPoint>((point) => point),
  ...usedColumns<HistoryPoint>((point) => point),
  ...(["peakRequested", "peakUsed"] as const).flatMap((figure) =>
    ["cpu", "memory"].map((name) => occasionalColumn(name, figure)),
  ),
  ...(["allocatable", "requested", "peakRequested"] as const).map((figure) => occasionalColumn("gpus", figure)),
];

const clusterColumns: Column<HistoryPoint>[] = [
  timeColumn,
  countColumn("CLUSTERS", ({ clusters }) => clusters),
  ...loadColumns,
];

const volumeColumns: Column<HistoryPoint>[] = [
  timeColumn,
  amountColumn("USED", "storage", ({ used }) => used.storage),
  amountColumn("USABLE", "storage", ({ capacity }) => capacity.storage),
];

/** Bars from zero to the highest value, with a space where there is no sample. */
export function sparkline(
  points: readonly [at: number, value: number][],
  stepMs: number,
  first: number,
  last: number,
): string {
  const steps = Math.round((last - first) / stepMs) + 1;
  const perBar = Math.ceil(steps / WIDTH);
  const heights: (number | undefined)[] = [];
  for (const [at, value] of points) {
    const bar = Math.floor(Math.round((at - first) / stepMs) / perBar);
    heights[bar] = Math.max(heights[bar] ?? 0, value);
  }
  const top = Math.max(...points.map(([, value]) => value)) || 1;
  return Array.from(heights, (height) =>
    height === undefined ? " " : BARS[Math.round((height / top) * (BARS.length - 1))],
  ).join("");
}

const isOfVolume = (points: readonly HistoryPoint[]): boolean => points[0]?.used.storage !== undefined;

/** Sparklines on a terminal. Elsewhere, and with `-o wide`, a row for each point. */
const wantsRows = ({ output }: OutputFlags): boolean => output !== undefined || !process.stdout.isTTY;

/** One cluster after another. */
export function renderSeries(all: readonly HistorySeries[], flags: OutputFlags): string[] {
  if (!wantsRows(flags))
    return all
      .flatMap((series) => ["", paint(printable(series.cluster), "bold"), ...renderHistory(series, flags)])
      .slice(1);
  const points = all.flatMap(({ cluster, items }) => items.map((point) => ({ ...point, cluster })));
  const columns = isOfVolume(points) ? volumeColumns : [timeColumn, ...loadColumns];
  return renderTable<HistoryPoint & { cluster: string }>(
    [textColumn("CLUSTER", ({ cluster }) => cluster), ...columns],
    points,
    flags,
  );
}

export function renderHistory({ items, stepSeconds }: History, flags: OutputFlags): string[] {
  const [first, last] = [items[0], items.at(-1)];
  const isVolume = isOfVolume(items);
  if (!first || !last || wantsRows(flags)) return renderTable(isVolume ? volumeColumns : clusterColumns, items, flags);

  const lines = (isVolume ? ["storage"] : ["cpu", "memory", "pods", "gpus"]).flatMap((resource) =>
    (isVolume
      ? (["capacity", "used"] as const)
      : (["allocatable", "requested", "peakRequested", "used", "peakUsed"] as const)
    ).flatMap((figure) => {
      const known = items.filter((point) => point[figure]?.[resource] !== undefined);
      const points = known.map((point): [number, number] => [
        Date.parse(point.time),
        toUnits(point[figure]?.[resource]) ?? 0,
      ]);
      const [from, to] = [known[0], known.at(-1)].map((point) => showAmount(resource, point?.[figure]?.[resource]));
      return known.length === 0
        ? []
        : [
            [
              `${resource} ${inWords(figure)}`,
              from ?? "",
              sparkline(points, stepSeconds * SECOND, Date.parse(first.time), Date.parse(last.time)),
              to ?? "",
            ],
          ];
    }),
  );
  const counts = items.map(({ clusters }) => clusters);
  const coverage =
    Math.min(...counts) === Math.max(...counts)
      ? []
      : [
          "",
          `From ${Math.min(...counts)} to ${Math.max(...counts)} clusters had a sample at each time; -o wide shows how many.`,
        ];
  const header = [
    "",
    `${formatAge(Date.now() - Date.parse(first.time))} AGO`,
    `EVERY ${formatAge(stepSeconds * SECOND)}`,
    "LATEST",
  ];
  const partly = showHistoryCoverage("cpu", items);
  if (partly) coverage.push("", `Not every kubelet gave figures, so ${partly}; -o wide shows how much.`);
  return [...align([header, ...lines].map((cells) => cells.map((text) => [text] as const))), ...coverage];
}
