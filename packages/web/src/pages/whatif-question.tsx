/** The question that the node map asks. It lives in the URL. */

import { messageOf, SURVIVALS, WHAT_IF_ACTIONS, WHAT_IF_KINDS } from "@fleetstat/core/model";
import {
  type ClusterLoss,
  NO_POOL,
  type Peak,
  type Size,
  validate,
  type WhatIf,
  WhatIfSchema,
} from "@fleetstat/core/protocol";
import { type FormEvent, type ReactNode, useState } from "react";
import { paramNow, setParams, useParam } from "../data/location.ts";
import { Choice } from "../parts/controls.tsx";
import { BLANK_SCENARIO, itemsIn, readScenario, ScenarioFields, type ScenarioTexts } from "../parts/scenario.tsx";
import { sentence } from "../parts/states.tsx";

type Kind = WhatIf["kind"];

export type Question =
  { about: "nodes"; whatIf: WhatIf } | { about: "peak"; peak: Peak } | { about: "cluster"; loss: ClusterLoss };

export const MODES = {
  now: "As it is",
  lose: "Lose",
  drain: "Drain",
  peak: "Peak",
  cluster: "Lose the cluster",
  size: "Size",
};

const NOTHING_PICKED = { node: "", zone: "", pool: "", label: "" };

const pick = (kind: Kind, name: string): void => setParams({ ...NOTHING_PICKED, [kind]: name });

/** Nodes are picked one by one, and a second click takes one off. */
export function toggleNode(name: string): void {
  const picked = itemsIn(paramNow("node") ?? "");
  pick("node", (picked.includes(name) ? picked.filter((each) => each !== name) : [...picked, name]).join());
}

export function useScenario(): ScenarioTexts {
  return {
    peak: useParam("peak")[0],
    times: useParam("times")[0],
    scale: useParam("scale")[0],
    addNodes: useParam("addNodes")[0],
    without: useParam("without")[0],
    quota: useParam("quota")[0],
  };
}

/** There is no question until all that it needs has been picked. */
export function useQuestion(cluster: string): { question?: Question; size?: Size; error?: string } {
  const [mode] = useParam("whatif");
  const picked = {
    node: useParam("node")[0],
    zone: useParam("zone")[0],
    pool: useParam("pool")[0],
    label: useParam("label")[0],
  };
  const into = itemsIn(useParam("into")[0]);
  const [typedSurge] = useParam("surge");
  const [survive] = useParam("survive");
  const texts = useScenario();
  const action = WHAT_IF_ACTIONS.find((each) => each === mode);
  const kind = WHAT_IF_KINDS.find((each) => picked[each]);
  try {
    const given = readScenario(texts);
    if (mode === "size") return { size: { ...given, survive: SURVIVALS.find((each) => each === survive) } };
    if (mode === "peak") return { question: { about: "peak", peak: { ...given, peak: true } } };
    if (mode === "cluster" && into.length > 0)
      return { question: { about: "cluster", loss: { ...given, name: cluster, into } } };
    if (!action || !kind) return {};
    const names = kind === "node" ? itemsIn(picked.node) : [picked[kind]];
    const surge = action === "drain" && kind === "pool" && typedSurge !== "" ? Number(typedSurge) : undefined;
    const whatIf = validate(WhatIfSchema, { ...given, action, kind, names, surge }, "cannot ask that");
    return { question: { about: "nodes", whatIf } };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

/** Each answer costs the agent work, so what is typed is asked only once it is submitted. */
export function QuestionForm({
  mode,
  nodes,
}: {
  mode: string;
  nodes: { name: string; zone?: string; pool?: string; virtual?: boolean }[];
}): ReactNode {
  const asked = {
    ...useScenario(),
    label: useParam("label")[0],
    into: useParam("into")[0],
    surge: useParam("surge")[0],
  };
  const isUpgrade = useParam("pool")[0] !== "" && mode === "drain";
  const [edits, setEdits] = useState<Partial<typeof asked>>({});
  const draft = { ...asked, ...edits };
  const edit = (changes: Partial<typeof asked>): void => setEdits({ ...edits, ...changes });
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    setParams({ ...(edits.label && NOTHING_PICKED), ...edits });
    setEdits({});
  };
  const typed = (name: "label" | "into", label: string): ReactNode => (
    <input
      className="mono"
      aria-label={label}
      placeholder={label}
      spellCheck={false}
      value={draft[name]}
      onChange={(event) => edit({ [name]: event.target.value })}
    />
  );
  const isOfNodes = mode === "lose" || mode === "drain";
  return (
    <form onSubmit={submit}>
      {mode === "size" && (
        <div className="pickers">
          <Choice
            param="survive"
            label="Survive"
            choices={{ usual: "The usual loss", zone: "A zone", node: "A node", none: "No loss" }}
          />
          <span className="muted">
            Usually a zone, or a node where there is one zone. Nothing changes in any cluster.
          </span>
        </div>
      )}
      {mode !== "peak" && mode !== "size" && (
        <div className="pickers">
          {isOfNodes &&
            (["node", "zone", "pool"] as const).map((kind) => (
              <Picker
                key={kind}
                label={`${sentence(mode)} a ${kind}`}
                kind={kind}
                names={nodes.map((node) =>
                  kind === "node"
                    ? node.name
                    : { zone: node.zone, pool: node.virtual ? undefined : (node.pool ?? NO_POOL) }[kind],
                )}
              />
            ))}
          {isUpgrade && (
            <label>
              Surge{" "}
              <input
                type="number"
                className="count"
                min={0}
                max={1000}
                placeholder="1"
                value={draft.surge}
                onChange={(event) => edit({ surge: event.target.value })}
              />
            </label>
          )}
          {isOfNodes ? typed("label", "Or a label, KEY=VALUE") : typed("into", "Clusters that stand in")}
          <button type="submit">Ask</button>
          <span className="muted">{isOfNodes && "Or pick nodes on the map. "}Nothing changes in any cluster.</span>
        </div>
      )}
      <div className="form">
        <ScenarioFields texts={draft} onChange={edit}>
          <span>
            <button type="submit">Apply</button>{" "}
            <button type="button" onClick={() => edit(BLANK_SCENARIO)}>
              Clear
            </button>
          </span>
        </ScenarioFields>
      </div>
    </form>
  );
}

function Picker({ label, kind, names }: { label: string; kind: Kind; names: (string | undefined)[] }): ReactNode {
  const [picked] = useParam(kind);
  const choices = [...new Set([...names, picked].flatMap((name) => name || []))].sort();
  if (choices.length === 0) return undefined;
  return (
    <select aria-label={label} value={picked} onChange={(event) => pick(kind, event.target.value)}>
      <option value="">{label}…</option>
      {choices.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  );
}
