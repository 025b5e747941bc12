import { type FitRow, fitRows, fitVerdict, showFitLimits, showFitReplicas } from "@fleetstat/core/format";
import { type Fit, workloadAsking } from "@fleetstat/core/protocol";
import { type ManifestWorkload, readWorkload } from "@fleetstat/planner";
import { useMutation } from "@tanstack/react-query";
import type { FormEvent, ReactNode } from "react";
import { useParam } from "../data/location.ts";
import { client } from "../data/queries.ts";
import { Choice } from "../parts/controls.tsx";
import { NoRows } from "../parts/hub-table.tsx";
import { Badge, ClusterName, Unknown } from "../parts/marks.tsx";
import { Empty, Failure, Panel, sentence, Title } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";

const VERDICT_TONES = { yes: "good", maybe: "warn", no: "bad", unanswered: "off" } as const;

function columnsFor(wanted: number): Column<FitRow>[] {
  return [
    { title: "Cluster", kind: "name", cell: ({ name }) => <ClusterName name={name} /> },
    {
      title: "Fits",
      cell: (row) => <Badge tone={VERDICT_TONES[fitVerdict(row, wanted)]}>{sentence(fitVerdict(row, wanted))}</Badge>,
    },
    { title: "Replicas", kind: "number", cell: ({ fit }) => (fit ? <b>{showFitReplicas(fit)}</b> : <Unknown />) },
    { title: "Limited by", kind: "text", cell: (row) => sentence(showFitLimits(row)) },
  ];
}

/** A manifest is read here in the page, and only its scheduling fields are sent. */
async function ask(form: FormData): Promise<{ fit: Fit; wanted: number }> {
  const field = (name: string): string | undefined => String(form.get(name) ?? "").trim() || undefined;
  const requests = Object.fromEntries(
    ["cpu", "memory", "nvidia.com/gpu"].flatMap((name) => (field(name) ? [[name, field(name) ?? ""]] : [])),
  );
  const { workload, replicas }: ManifestWorkload = form.has("manifest")
    ? readWorkload({ name: "the manifest", bytes: new TextEncoder().encode(String(form.get("manifest"))) })
    : { workload: workloadAsking(requests), replicas: 1 };
  const body = { ...workload, namespace: field("namespace") ?? workload.namespace };
  return {
    fit: await client.fit(body, { labelSelector: field("selector") }),
    wanted: Number(field("replicas") ?? replicas) || 1,
  };
}

export function FitPage(): ReactNode {
  const fromManifest = useParam("from")[0] === "manifest";
  const { mutate, data, error, isPending } = useMutation({ mutationFn: ask });
  const submit = (event: FormEvent<HTMLFormElement>): void => {
    event.preventDefault();
    mutate(new FormData(event.currentTarget));
  };
  return (
    <>
      <div className="heading">
        <Title>Where does it fit?</Title>
        <p className="muted">Each agent counts node by node, as the scheduler would.</p>
      </div>
      <div className="aside-first">
        <Panel
          title="Workload"
          tools={
            <Choice param="from" label="Describe it with" choices={{ numbers: "Numbers", manifest: "Manifest" }} />
          }
        >
          <form className="form" onSubmit={submit}>
            {fromManifest ? (
              <label>
                Pod, Deployment, StatefulSet or Job
                <textarea name="manifest" className="mono" rows={14} spellCheck={false} required />
              </label>
            ) : (
              <div className="fields">
                <label>
                  CPU
                  <input name="cpu" defaultValue="1" />
                </label>
                <label>
                  Memory
                  <input name="memory" defaultValue="2Gi" />
                </label>
                <label>
                  NVIDIA GPUs
                  <input name="nvidia.com/gpu" placeholder="0" />
                </label>
              </div>
            )}
            <div className="fields">
              <label>
                Replicas
                <input name="replicas" type="number" min={1} placeholder={fromManifest ? "its own" : "1"} />
              </label>
              <label>
                Namespace
                <input name="namespace" placeholder="for its quotas" />
              </label>
            </div>
            <label>
              Clusters
              <input name="selector" className="mono" placeholder="all, or env=prod" spellCheck={false} />
            </label>
            <Failure error={error} />
            <button type="submit" className="primary" disabled={isPending}>
              {isPending ? "Asking the agents…" : "Find room"}
            </button>
          </form>
        </Panel>
        <Panel
          title="Room, most first"
          tools={data && <span className="muted">On today's nodes; an autoscaler may add more.</span>}
        >
          {data?.fit.clusters.length === 0 && data.fit.unanswered.length === 0 ? (
            <NoRows what="clusters" isFiltered />
          ) : data ? (
            <Table
              what="clusters"
              columns={columnsFor(data.wanted)}
              rows={fitRows(data.fit)}
              keyOf={({ name }) => name}
            />
          ) : (
            <Empty title="Nothing asked yet">Describe a pod to see how many of it each cluster takes.</Empty>
          )}
        </Panel>
      </div>
    </>
  );
}
