/** The records of Deployments, StatefulSets, DaemonSets and Jobs. Of a template they keep what bears on scheduling, and a digest. */

import { createHash } from "node:crypto";
import { canonicalJson } from "@fleetstat/core/model";
import { ConditionField, DigestSchema, NamespacedField, TextField, timeOf, validate } from "@fleetstat/core/protocol";
import {
  type ControllerFacts,
  containerNamesOf,
  digestOf,
  type PodShape,
  PodSpecSchema,
  packTemplate,
  shapeOf,
  sharedShape,
} from "@fleetstat/planner";
import * as z from "zod";
import { WaysSchema, waysOf } from "./controller-ways.ts";
import { ImagesSchema, imagesOf } from "./images.ts";
import { isSystems, VERSION_LABEL, workloadSubjectOf } from "./pod-owner.ts";
import { type PodRefusal, refusalIn } from "./refusal.ts";

const REVISION_LENGTH = 8;
/** Knative scales its Deployments itself, with no HPA. */
const KNATIVE_LABEL = "serving.knative.dev/revision";

const Count = z.int().min(0).nullish();

const WorkloadSchema = z.object({
  metadata: NamespacedField.extend({
    labels: z.object({ [VERSION_LABEL]: TextField, [KNATIVE_LABEL]: TextField }).nullish(),
    generation: Count,
    creationTimestamp: TextField,
    deletionTimestamp: TextField,
    managedFields: z
      .array(
        z.object({
          time: TextField,
          subresource: TextField,
          fieldsV1: z.object({ "f:spec": z.object({ "f:template": z.object({}).nullish() }).nullish() }).nullish(),
        }),
      )
      .nullish(),
  }),
  spec: WaysSchema.extend({
    replicas: Count,
    parallelism: Count,
    completions: Count,
    suspend: z.boolean().nullish(),
    managedBy: TextField,
    template: z.unknown(),
  }),
  status: z
    .object({
      replicas: Count,
      readyReplicas: Count,
      availableReplicas: Count,
      updatedReplicas: Count,
      desiredNumberScheduled: Count,
      currentNumberScheduled: Count,
      updatedNumberScheduled: Count,
      numberReady: Count,
      active: Count,
      ready: Count,
      succeeded: Count,
      failed: Count,
      conditions: z.array(ConditionField.extend({ lastUpdateTime: TextField })).nullish(),
    })
    .prefault({}),
  /** Only in a dump of ours, where the template lacks much of what these are made from. */
  fleetstat: z.object({ template: z.string().optional(), digest: DigestSchema.optional() }).optional(),
});

const TemplateSchema = z.object({
  metadata: z.object({ labels: z.object({ [VERSION_LABEL]: TextField }).nullish() }).nullish(),
  spec: ImagesSchema.extend({ priorityClassName: TextField, nodeName: TextField }).prefault({}),
});

const PodTemplateSchema = z.object({ spec: PodSpecSchema });

/** The digest of a template takes in its environment too, which a dump must not have. */
export const SavedWorkloadSchema = WorkloadSchema.extend({
  spec: WorkloadSchema.shape.spec.extend({ template: z.union([TemplateSchema, PodTemplateSchema]) }),
});

type Workload = z.infer<typeof WorkloadSchema>;
type Condition = NonNullable<Workload["status"]["conditions"]>[number];

export interface WorkloadRecord extends Counts, ControllerFacts {
  isSystem: boolean;
  /** Whether `desired` is what somebody wrote, unless an HPA scales it. */
  hasReplicas: boolean;
  revision?: string;
  generation?: number;
  version?: string;
  images: readonly string[];
  /** When its spec was last written, as far as the object tells. */
  writtenAt?: number;
  /** Absent while all is well, as it is with nearly all. */
  trouble?: WorkloadTrouble;
}

/** Each time is by the API server's clock, and absent while that is not so. */
export interface WorkloadTrouble {
  noneReadySince?: number;
  /** Its controller has not created all its pods, and is waiting for nothing. */
  shortSince?: number;
  /** What the missing pods would be. */
  shape?: PodShape;
  refusal?: PodRefusal & { since: number };
  /** When its rollout passed its deadline. */
  stuckSince?: number;
}

/** As its status has them. */
interface Counts {
  desired: number;
  created: number;
  ready: number;
  updated?: number;
  /** Whether its controller has a reason to create no pod now. */
  isWaiting: boolean;
}

const trueCondition = ({ status }: Workload, ...types: string[]): Condition | undefined =>
  status.conditions?.find((condition) => types.includes(condition.type) && condition.status === "True");

function replicaCounts({ spec, status }: Workload): Omit<Counts, "isWaiting"> {
  return {
    desired: spec.replicas ?? 1,
    created: status.replicas ?? 0,
    ready: status.readyReplicas ?? 0,
    updated: status.updatedReplicas ?? 0,
  };
}

const COUNTS = {
  // A ReplicaSet that fails to create a pod says so itself, so only a Deployment with no pod at all is taken to be short.
  deployment: (workload) => ({ ...replicaCounts(workload), isWaiting: Boolean(workload.status.replicas) }),
  statefulset(workload) {
    const counts = replicaCounts(workload);
    return { ...counts, isWaiting: (workload.status.availableReplicas ?? counts.ready) < counts.created };
  },
  daemonset: ({ status }) => ({
    desired: status.desiredNumberScheduled ?? 0,
    created: status.currentNumberScheduled ?? 0,
    ready: status.numberReady ?? 0,
    updated: status.updatedNumberScheduled ?? 0,
    isWaiting: false,
  }),
  job(workload) {
    const { spec, status } = workload;
    const isOver = trueCondition(workload, "Complete", "Failed", "SuccessCriteriaMet", "FailureTarget");
    const succeeded = status.succeeded ?? 0;
    // Without `completions`, the first success ends it.
    const left =
      spec.completions == null ? (succeeded > 0 ? 0 : Number.POSITIVE_INFINITY) : spec.completions - succeeded;
    const isManagedElsewhere = (spec.managedBy ?? "kubernetes.io/job-controller") !== "kubernetes.io/job-controller";
    return {
      desired: isOver || spec.suspend ? 0 : Math.max(0, Math.min(spec.parallelism ?? 1, left)),
      created: status.active ?? 0,
      ready: status.ready ?? 0,
      // After a failure it backs off for minutes. One that gets some of its pods still comes to an end.
      isWaiting: Boolean(status.failed || status.active) || isManagedElsewhere,
    };
  },
} satisfies Record<string, (workload: Workload) => Counts>;

export type WorkloadKind = keyof typeof COUNTS;

export const isWatchedKind = (kind: string): boolean => Object.hasOwn(COUNTS, kind);

export function toWorkloadRecord(kind: WorkloadKind) {
  return (object: unknown, previous: WorkloadRecord | undefined, now: number): WorkloadRecord => {
    const workload = validate(WorkloadSchema, object, kind);
    const { metadata, spec } = workload;
    const template = validate(TemplateSchema, spec.template ?? {}, `${kind}'s template`);
    const counts: Counts = COUNTS[kind](workload);
    if (metadata.deletionTimestamp) counts.desired = 0;
    const revision = kind === "job" ? undefined : revisionOf(spec.template);
    // Most changes of a workload are to its status.
    const isSame =
      metadata.generation && metadata.generation === previous?.generation && revision === previous.revision;
    const planned = isSame ? previous : revision && (workload.fleetstat ?? plannedOf(object, workload));
    return {
      subject: workloadSubjectOf(kind, metadata),
      isSystem: isSystems(kind, metadata.namespace, template.spec.priorityClassName),
      hasReplicas: (kind === "deployment" || kind === "statefulset") && !metadata.labels?.[KNATIVE_LABEL],
      revision,
      generation: metadata.generation ?? undefined,
      template: planned ? planned.template : undefined,
      digest: planned ? planned.digest : undefined,
      version: template.metadata?.labels?.[VERSION_LABEL] || metadata.labels?.[VERSION_LABEL] || undefined,
      images: imagesOf(template.spec),
      containers: containerNamesOf(template.spec),
      ways: waysOf(spec, template.spec.nodeName, kind === "job" ? (workload.status.failed ?? 0) : undefined),
      writtenAt: whenWritten(workload),
      trouble: troubleOf(kind, workload, counts, previous, now),
      ...counts,
    };
  };
}

function plannedOf(object: unknown, { metadata, spec }: Workload): Pick<ControllerFacts, "template" | "digest"> {
  const writers = metadata.managedFields?.filter(({ fieldsV1 }) => fieldsV1?.["f:spec"]?.["f:template"]) ?? [];
  return { template: packTemplate((object as Workload).spec), digest: digestOf(spec.template, writers.length > 1) };
}

function revisionOf(template: unknown): string {
  return createHash("sha256").update(canonicalJson(template)).digest("hex").slice(0, REVISION_LENGTH);
}

function latest(times: (string | null | undefined)[]): number | undefined {
  return Math.max(0, ...times.map((time) => timeOf(time) ?? 0)) || undefined;
}

/** kubectl leaves `managedFields` out of a dump. A Deployment then still tells when its last rollout moved. */
function whenWritten({ metadata, status }: Workload): number | undefined {
  const writes = metadata.managedFields?.filter(({ subresource, fieldsV1 }) => !subresource && fieldsV1?.["f:spec"]);
  return (
    latest(writes?.map(({ time }) => time) ?? []) ??
    timeOf(status.conditions?.find(({ type }) => type === "Progressing")?.lastUpdateTime) ??
    (metadata.generation === 1 ? timeOf(metadata.creationTimestamp) : undefined)
  );
}

function troubleOf(
  kind: WorkloadKind,
  workload: Workload,
  { desired, created, ready, isWaiting }: Counts,
  previous: WorkloadRecord | undefined,
  now: number,
): WorkloadTrouble | undefined {
  if (desired === 0) return undefined;
  const { metadata, spec, status } = workload;
  const conditionOf = (type: string): Condition | undefined => status.conditions?.find((each) => each.type === type);
  const [available, progressing] = [conditionOf("Available"), conditionOf("Progressing")];
  const failure = trueCondition(workload, "ReplicaFailure");
  // What is so when the workload is first seen has been so at least since anything last wrote to it.
  const foundAt = previous
    ? now
    : (latest([metadata.creationTimestamp, ...(metadata.managedFields ?? []).map(({ time }) => time)]) ?? 0);
  const downAt = !previous && available?.status === "False" ? timeOf(available.lastTransitionTime) : undefined;

  const trouble: WorkloadTrouble = {};
  if (ready === 0 && kind !== "job") trouble.noneReadySince = previous?.trouble?.noneReadySince ?? downAt ?? foundAt;
  if (created < desired && !isWaiting) {
    trouble.shortSince = previous?.trouble?.shortSince ?? downAt ?? foundAt;
    const podSpec = PodTemplateSchema.safeParse(spec.template).data?.spec;
    trouble.shape = podSpec && sharedShape(shapeOf(metadata.namespace, podSpec), previous?.trouble?.shape);
  }
  if (failure && failure.reason !== "FailedDelete")
    trouble.refusal = { ...refusalIn(failure.message ?? ""), since: timeOf(failure.lastTransitionTime) ?? foundAt };
  if (progressing?.reason === "ProgressDeadlineExceeded")
    trouble.stuckSince = timeOf(progressing.lastTransitionTime) ?? foundAt;
  return Object.keys(trouble).length > 0 ? trouble : undefined;
}
