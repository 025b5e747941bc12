import { csvFields, renderCsv } from "@fleetstat/core/csv";
import { usageNotes } from "@fleetstat/core/format";
import { USAGE, type UsageRow } from "@fleetstat/core/lists";
import { DAY, dayOf, showDay } from "@fleetstat/core/model";
import type { Usage } from "@fleetstat/core/protocol";
import { type ReactNode, useState } from "react";
import { setParams, useParam } from "../data/location.ts";
import { useRead } from "../data/queries.ts";
import { pageColumns } from "../parts/cells.tsx";
import { SelectorInput, useSelector, useSettled } from "../parts/controls.tsx";
import { GroupInput, GroupLink, useGroupLabel } from "../parts/group-input.tsx";
import { Empty, Loaded, Panel, Title } from "../parts/states.tsx";
import { Table } from "../parts/table.tsx";
import { UsageChart } from "./usage-chart.tsx";

const FIRST_ROWS = 50;

/** As the parameters that ask for each. The first is the default. */
function periodsAt(now: Date): Record<string, { since: string; until: string }> {
  const quarter = (ago: number): number =>
    Date.UTC(now.getUTCFullYear(), (Math.floor(now.getUTCMonth() / 3) - ago) * 3) / DAY;
  return {
    "30 days": { since: "", until: "" },
    "90 days": { since: "90d", until: "" },
    "This quarter": { since: showDay(quarter(0)), until: "" },
    "Last quarter": { since: showDay(quarter(1)), until: showDay(quarter(0) - 1) },
    "A year": { since: "365d", until: "" },
  };
}

export function UsagePage(): ReactNode {
  const by = useGroupLabel();
  const range = { since: useSettled(useParam("since")[0]), until: useSettled(useParam("until")[0]) };
  const asked = { ...range, by, labelSelector: useSelector(), namespaceSelector: useSelector("ns"), daily: true };
  const query = useRead(["usage", asked], async (hub) => ({ by: by || undefined, usage: await hub.usage(asked) }));
  return (
    <>
      <div className="heading">
        <Title>Usage</Title>
        <div className="tools">
          <SelectorInput param="ns" />
          <SelectorInput />
        </div>
      </div>
      <div className="heading">
        <Period shown={query.data?.usage} />
        <div className="tools">
          <GroupInput />
        </div>
      </div>
      <Loaded query={query}>{(answer) => <Report {...answer} range={range} />}</Loaded>
    </>
  );
}

function Period({ shown }: { shown?: Usage }): ReactNode {
  const asked = { since: useParam("since")[0], until: useParam("until")[0] };
  const day = (name: "since" | "until", label: string): ReactNode => (
    <input
      type="date"
      aria-label={label}
      max={showDay(dayOf(Date.now()))}
      value={asked[name].includes("-") ? asked[name] : (shown?.[name] ?? "")}
      onChange={(event) => event.target.value && setParams({ [name]: event.target.value })}
    />
  );
  return (
    <>
      <fieldset className="choice" aria-label="Period">
        {Object.entries(periodsAt(new Date())).map(([title, period]) => (
          <button
            key={title}
            type="button"
            aria-pressed={period.since === asked.since && period.until === asked.until}
            onClick={() => setParams(period)}
          >
            {title}
          </button>
        ))}
      </fieldset>
      <span>
        {day("since", "First day")} – {day("until", "Last day")}
      </span>
    </>
  );
}

function Report({ usage, by, range }: { usage: Usage; by?: string; range: Record<string, string> }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (usage.coverage === 0) {
    return (
      <div className="panel">
        <Empty title="Nothing is on record for these days">
          The hub adds usage up from when a cluster first reports.
        </Empty>
      </div>
    );
  }
  const nameCell = (row: UsageRow): ReactNode => {
    if (row.sum) return <b>{row.sum === "idle" ? "Idle" : "Total"}</b>;
    return by ? <GroupLink to="/usage" by={by} row={row} params={range} /> : USAGE.keyOf(row);
  };
  const columns = pageColumns(USAGE.columnsOf(usage, by), { cells: { [by ?? "Namespace"]: nameCell } });
  const items = showsAll ? usage.items : usage.items.slice(0, FIRST_ROWS);
  const download = (
    <button type="button" onClick={() => downloadCsv(usage, by)}>
      Download CSV
    </button>
  );
  return (
    <>
      <p className="note">{usageNotes(usage).join(" ")}</p>
      <UsageChart usage={usage} />
      <Panel title="Requested and used, with growth against as many days before" tools={download}>
        <Table what="usage" columns={columns} rows={USAGE.rowsOf({ ...usage, items }, true)} keyOf={USAGE.keyOf} />
        {items.length < usage.items.length && (
          <footer className="pager">
            <button type="button" onClick={() => setShowsAll(true)}>
              Show all {usage.items.length.toLocaleString()}
            </button>
          </footer>
        )}
      </Panel>
    </>
  );
}

function downloadCsv(usage: Usage, by: string | undefined): void {
  const rows = USAGE.rowsOf(usage, false);
  const lines = renderCsv(csvFields(USAGE.columnsOf(usage, by), rows), rows);
  const href = URL.createObjectURL(new Blob([`${lines.join("\n")}\n`], { type: "text/csv" }));
  Object.assign(document.createElement("a"), { href, download: `usage-${usage.since}-${usage.until}.csv` }).click();
  URL.revokeObjectURL(href);
}
