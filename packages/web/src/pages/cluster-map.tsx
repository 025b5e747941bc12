/** The node map, on which a node, a zone or a pool can be lost or drained. */

import { namedEntries, WHAT_IF_ACTIONS, WHAT_IF_KINDS } from "@fleetstat/core/model";
import type { ClusterStatus, WhatIf } from "@fleetstat/core/protocol";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useRef } from "react";
import { setParams, useParam } from "../data/location.ts";
import { client } from "../data/queries.ts";
import { Choice } from "../parts/controls.tsx";
import { NodeMap } from "../parts/node-map.tsx";
import { ResilienceFacts } from "../parts/resilience.tsx";
import { Panel, sentence } from "../parts/states.tsx";
import { WhatIfResult } from "./whatif-result.tsx";

type Kind = WhatIf["kind"];

const NOTHING_PICKED = { node: "", zone: "", pool: "" };

const pick = (kind: Kind, name: string): void => setParams({ ...NOTHING_PICKED, [kind]: name });

function showInTable(name: string): void {
  setParams({ tab: "", q: name, page: "" });
  document.getElementById("contents")?.scrollIntoView();
}

function useWhatIf(): { action?: WhatIf["action"]; whatIf?: WhatIf } {
  const [chosen] = useParam("whatif");
  const picked = { node: useParam("node")[0], zone: useParam("zone")[0], pool: useParam("pool")[0] };
  const action = WHAT_IF_ACTIONS.find((each) => each === chosen);
  const kind = WHAT_IF_KINDS.find((each) => picked[each]);
  return { action, whatIf: action && kind && { action, kind, names: [picked[kind]] } };
}

export function ClusterMap({ cluster, status }: { cluster: string; status: ClusterStatus }): ReactNode {
  const { action, whatIf } = useWhatIf();
  const nodes = namedEntries(status.nodes);
  // Each answer costs the agent work, so it is asked for once, and not at every change of the fleet.
  const query = useQuery({
    queryKey: ["whatif", cluster, whatIf],
    queryFn: () => (whatIf ? client.whatIf(whatIf, { cluster }) : null),
    meta: { isAskedOnce: true },
    retry: false,
  });
  const top = useRef<HTMLDivElement>(null);
  const isAnswered = Boolean(query.data);
  useEffect(() => {
    if (isAnswered) top.current?.scrollIntoView({ block: "nearest" });
  }, [isAnswered]);

  const namesOf = (kind: Kind): (string | undefined)[] =>
    nodes.map((node) => (kind === "node" ? node.name : node[kind]));
  const picked = whatIf ? namesOf(whatIf.kind) : [];
  const gone = new Set(nodes.filter((_, place) => whatIf?.names.includes(picked[place] ?? "")).map(({ name }) => name));
  const gains = new Map(query.data?.clusters[0]?.destinations.map(({ node, pods }) => [node, pods]));
  const tools = (
    <>
      <Choice param="whatif" label="What if" choices={{ now: "As it is", lose: "Lose", drain: "Drain" }} />
      <Choice param="colour" label="Colour by" choices={{ load: "Load", health: "Health" }} />
    </>
  );
  return (
    <div ref={top}>
      <Panel title="Node map" tools={tools}>
        <ResilienceFacts cluster={cluster} resilience={status.resilience} />
        {action && (
          <div className="pickers">
            {WHAT_IF_KINDS.map((kind) => (
              <Picker key={kind} label={`${sentence(action)} a ${kind}`} kind={kind} names={namesOf(kind)} />
            ))}
            {!whatIf && <span className="muted">or pick a node on the map. Nothing changes in the cluster.</span>}
          </div>
        )}
        <NodeMap nodes={nodes} gone={gone} gains={gains} onPick={action ? (name) => pick("node", name) : showInTable} />
        {whatIf && <WhatIfResult whatIf={whatIf} query={query} />}
      </Panel>
    </div>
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
