import { showHistoryCoverage, showUnits } from "@fleetstat/core/format";
import { DAY, SECOND, toUnits } from "@fleetstat/core/model";
import type { History } from "@fleetstat/core/protocol";
import { type ReactNode, useEffect, useRef, useSyncExternalStore } from "react";
import uPlot from "uplot";

const HEIGHT = 170;
const SERIES = [
  { figure: "allocatable", label: "Allocatable", colour: "--muted", dash: [5, 4] },
  { figure: "requested", label: "Requested", colour: "--accent" },
  { figure: "peakRequested", label: "Peak requests", colour: "--accent", dash: [1, 3] },
  { figure: "used", label: "Used", colour: "--used" },
  { figure: "peakUsed", label: "Peak use", colour: "--used", dash: [1, 3] },
] as const;
/** A limit that is further off than this many times the highest line would flatten them all, and is only in the legend. */
const FARTHEST_LIMIT = 3;
const BYTE_STEPS = Array.from({ length: 60 }, (_, power) => 2 ** power);

const dark = matchMedia("(prefers-color-scheme: dark)");
function onSchemeChange(notify: () => void): () => void {
  dark.addEventListener("change", notify);
  return () => dark.removeEventListener("change", notify);
}

interface Line {
  label: string;
  colour: string;
  dash?: readonly number[];
  values: (number | null)[];
}

/** One value for every step, so that a step without a sample breaks the line. */
function linesOf(
  { items, stepSeconds }: History,
  resource: string,
  limit?: number,
): { times: number[]; lines: Line[] } {
  const points = new Map(items.map((point) => [Date.parse(point.time) / 1000, point]));
  const [first, last] = [Math.min(...points.keys()), Math.max(...points.keys())];
  const times = Array.from({ length: (last - first) / stepSeconds + 1 }, (_, step) => first + step * stepSeconds);
  const sampled = SERIES.map(({ figure, ...line }) => ({
    ...line,
    values: times.map((time) => toUnits(points.get(time)?.[figure]?.[resource]) ?? null),
  }));
  const limits =
    limit === undefined
      ? []
      : [{ label: "Runs out at", colour: "--bad", dash: [8, 4], values: times.map(() => limit) }];
  return { times, lines: [...sampled.filter(({ values }) => values.some((value) => value !== null)), ...limits] };
}

/** In the reader's own locale. A day's sample is of a day in UTC. */
function showTime(seconds: number, { stepSeconds }: History, options: Intl.DateTimeFormatOptions): string {
  const timeZone = stepSeconds * SECOND >= DAY ? "UTC" : undefined;
  return new Date(seconds * SECOND).toLocaleString(undefined, { ...options, timeZone });
}

function showTicks(ticks: number[], apartSeconds: number, history: History): string[] {
  const spansDays = ((ticks.at(-1) ?? 0) - (ticks[0] ?? 0)) * SECOND > DAY;
  const withinDay: Intl.DateTimeFormatOptions = spansDays
    ? { weekday: "short", hour: "numeric" }
    : { timeStyle: "short" };
  const isByDay = Math.max(apartSeconds, history.stepSeconds) * SECOND >= DAY;
  return ticks.map((tick) => showTime(tick, history, isByDay ? { month: "short", day: "numeric" } : withinDay));
}

interface ChartProps {
  history: History;
  resource: string;
  title: string;
  /** Today's: what a forecast of requests runs into. */
  limit?: number;
}

export function Chart({ history, resource, title, limit }: ChartProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const isDark = useSyncExternalStore(onSchemeChange, () => dark.matches);
  const coverage = showHistoryCoverage(resource, history.items);
  useEffect(() => {
    const element = holder.current;
    if (!element) return;
    // A canvas cannot follow the style sheet, so it is drawn again when the scheme changes.
    const colourOf = (variable: string): string => getComputedStyle(element).getPropertyValue(variable);
    const axis = {
      stroke: colourOf("--muted"),
      font: `11px ${getComputedStyle(element).fontFamily}`,
      ticks: { show: false },
    };
    const { times, lines } = linesOf(history, resource, limit);
    const isDaily = history.stepSeconds * SECOND >= DAY;
    const highest = Math.max(...lines.flatMap(({ colour, values }) => (colour === "--bad" ? [] : values.map(Number))));
    const top = limit !== undefined && limit <= FARTHEST_LIMIT * highest ? Math.max(highest, limit) : highest;
    const show = (value: number | null | undefined): string =>
      typeof value === "number" ? showUnits(resource, value) : "–";
    const plot = new uPlot(
      {
        width: element.clientWidth,
        height: HEIGHT,
        cursor: { y: false, drag: { x: false } },
        scales: { y: { range: [0, top * 1.08 || 1] } },
        axes: [
          {
            ...axis,
            grid: { show: false },
            space: 70,
            size: 28,
            values: (_plot, ticks, _axis, _space, apartSeconds) => showTicks(ticks, apartSeconds, history),
          },
          {
            ...axis,
            grid: { stroke: colourOf("--line"), width: 1 },
            size: 52,
            incrs: resource === "memory" ? BYTE_STEPS : undefined,
            values: (_plot, ticks) => ticks.map(show),
          },
        ],
        series: [
          {
            label: "Time",
            class: "when",
            value: (_plot, seconds) =>
              seconds
                ? showTime(seconds, history, { dateStyle: "medium", timeStyle: isDaily ? undefined : "short" })
                : "latest",
          },
          ...lines.map(
            ({ label, colour, dash, values }): uPlot.Series => ({
              label,
              stroke: colourOf(colour),
              width: 1.75,
              dash: dash && [...dash],
              fill: colour === "--accent" && !dash ? `${colourOf(colour)}${isDark ? "24" : "14"}` : undefined,
              value: (_plot, value, _series, hovered) => show(hovered === null ? values.at(-1) : value),
            }),
          ),
        ],
      },
      [times, ...lines.map(({ values }) => values)],
      element,
    );
    const resizes = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      plot.destroy();
    };
  }, [history, resource, limit, isDark]);
  return (
    <figure className="chart">
      <figcaption>
        {title} {coverage && <small className="muted">· {coverage}</small>}
      </figcaption>
      <div ref={holder} />
    </figure>
  );
}
