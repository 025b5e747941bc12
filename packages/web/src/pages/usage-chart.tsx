/** A bar for each day, in which the largest groups lie on one another. */

import { showHours } from "@fleetstat/core/format";
import { USAGE, type UsageMeasure } from "@fleetstat/core/lists";
import { parseDay, showDay, sumOf } from "@fleetstat/core/model";
import type { Usage, UsageSum } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { Choice, useChoice } from "../parts/controls.tsx";
import { Panel } from "../parts/states.tsx";

interface Series {
  name: string;
  className: string;
  /** By day. */
  amounts: number[];
}

function measuresOf({ currency, total }: Usage): Record<string, string> {
  return {
    ...(currency && { cost: `Cost, ${currency}` }),
    cpuHours: "Core-hours",
    memoryGiBHours: "GiB-hours",
    ...(total.gpuHours > 0 && { gpuHours: "GPU-hours" }),
  };
}

/** From the bottom up. */
function seriesOf({ items, idle, total }: Usage, measure: UsageMeasure): Series[] {
  const amountsOf = ({ days = [] }: UsageSum): number[] =>
    days.map((day) => (measure === "cost" ? (day?.cost ?? day?.costAtLeast) : day?.[measure]) ?? 0);
  const groups = items
    .filter(({ days }) => days)
    .map((group, place) => ({ name: USAGE.keyOf(group), className: `series${place}`, amounts: amountsOf(group) }));
  const unused = idle ? [{ name: "Idle", className: "series-idle", amounts: amountsOf(idle) }] : [];
  const rest = amountsOf(total).map(
    (all, day) => all - sumOf([...groups, ...unused], ({ amounts }) => amounts[day] ?? 0),
  );
  const others = { name: groups.length > 0 ? "Others" : "Requested", className: "idle", amounts: rest };
  return [...groups, ...(groups.length < items.length ? [others] : []), ...unused];
}

export function UsageChart({ usage }: { usage: Usage }): ReactNode {
  const measures = measuresOf(usage);
  const measure = useChoice("measure", measures) as UsageMeasure;
  const series = seriesOf(usage, measure);
  const days = (usage.total.days ?? []).map((figures, place) => ({
    date: showDay(parseDay(usage.since) + place),
    parts: figures && series.map(({ amounts, ...each }) => ({ ...each, amount: Math.max(amounts[place] ?? 0, 0) })),
  }));
  const highest = Math.max(...days.map(({ parts }) => sumOf(parts ?? [], ({ amount }) => amount))) || 1;
  return (
    <Panel title="By day" tools={<Choice param="measure" label="Measure" choices={measures} />}>
      <figure className="days">
        <div className="scale muted" aria-hidden="true">
          {[1, 0.5, 0].map((share) => (
            <span key={share}>{showHours(highest * share)}</span>
          ))}
        </div>
        <div className={days.length > 100 ? "bars many" : "bars"} role="img" aria-label={`${measures[measure]} by day`}>
          {days.map(({ date, parts }) => (
            <div
              key={date}
              className={parts ? undefined : "gap"}
              title={[
                date,
                ...(parts?.map(({ name, amount }) => `${name}: ${showHours(amount)}`) ?? ["Not on record"]),
              ].join("\n")}
            >
              {parts?.map(({ name, className, amount }) => (
                <span key={name} className={className} style={{ height: `${(amount * 100) / highest}%` }} />
              ))}
            </div>
          ))}
        </div>
        <figcaption className="muted">
          {[...new Set([0, 0.5, 1].map((share) => days[Math.round(share * (days.length - 1))]?.date))].map((date) => (
            <span key={date}>{date}</span>
          ))}
        </figcaption>
      </figure>
      <p className="legend">
        {series.map(({ name, className }) => (
          <span key={name}>
            <i className={`square ${className}`} />
            {name}
          </span>
        ))}
        {days.some(({ parts }) => !parts) && (
          <span>
            <i className="square gap" />
            Not on record
          </span>
        )}
      </p>
    </Panel>
  );
}
