/** The node map, on which a loss, a drain or the peak can be played out, and the least size found. */

import { namedEntries } from "@fleetstat/core/model";
import { type ClusterStatus, NO_POOL } from "@fleetstat/core/protocol";
import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { setParams, useParam } from "../data/location.ts";
import { client } from "../data/queries.ts";
import { scrollToPart } from "../data/scroll.ts";
import { Choice } from "../parts/controls.tsx";
import { NodeMap } from "../parts/node-map.tsx";
import { ResilienceFacts } from "../parts/resilience.tsx";
import { Panel, sentence } from "../parts/states.tsx";
import { SizeResult, useSizing } from "./size-result.tsx";
import { MODES, type Question, QuestionForm, toggleNode, useQuestion } from "./whatif-question.tsx";
import { type Answered, WhatIfResult } from "./whatif-result.tsx";

function showInTable(name: string): void {
  setParams({ tab: "", q: "", only: name, page: "" });
  scrollToPart("contents");
}

async function ask(question: Question, cluster: string): Promise<Answered> {
  if (question.about === "nodes") return { ...question, answer: await client.whatIf(question.whatIf, { cluster }) };
  if (question.about === "peak") return { ...question, answer: await client.peak(question.peak, { cluster }) };
  return { ...question, answer: await client.loseCluster(question.loss, {}) };
}

export function ClusterMap({ cluster, status }: { cluster: string; status: ClusterStatus }): ReactNode {
  const [mode] = useParam("whatif");
  const { question, size, error } = useQuestion(cluster);
  const sizing = useSizing(cluster, size);
  const nodes = namedEntries(status.nodes);
  // Each answer costs the agent work, so it is asked for again only when the verdicts above it, or the nodes, change.
  const { node, zone } = status.resilience ?? {};
  const basis = [status.nodeSummary, ...[node, zone].map((each) => [each?.verdict, each?.worst, each?.stranded])];
  const query = useQuery({
    queryKey: ["whatif", cluster, question, basis],
    queryFn: () => (question ? ask(question, cluster) : null),
    meta: { isAskedOnce: true },
    retry: false,
  });
  const asked = JSON.stringify(question ?? size);
  useEffect(() => {
    if (asked) scrollToPart("answer", "nearest");
  }, [asked]);

  const isGone = ({ name, zone, pool = NO_POOL, labels = {} }: (typeof nodes)[number]): boolean => {
    if (!question || question.about === "cluster") return question !== undefined;
    if (question.about === "peak") return question.peak.without?.includes(name) ?? false;
    const { kind, names, without = [] } = question.whatIf;
    const label = Object.entries(labels).map((pair) => pair.join("="));
    const own = { node: [name], zone: [zone], pool: [pool], label }[kind];
    return without.includes(name) || names.some((each) => own.includes(each));
  };
  const gone = new Set(sizing.query.data?.clusters[0]?.remove ?? nodes.filter(isGone).map(({ name }) => name));
  const destinations = query.data?.about === "nodes" ? query.data.answer.clusters[0]?.destinations : [];
  const gains = new Map(destinations?.map(({ node, pods }) => [node, pods]));
  const picksNodes = mode === "lose" || mode === "drain";
  const tools = (
    <>
      <Choice param="whatif" label="What if" choices={MODES} />
      <Choice param="colour" label="Colour by" choices={{ load: "Load", health: "Health" }} />
    </>
  );
  return (
    <Panel id="map" title="Node map" tools={tools}>
      <ResilienceFacts cluster={cluster} resilience={status.resilience} />
      {mode !== "now" && Object.hasOwn(MODES, mode) && <QuestionForm mode={mode} nodes={nodes} />}
      {error && (
        <p className="form" role="alert">
          {sentence(error)}.
        </p>
      )}
      <NodeMap nodes={nodes} gone={gone} gains={gains} onPick={picksNodes ? toggleNode : showInTable} />
      <div id="answer">
        {question && <WhatIfResult query={query} />}
        {size && <SizeResult {...sizing} />}
      </div>
    </Panel>
  );
}
