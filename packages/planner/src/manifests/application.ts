/** Takes an application out of manifests. This runs where they are, so that their other fields go nowhere. */

import { showSome } from "@fleetstat/core/format";
import {
  type Application,
  ApplicationSchema,
  type FoundObject,
  type InputFile,
  type NamedWorkload,
  NameSchema,
  optional,
  readObjects,
  validate,
  workloadName,
} from "@fleetstat/core/protocol";
import * as z from "zod";
import { chargesOf, companionsIn, type Located } from "./companions.ts";
import { at, isBuiltIn, isLaterHook, makesPods, nameOf, podPathOf, textAt } from "./kinds.ts";
import { checkFields, isKnative, workloadIn } from "./workload.ts";

const NamespacedSchema = z.object({
  metadata: optional(z.object({ namespace: optional(z.union([z.literal(""), NameSchema])) })),
});

export interface ManifestChoices {
  /** `NAME`, `KIND/NAME` or `KIND/NAMESPACE/NAME` of the only workload to place. */
  workload?: string;
  /** For every object, in place of its own. */
  namespace?: string;
}

export interface Manifests {
  /** Absent when nothing in the files can be counted. */
  application?: Application;
  /** Objects that hold pods and were not counted. */
  skipped: string[];
  warnings: string[];
}

const subjectOf = ({ found, namespace }: Located): string =>
  workloadName({ kind: found.kind.toLowerCase(), namespace, name: nameOf(found) });

export function readManifests(files: readonly InputFile[], choices: ManifestChoices = {}): Manifests {
  const warnings: string[] = [];
  const all = locate(files, choices, warnings);
  const holders = all.filter(({ found }) => podPathOf(found) ?? makesPods(found) === "yes");
  const source = files.map(({ name }) => name).join(", ");
  if (holders.length === 0) throw new Error(`${source} has no Pod, Deployment or other workload`);
  const chosen = choices.workload === undefined ? holders : [choose(holders, choices.workload, source)];

  const workloads: NamedWorkload[] = [];
  const skipped: string[] = [];
  for (const each of chosen) {
    const path = podPathOf(each.found);
    if (!path) {
      skipped.push(subjectOf(each));
      continue;
    }
    warnings.push(...checkFields(each.found));
    if (isKnative(each.found))
      warnings.push(`Knative adds a small sidecar to the pods of ${subjectOf(each)}, which is not counted`);
    workloads.push(scaledByAutoscaler(workloadIn(each.found, path, each.namespace), all));
  }
  if (workloads.length === 0) return { skipped, warnings };

  const isWhole = choices.workload === undefined;
  const beside = isWhole ? all : all.filter((each) => isNeededBy(workloads, each));
  for (const { found } of beside)
    if (isBuiltIn(found) && found.kind === "PersistentVolumeClaim") warnings.push(...checkFields(found));
  const unknown = beside.filter((each) => !holders.includes(each) && makesPods(each.found) === "unknown");
  if (isWhole && unknown.length > 0)
    warnings.push(`no sign of pods was found in ${showSome(unknown.map(subjectOf))}, so none was counted there`);
  const quotas = beside.filter(({ found }) => isBuiltIn(found) && found.kind === "ResourceQuota");
  for (const workload of workloads) {
    if (quotas.some(({ namespace }) => namespace === workload.namespace))
      workload.notModelled = ["a quota that the manifest itself makes"];
  }
  const application = { workloads, objects: companionsIn(beside), charges: chargesOf(isWhole ? all : chosen), skipped };
  return { application: validate(ApplicationSchema, application, source), skipped, warnings };
}

/** A template that a chart has switched off leaves a file with only comments. */
const hasContent = ({ bytes }: InputFile): boolean => /^[ \t]*(?!#|---\s*$)\S/m.test(new TextDecoder().decode(bytes));

/** As `kubectl apply` has it, the last of two objects with one name is the one that stays. */
function locate(files: readonly InputFile[], { namespace: given }: ManifestChoices, warnings: string[]): Located[] {
  const byName = new Map<unknown, Located>();
  const filled = files.filter(hasContent);
  for (const found of (filled.length > 0 ? filled : files).flatMap(readObjects)) {
    const namespace = given ?? (validate(NamespacedSchema, found.object, found.where).metadata?.namespace || undefined);
    const located = { found, namespace };
    const isNamed = at(found.object, ["metadata", "name"]);
    const key = isNamed ? `${found.apiVersion} ${subjectOf(located)}` : located;
    if (isLaterHook(found)) {
      if (podPathOf(found))
        warnings.push(`${subjectOf(located)} is left out: it is a Helm hook that no installation runs`);
      continue;
    }
    if (byName.has(key) && podPathOf(found))
      warnings.push(`${subjectOf(located)} is there twice, and only the last counts`);
    byName.set(key, located);
  }
  return [...byName.values()];
}

const SHORT_KINDS = new Map(
  Object.entries({
    deploy: "deployment",
    sts: "statefulset",
    ds: "daemonset",
    rs: "replicaset",
    cj: "cronjob",
    po: "pod",
  }),
);

function choose(holders: Located[], wanted: string, source: string): Located {
  const [first = "", ...rest] = wanted.split("/");
  const word = first.toLowerCase().replace(/\..*/, "");
  const kind = SHORT_KINDS.get(word) ?? word;
  const [only, another] = holders.filter(({ found, namespace = "default" }) => {
    if (rest.length === 0) return nameOf(found) === wanted;
    const isOfKind = [found.kind.toLowerCase(), `${found.kind.toLowerCase()}s`].includes(kind);
    return isOfKind && [nameOf(found), `${namespace}/${nameOf(found)}`].includes(rest.join("/"));
  });
  if (only && !another) return only;
  const form = only?.found.kind === another?.found.kind ? "KIND/NAMESPACE/NAME" : "KIND/NAME";
  const cause = another ? `several workloads named ${wanted}; choose one as ${form}` : `no workload ${wanted}`;
  throw new Error(`${source} has ${cause}. It has ${showSome(holders.map(subjectOf), 8)}`);
}

/** Whether an object still counts when one workload is picked from among several. */
function isNeededBy(workloads: NamedWorkload[], { found }: Located): boolean {
  if (found.kind !== "PersistentVolumeClaim") return true;
  return workloads.some(({ spec }) =>
    spec.volumes?.some(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName === nameOf(found)),
  );
}

/** A chart with an autoscaler leaves `replicas` out, and the autoscaler at once raises it to its minimum. */
function scaledByAutoscaler(workload: NamedWorkload, all: readonly Located[]): NamedWorkload {
  const targets = ({ object }: FoundObject): boolean =>
    at(object, ["spec", "scaleTargetRef", "name"]) === workload.name &&
    (textAt(object, ["spec", "scaleTargetRef", "kind"]) ?? "Deployment").toLowerCase() === workload.kind;
  const minimums = all
    .filter(({ found, namespace }) => namespace === workload.namespace && targets(found))
    .map(({ found }) =>
      Number(textAt(found.object, ["spec", "minReplicas"]) ?? textAt(found.object, ["spec", "minReplicaCount"])),
    );
  return workload.replicas === 0
    ? workload
    : { ...workload, replicas: Math.max(workload.replicas, ...minimums.filter(Number.isSafeInteger)) };
}
