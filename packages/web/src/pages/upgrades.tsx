import { UPGRADES, VERDICT_TONES } from "@fleetstat/core/lists";
import { messageOf, parseMinor } from "@fleetstat/core/model";
import type { ClusterUpgrade } from "@fleetstat/core/protocol";
import { type ReactNode, useState } from "react";
import { linkTo, useParam } from "../data/location.ts";
import { useRead } from "../data/queries.ts";
import { pageColumns } from "../parts/cells.tsx";
import { SelectorInput, useSelector, useSettled } from "../parts/controls.tsx";
import { Age, Badge, None } from "../parts/marks.tsx";
import { Empty, Loaded, Panel, sentence, Title } from "../parts/states.tsx";
import { Table } from "../parts/table.tsx";
import { SubjectLink } from "../parts/workloads.tsx";

const FIRST_ROWS = 50;
/** Each question has every agent drain its pools, so half a selector is not asked about. */
const TYPING_PAUSE_MS = 700;

const COLUMNS = pageColumns(UPGRADES.columns, { cells: { "In the way": (row) => <InTheWay upgrade={row} /> } });

function InTheWay({ upgrade: { cluster, blockers, warnings } }: { upgrade: ClusterUpgrade }): ReactNode {
  if (blockers.length + warnings.length === 0) return <None />;
  return (
    <>
      {blockers.map(({ subject, message, verdict }) => (
        <span key={subject + message} className="own-line">
          <Badge tone={VERDICT_TONES[verdict]}>{verdict === "no" ? "Blocks" : "May block"}</Badge> ·{" "}
          <code>
            <SubjectLink cluster={cluster} subject={subject} />
          </code>
          : {message}
        </span>
      ))}
      {warnings.map((warning) => (
        <small key={warning} className="own-line muted">
          {sentence(warning)}
        </small>
      ))}
      {[...new Set(blockers.flatMap(({ pool }) => pool ?? []))].map((pool) => (
        <a key={pool} className="own-line" href={linkTo(`/clusters/${cluster}`, { whatif: "drain", pool })}>
          See the drain of {pool}, and its remedy
        </a>
      ))}
    </>
  );
}

function minorError(text: string): string | undefined {
  try {
    return text ? void parseMinor(text) : undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function UpgradesPage(): ReactNode {
  const [typed, setTyped] = useParam("to");
  const to = useSettled(minorError(typed) ? "" : typed, TYPING_PAUSE_MS);
  const asked = { to, labelSelector: useSettled(useSelector(), TYPING_PAUSE_MS) };
  const query = useRead(["upgrades", asked], (hub) => hub.upgrades(asked));
  const [showsAll, setShowsAll] = useState(false);
  const tools = query.data && (
    <>
      <span className="muted">
        Asked <Age time={query.dataUpdatedAt || Date.now()} />
      </span>
      <button type="button" disabled={query.isFetching} onClick={() => void query.refetch()}>
        {query.isFetching ? "Asking the agents…" : "Ask again"}
      </button>
    </>
  );
  return (
    <>
      <div className="heading">
        <Title>Upgrades</Title>
        <div className="tools">
          <span className="checked">
            <input
              aria-label="Version to go to"
              placeholder="Version; default: the next"
              aria-invalid={minorError(typed) !== undefined}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
            {minorError(typed) && <small role="status">Not applied: {minorError(typed)}</small>}
          </span>
          <SelectorInput />
        </div>
      </div>
      <Panel title="Earliest end of support first" tools={tools}>
        <Loaded query={query}>
          {({ items }) =>
            items.length === 0 ? (
              <Empty title={asked.labelSelector ? "No cluster has such labels" : "No clusters"} />
            ) : (
              <>
                <Table
                  what="upgrades"
                  columns={COLUMNS}
                  rows={showsAll ? items : items.slice(0, FIRST_ROWS)}
                  keyOf={UPGRADES.keyOf}
                />
                <footer className="pager">
                  <span className="muted">{UPGRADES.note()}</span>
                  {!showsAll && items.length > FIRST_ROWS && (
                    <button type="button" onClick={() => setShowsAll(true)}>
                      Show all {items.length.toLocaleString()}
                    </button>
                  )}
                </footer>
              </>
            )
          }
        </Loaded>
      </Panel>
    </>
  );
}
