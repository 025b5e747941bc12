import { collectAll } from "@fleetstat/client";
import {
  type FitRow,
  fitRemarks,
  fitRows,
  showFitLimits,
  showFitReplicas,
  showFitSummary,
  showRequests,
  showScaling,
  showSome,
  type WorkloadRow,
  workloadRows,
} from "@fleetstat/core/format";
import { CLUSTERS } from "@fleetstat/core/lists";
import { nameError } from "@fleetstat/core/model";
import type { Fit, Remedy } from "@fleetstat/core/protocol";
import { type FormEvent, type ReactNode, useState } from "react";
import { useAction } from "../data/action.ts";
import { kept } from "../data/kept.ts";
import { useParam } from "../data/location.ts";
import { client } from "../data/queries.ts";
import { Choice } from "../parts/controls.tsx";
import { Age, Badge, ClusterName, None, Unknown, VerdictBadge } from "../parts/marks.tsx";
import { itemsIn, RemedyNote, withRemedy } from "../parts/scenario.tsx";
import { Empty, Failure, Panel, sentence, Title } from "../parts/states.tsx";
import { type Column, Table } from "../parts/table.tsx";
import { type Asked, BLANK_DRAFT, FitFields, type Question, readQuestion } from "./fit-form.tsx";

const FIRST_ROWS = 50;
const FIRST_REMEDIES = 5;

interface Answered extends Asked {
  question: Question;
  fit: Fit;
  at: number;
}

/** Each form has its own, or what was typed for numbers would overrule a manifest. */
const DRAFTS = { numbers: kept(BLANK_DRAFT), manifest: kept(BLANK_DRAFT) };
const answers = kept<{ last: Answered | undefined }>({ last: undefined });

const reasonsCell = (text: string): ReactNode => (text ? sentence(text) : <None />);

const CLUSTER_COLUMNS: Column<FitRow>[] = [
  { title: "Cluster", kind: "name", cell: ({ name }) => <ClusterName name={name} /> },
  { title: "Fits", cell: ({ verdict }) => <VerdictBadge verdict={verdict} /> },
  { title: "Replicas", kind: "number", cell: ({ fit }) => (fit ? <b>{showFitReplicas(fit)}</b> : <Unknown />) },
  { title: "Limited by", kind: "text", cell: (row) => reasonsCell(showFitLimits(row)) },
];

const SCALING_COLUMN: Column<FitRow> = {
  title: "With scaling",
  kind: "name",
  cell: ({ fit }) => reasonsCell(fit ? showScaling(fit) : ""),
};

const WORKLOAD_COLUMNS: Column<WorkloadRow>[] = [
  { title: "Cluster", kind: "name", cell: ({ cluster }) => <ClusterName name={cluster} /> },
  { title: "Workload", kind: "name", cell: ({ name }) => <code>{name}</code> },
  { title: "Action", cell: ({ action }) => sentence(action) },
  {
    title: "Placed",
    cell: ({ placed, wanted }) => <Badge tone={placed < wanted ? "bad" : "good"}>{`${placed} of ${wanted}`}</Badge>,
  },
  { title: "Requests now", cell: ({ requestsNow }) => showRequests(requestsNow) || <None /> },
  { title: "Requests next", cell: ({ requestsNext }) => showRequests(requestsNext) },
  { title: "Limited by", kind: "text", cell: ({ limitedBy }) => reasonsCell(limitedBy.join(", ")) },
];

/** A cluster's name also reads as a selector, of a label that nobody has. Absent unless every word is such a name. */
async function clustersNamed(text: string): Promise<string | undefined> {
  const names = [...new Set(itemsIn(text))];
  if (names.length === 0 || names.some(nameError)) return undefined;
  const found = await collectAll(client.list(CLUSTERS, { clusters: names.join() }));
  return found.length === names.length ? names.join() : undefined;
}

async function ask(question: Question): Promise<void> {
  const asked = readQuestion(question);
  const { selector, cluster } = question;
  const named = await clustersNamed(selector);
  const fit = await client.fit(asked.application, {
    ...(named ? { clusters: named } : { labelSelector: selector }),
    cluster,
  });
  const subject = [
    asked.subject,
    selector && (named ? `on ${showSome(named.split(","))}` : `on clusters with ${selector}`),
  ];
  answers.change({ last: { ...asked, subject: subject.filter(Boolean).join(", "), question, fit, at: Date.now() } });
}

export function FitPage(): ReactNode {
  const fromManifest = useParam("from")[0] === "manifest";
  const drafts = DRAFTS[fromManifest ? "manifest" : "numbers"];
  const draft = drafts.use();
  const { last } = answers.use();
  const [selector, setSelector] = useParam("l");
  const question = { ...draft, fromManifest, selector: selector.trim() };
  const { start, error, isPending } = useAction(ask);
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    start(question);
  };
  return (
    <>
      <div className="heading">
        <Title>Where does it fit?</Title>
        <p className="muted">Each agent places the pods node by node, as the scheduler would.</p>
      </div>
      <div className="aside-first">
        <Panel
          title="Application"
          tools={
            <Choice param="from" label="Describe it with" choices={{ numbers: "Numbers", manifest: "Manifest" }} />
          }
        >
          <form className="form" onSubmit={submit}>
            <FitFields draft={draft} fromManifest={fromManifest} onChange={drafts.change} />
            <label>
              Clusters
              <input
                className="mono"
                placeholder="all, or env=prod, or names"
                spellCheck={false}
                value={selector}
                onChange={(event) => setSelector(event.target.value)}
              />
            </label>
            <Failure error={error} />
            <button type="submit" className="primary" disabled={isPending}>
              {isPending ? "Asking the agents…" : "Find room"}
            </button>
          </form>
        </Panel>
        {last ? (
          <Answer
            key={last.at}
            answered={last}
            isOutdated={JSON.stringify({ ...last.question, cluster: undefined }) !== JSON.stringify(question)}
            onTry={(cluster, remedy) => {
              const tried = withRemedy(last.question, remedy);
              drafts.change({ addNodes: tried.addNodes, quota: tried.quota });
              start({ ...last.question, ...tried, cluster });
            }}
          />
        ) : (
          <Panel title="Answer">
            <Empty title="Nothing asked yet">
              Describe a pod, or paste an application, to see which clusters have room and whether a release rolls out.
            </Empty>
          </Panel>
        )}
      </div>
    </>
  );
}

interface AnswerProps {
  answered: Answered;
  isOutdated: boolean;
  onTry(cluster: string, remedy: Remedy): void;
}

function Answer({ answered, isOutdated, onTry }: AnswerProps): ReactNode {
  const { application, subject, warnings, fit, at } = answered;
  const [showsAll, setShowsAll] = useState(false);
  const clusters = fitRows(fit);
  const workloads = workloadRows(fit);
  const first = <Row,>(rows: Row[]): Row[] => (showsAll ? rows : rows.slice(0, FIRST_ROWS));
  const canScale = fit.clusters.some(({ withScaling }) => withScaling);
  const remedies = fit.clusters.flatMap(({ name, remedy }) => (remedy ? { name, remedy } : []));
  const remarks = [...warnings, ...fitRemarks(fit)];
  return (
    <div className="stack">
      {isOutdated && (
        <p className="note" role="status">
          <strong>The form has changed since this answer.</strong> Find room again.
        </p>
      )}
      <div className={isOutdated ? "stack doubtful" : "stack"}>
        <Panel
          title="Answer"
          tools={
            <span className="muted">
              Asked <Age time={at} />
            </span>
          }
        >
          <div className="form summary">
            <p>
              <b>For {subject}.</b> {showFitSummary(fit, application)}
            </p>
            {remarks.length > 0 && (
              <ul className="muted">
                {remarks.map((remark) => (
                  <li key={remark}>{remark}</li>
                ))}
              </ul>
            )}
            {remedies.slice(0, showsAll ? undefined : FIRST_REMEDIES).map(({ name, remedy }) => (
              <RemedyNote key={name} title={`Remedy for ${name}`} remedy={remedy} onTry={() => onTry(name, remedy)} />
            ))}
          </div>
          {clusters.length > 0 && (
            <Table
              what="clusters"
              columns={canScale ? CLUSTER_COLUMNS.toSpliced(-1, 0, SCALING_COLUMN) : CLUSTER_COLUMNS}
              rows={first(clusters)}
              keyOf={({ name }) => name}
            />
          )}
        </Panel>
        {workloads.length > 0 && (
          <Panel title={fit.clusters.length === 1 ? "Workloads" : "Workloads that change, or were not placed whole"}>
            <Table
              what="workloads"
              columns={WORKLOAD_COLUMNS}
              rows={first(workloads)}
              keyOf={({ cluster, name }) => `${cluster} ${name}`}
            />
          </Panel>
        )}
        {!showsAll &&
          (Math.max(clusters.length, workloads.length) > FIRST_ROWS || remedies.length > FIRST_REMEDIES) && (
            <button type="button" onClick={() => setShowsAll(true)}>
              Show all rows
            </button>
          )}
      </div>
    </div>
  );
}
