/** Takes an application out of manifests. This runs where they are, so that their other fields go nowhere. */

import { showSome } from "@fleetstat/core/format";
import {
  type Application,
  ApplicationSchema,
  type FoundObject,
  type InputFile,
  MAX_REMARKS,
  type NamedWorkload,
  readObjects,
  validate,
  workloadName,
} from "@fleetstat/core/protocol";
import { scaledByAutoscaler } from "./autoscaled.ts";
import { checkObject } from "./check.ts";
import { chargesOf, companionsIn, type Located, limitsOfQuota } from "./companions.ts";
import { isLaterHook } from "./hooks.ts";
import { at, isBuiltIn, makesPods, nameOf, podPathOf, textAt } from "./kinds.ts";
import { refuseSources } from "./sources.ts";
import { isKnative, workloadIn } from "./workload.ts";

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
  refuseSources(files);
  const warnings: string[] = [];
  const all = locate(files, choices, warnings);
  const holders = all.filter(({ found }) => podPathOf(found) ?? makesPods(found) === "yes");
  const source = showSome(files.map(({ name }) => name));
  const isWhole = choices.workload === undefined;
  const chosen = choices.workload === undefined ? holders : [choose(holders, choices.workload, source)];
  const checked = new Map((isWhole ? all : chosen).map((each) => [each, checkObject(each.found, each.file)]));
  if (holders.length === 0) throw new Error(`${source} has no Pod, Deployment or other workload`);
  warnings.push(...[...checked.values()].flatMap((each) => each.warnings));

  const workloads: NamedWorkload[] = [];
  const skipped: string[] = [];
  for (const each of chosen) {
    const path = podPathOf(each.found);
    if (!path) {
      skipped.push(subjectOf(each));
      continue;
    }
    if (isKnative(each.found))
      warnings.push(`Knative adds a small sidecar to the pods of ${subjectOf(each)}, which is not counted`);
    const notModelled = checked.get(each)?.newerFields.slice(0, MAX_REMARKS) ?? [];
    const workload = scaledByAutoscaler(workloadIn(each, path), all);
    workloads.push(notModelled.length > 0 ? { ...workload, notModelled } : workload);
  }
  if (workloads.length === 0) return { skipped, warnings };

  const beside = isWhole ? all : all.filter((each) => isNeededBy(workloads, each));
  for (const { found, file } of isWhole ? [] : beside)
    if (isA("PersistentVolumeClaim", found)) warnings.push(...checkObject(found, file).warnings);
  const unknown = beside.filter((each) => !holders.includes(each) && makesPods(each.found) === "unknown");
  if (isWhole && unknown.length > 0)
    warnings.push(`no sign of pods was found in ${showSome(unknown.map(subjectOf))}, so none was counted there`);
  const quotas = all.filter(
    ({ found, namespace }) => isA("ResourceQuota", found) && workloads.some((each) => each.namespace === namespace),
  );
  const application = {
    workloads: namedApart(workloads),
    objects: companionsIn(beside),
    charges: chargesOf(isWhole ? all : chosen),
    ownQuotas: quotas.length > 0 ? quotas.map(limitsOfQuota) : undefined,
    skipped,
  };
  return { application: validate(ApplicationSchema, application, source), skipped, warnings };
}

/** Objects with one `generateName` are several workloads. No object's name has a `#`, so the new ones match none. */
function namedApart(workloads: readonly NamedWorkload[]): NamedWorkload[] {
  const counts = new Map<string, number>();
  return workloads.map((workload) => {
    const count = (counts.get(workloadName(workload)) ?? 0) + 1;
    counts.set(workloadName(workload), count);
    return count > 1 ? { ...workload, name: `${workload.name}#${count}` } : workload;
  });
}

const isA = (kind: string, found: FoundObject): boolean => isBuiltIn(found) && found.kind === kind;

/** A template that a chart has switched off leaves a file with only comments. */
const hasContent = ({ bytes }: InputFile): boolean => /^[ \t]*(?!#|---\s*$)\S/m.test(new TextDecoder().decode(bytes));

/** As `kubectl apply` has it, the last of two objects with one name is the one that stays. */
function locate(files: readonly InputFile[], { namespace: given }: ManifestChoices, warnings: string[]): Located[] {
  const byName = new Map<unknown, Located>();
  const filled = files.filter(hasContent);
  const all = (filled.length > 0 ? filled : files).flatMap((file) =>
    readObjects(file).map((found) => ({ found, file })),
  );
  for (const { found, file } of all) {
    const namespace = given ?? textAt(found.object, ["metadata", "namespace"]);
    const located: Located = namespace
      ? { found, file, namespace }
      : { found, file, namespace: "default", namespaceIsAssumed: true };
    const isNamed = at(found.object, ["metadata", "name"]);
    const key = isNamed ? `${found.apiVersion} ${subjectOf(located)}` : located;
    if (isLaterHook(found)) {
      if (podPathOf(found)) warnings.push(`${subjectOf(located)} is left out: it is a hook that no installation runs`);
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
  const [only, another] = holders.filter(({ found, namespace }) => {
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
