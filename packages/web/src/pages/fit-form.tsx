/** The question on the Fit page. */

import { plural, showAmount, showGiven, showSkippedWorkloads, showSome } from "@fleetstat/core/format";
import { nameError, parseLabels, parseSelector } from "@fleetstat/core/model";
import { type Application, workloadName } from "@fleetstat/core/protocol";
import {
  adjusted,
  amountError,
  amountWarning,
  applicationAsking,
  type Manifests,
  namespaceWarning,
  parseToleration,
  readManifests,
} from "@fleetstat/planner";
import type { InputHTMLAttributes, ReactNode } from "react";
import { useReader } from "../data/reader.ts";
import { BLANK_SCENARIO, itemsIn, readScenario, ScenarioFields } from "../parts/scenario.tsx";

export const BLANK_DRAFT = {
  cpu: "1",
  memory: "2Gi",
  gpus: "",
  manifest: "",
  workload: "",
  copy: false,
  replicas: "",
  namespace: "",
  tolerations: "",
  nodeSelector: "",
  ...BLANK_SCENARIO,
};
export type Draft = typeof BLANK_DRAFT;

export interface Question extends Draft {
  fromManifest: boolean;
  selector: string;
  /** A remedy is tried only in the cluster that it is for. */
  cluster?: string;
}

export interface Asked {
  application: Application;
  /** What it is about, in words. */
  subject: string;
  warnings: string[];
}

/** A manifest is read here in the page, and only its scheduling fields are sent. */
export function readQuestion(question: Question): Asked {
  const { fromManifest, manifest, workload, selector } = question;
  const namespace = question.namespace.trim() || undefined;
  const error = namespace && nameError(namespace);
  if (error) throw new Error(error);
  parseSelector(selector);
  const file = { name: "the manifest", bytes: new TextEncoder().encode(manifest) };
  const read = fromManifest
    ? readManifests([file], { namespace, workload: workload.trim() || undefined })
    : fromNumbers(question, namespace);
  if (!read.application) throw new Error(`${showSkippedWorkloads(read.skipped)}; describe its pods with numbers`);

  const labels = itemsIn(question.nodeSelector).join();
  const application = adjusted(
    { ...read.application, ...readScenario(question) },
    {
      copy: !fromManifest || question.copy,
      replicas: question.replicas ? Number(question.replicas) : undefined,
      tolerations: itemsIn(question.tolerations).map(parseToleration),
      nodeSelector: labels ? parseLabels(labels) : undefined,
    },
  );
  const warnings = [
    ...read.warnings,
    read.skipped.length > 0 && showSkippedWorkloads(read.skipped),
    namespaceWarning(application),
  ];
  return {
    application,
    subject: showSubject(application, question),
    warnings: warnings.filter((each) => typeof each === "string"),
  };
}

function requestsOf({ cpu, memory, gpus }: Draft): [resource: string, amount: string][] {
  return Object.entries({ cpu, memory, "nvidia.com/gpu": gpus })
    .map(([resource, amount]): [string, string] => [resource, amount.trim()])
    .filter(([, amount]) => amount !== "");
}

function fromNumbers(draft: Draft, namespace: string | undefined): Manifests {
  const requests = requestsOf(draft);
  if (requests.length === 0) throw new Error("say what to place: CPU, memory or GPUs");
  for (const [resource, amount] of requests) {
    const error = amountError(resource, amount) ?? amountWarning(resource, amount);
    if (error) throw new Error(error);
  }
  return { application: applicationAsking(Object.fromEntries(requests), namespace), skipped: [], warnings: [] };
}

function showSubject({ workloads, ...given }: Application, question: Question): string {
  const amounts = requestsOf(question).map(([resource, amount]) => `${showAmount(resource, amount)} ${resource}`);
  const what = question.fromManifest ? showSome(workloads.map(workloadName)) : `pods of ${amounts.join(", ")}`;
  return [
    what,
    question.fromManifest &&
      question.replicas &&
      `with ${plural(Number(question.replicas), "replica")} instead of its own`,
    question.namespace.trim() && `in ${question.namespace.trim()}`,
    showGiven(given),
  ]
    .filter(Boolean)
    .join(", ");
}

interface FitFieldsProps {
  draft: Draft;
  fromManifest: boolean;
  onChange(changes: Partial<Draft>): void;
}

export function FitFields({ draft, fromManifest, onChange }: FitFieldsProps): ReactNode {
  const { isTeam } = useReader();
  const field = (
    name: Exclude<keyof Draft, "copy">,
    label: string,
    more: InputHTMLAttributes<HTMLInputElement> = {},
  ): ReactNode => (
    <label>
      {label}
      <input
        value={draft[name]}
        spellCheck={false}
        onChange={(event) => onChange({ [name]: event.target.value })}
        {...more}
      />
    </label>
  );
  return (
    <>
      {fromManifest ? (
        <>
          <label>
            Manifests, such as the output of helm template
            <textarea
              className="mono"
              rows={12}
              spellCheck={false}
              required
              value={draft.manifest}
              onChange={(event) => onChange({ manifest: event.target.value })}
            />
          </label>
          {field("workload", "Only this workload", { placeholder: "all, or deployment/web" })}
          <label className="switch">
            <input
              type="checkbox"
              checked={draft.copy}
              onChange={(event) => onChange({ copy: event.target.checked })}
            />
            Plan a second copy of what runs already, and not its update
          </label>
        </>
      ) : (
        <div className="fields">
          {field("cpu", "CPU")}
          {field("memory", "Memory")}
          {field("gpus", "NVIDIA GPUs", { placeholder: "0" })}
        </div>
      )}
      <div className="fields">
        {field("replicas", "Replicas", { type: "number", min: 1, placeholder: fromManifest ? "its own" : "1" })}
        {field("namespace", "Namespace", {
          placeholder: isTeam ? "one of yours" : "for its quotas",
          required: isTeam && !fromManifest,
        })}
      </div>
      <div className="fields">
        {field("nodeSelector", "Node selector", { className: "mono", placeholder: "pool=general" })}
        {field("tolerations", "Tolerations", { className: "mono", placeholder: "key=value" })}
      </div>
      <ScenarioFields texts={draft} onChange={onChange} />
    </>
  );
}
