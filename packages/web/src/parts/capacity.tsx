import { plural, showAmount, showDays, showPercent } from "@fleetstat/core/format";
import { FILLING_DAYS, isGpu, own, percentOf, toUnits } from "@fleetstat/core/model";
import type { Forecast, Totals } from "@fleetstat/core/protocol";
import type { ReactNode } from "react";
import { Badge, Bar, Unknown } from "./marks.tsx";

const TITLES: Record<string, string> = { cpu: "CPU", memory: "Memory", pods: "Pods" };
const UNITS: Record<string, string> = { cpu: "cores", pods: "slots" };

function Line({
  label,
  resource,
  part,
  whole,
  kind,
}: {
  label: string;
  resource: string;
  part?: string;
  whole?: string;
  kind?: "used";
}): ReactNode {
  const percent = percentOf(part, whole);
  return (
    <div className="line">
      <span className="muted">{label}</span>
      <span>
        {part === undefined ? (
          <Unknown>not measured</Unknown>
        ) : (
          <>
            {showAmount(resource, part)} {percent !== undefined && <b>{showPercent(percent)}</b>}
          </>
        )}
      </span>
      <Bar percent={percent} kind={kind} />
    </div>
  );
}

function RunsOut({ days }: { days: number | undefined }): ReactNode {
  if (days === undefined) return undefined;
  return (
    <p title="At the rate at which requests have been growing">
      <Badge tone={days <= FILLING_DAYS ? "warn" : "idle"}>Runs out in {showDays(days)}</Badge>
    </p>
  );
}

/** A card for each resource that matters. */
export function Capacity({
  totals: { resources, storage },
  forecast,
}: {
  totals: Pick<Totals, "resources" | "storage">;
  forecast?: Forecast;
}): ReactNode {
  const { allocatable, requested, available, pending, used, measured } = resources;
  const gpus = Object.keys(allocatable).filter((name) => isGpu(name) && toUnits(allocatable[name]));
  return (
    <section className="cards" aria-label="Capacity">
      {[...Object.keys(TITLES), ...gpus].map((name) => (
        <article key={name}>
          <h2>
            {own(TITLES, name) ?? "GPUs"}
            {gpus.includes(name) && <span className="muted"> {name}</span>}
          </h2>
          <p className="figure">
            {showAmount(name, allocatable[name] ?? "0")} <small>{own(UNITS, name) ?? "allocatable"}</small>
          </p>
          <Line label="Requested" resource={name} part={requested[name] ?? "0"} whole={allocatable[name]} />
          {(name === "cpu" || name === "memory") && (
            <>
              <Line label="Used" resource={name} part={used?.[name]} whole={measured?.[name]} kind="used" />
              <RunsOut days={forecast?.[name]} />
            </>
          )}
          <p className="foot">
            {showAmount(name, available[name] ?? "0")}&nbsp;available
            {toUnits(pending[name]) ? <> · {showAmount(name, pending[name])}&nbsp;pending</> : ""}
          </p>
        </article>
      ))}
      {storage?.requested && (
        <article>
          <h2>Storage</h2>
          <p className="figure">
            {showAmount("storage", storage.requested)} <small>claimed</small>
          </p>
          <Line label="Used" resource="storage" part={storage.used} whole={storage.capacity} kind="used" />
          <p className="foot">
            {storage.measured} of {plural(storage.claims, "claim")} measured
          </p>
        </article>
      )}
    </section>
  );
}
