/** What someone would like to place, and each cluster's answer. */

import * as z from "zod";
import { compareText } from "../model/json.ts";
import { COMPANION_SCHEMAS } from "./cluster-objects.ts";
import { type Given, GivenSchema, MAX_REMARK_LENGTH, RemarksSchema, RemedySchema } from "./scenario.ts";
import { ClaimSpecSchema, type SchedulingSpec, SchedulingSpecSchema, TextMapSchema } from "./scheduling.ts";
import { CountSchema, NameSchema, ResourceListSchema, rule } from "./validate.ts";

export const MAX_WORKLOADS = 200;
/** The planner places this many pods one by one. The replicas of a lone workload are counted, and can be more. */
export const MAX_PODS = 20_000;
export const MAX_APPLICATION_BYTES = 512 * 1024;
/** How long a hub waits for an agent's answer. */
export const FIT_WITHIN_MS = 5000;
const MAX_OBJECTS = 500;

/** Each of these costs the planner a pass over a cluster's pods or nodes. */
function sizeError(spec: SchedulingSpec): string | undefined {
  const { nodeAffinity, podAffinity, podAntiAffinity } = spec.affinity ?? {};
  const nodeTerms = [
    ...(nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? []),
    ...(nodeAffinity?.preferredDuringSchedulingIgnoredDuringExecution ?? []).map(({ preference }) => preference),
  ];
  const podTerms = [podAffinity, podAntiAffinity].flatMap(
    (affinity) => affinity?.requiredDuringSchedulingIgnoredDuringExecution ?? [],
  );
  const preferred = [podAffinity, podAntiAffinity].flatMap(
    (affinity) => affinity?.preferredDuringSchedulingIgnoredDuringExecution ?? [],
  );
  const spread = spec.topologySpreadConstraints ?? [];
  const expressions = [
    ...nodeTerms,
    ...[...podTerms, ...preferred.map(({ podAffinityTerm }) => podAffinityTerm), ...spread].map(
      ({ labelSelector }) => labelSelector,
    ),
  ].flatMap((selector) => selector?.matchExpressions ?? []);
  const sizes: [what: string, count: number, most: number][] = [
    ["required pod affinity and anti-affinity terms", podTerms.length, 16],
    ["preferred pod affinity and anti-affinity terms", preferred.length, 32],
    ["spread constraints", spread.length, 8],
    ["node affinity terms", nodeTerms.length, 64],
    ["selector expressions", expressions.length, 128],
    ["selector values", expressions.flatMap(({ values }) => values ?? []).length, 2000],
    ["tolerations", spec.tolerations?.length ?? 0, 128],
    ["containers", spec.containers.length + (spec.initContainers?.length ?? 0), 128],
    ["volumes", spec.volumes?.length ?? 0, 64],
    ["resource claims", spec.resourceClaims?.length ?? 0, 8],
  ];
  const over = sizes.find(([, count, most]) => count > most);
  return over && `${over[1]} ${over[0]} are over the limit of ${over[2]}`;
}

export const WorkloadSchema = z.object({
  namespace: NameSchema.optional().describe("With one, its quotas and LimitRanges apply."),
  labels: TextMapSchema.optional().describe("The pod's, for affinity and spread."),
  annotations: TextMapSchema.optional().describe("Those of the pod's that ask a webhook for a sidecar."),
  spec: SchedulingSpecSchema.check(rule(sizeError)),
  claims: z
    .array(ClaimSpecSchema.extend({ name: z.string().optional() }))
    .max(64)
    .optional()
    .describe("The claims that each replica creates."),
  notModelled: RemarksSchema.optional().describe("Fields of the manifest that were left out, and may lower the count."),
});

const PodsOrPercentSchema = z.union([
  CountSchema,
  z.string().regex(/^\d{1,6}%$/, "give a number of pods, or a percentage"),
]);

export const StrategySchema = z.object({
  type: z.enum(["RollingUpdate", "Recreate", "OnDelete"]).optional(),
  maxSurge: PodsOrPercentSchema.optional(),
  maxUnavailable: PodsOrPercentSchema.optional(),
  partition: CountSchema.optional(),
  firstOrdinal: CountSchema.optional(),
  isParallel: z.boolean().optional().describe("A StatefulSet that makes its pods in any order."),
});

export const DigestSchema = z.object({
  whole: z.string().max(64),
  images: z.string().max(64).describe("Of its containers' names, images and resources alone."),
  isLoose: z.boolean().optional().describe("`whole` may differ though nothing would change."),
});

const NamedWorkloadSchema = WorkloadSchema.extend({
  kind: z.string().min(1).max(63).describe("In lower case. A `daemonset` wants a pod on each node that it selects."),
  name: z.string().min(1).max(253),
  replicas: CountSchema,
  replicasFrom: z
    .enum(["default", "caller"])
    .optional()
    .describe("`default`: the manifest names none, so an update keeps today's. `caller`: they overrule an autoscaler."),
  autoscaler: z.object({ min: CountSchema, max: CountSchema }).optional().describe("The range of the manifest's own."),
  strategy: StrategySchema.optional().describe("How it is updated. What is absent has Kubernetes' default."),
  digest: DigestSchema.optional().describe("Of its template, to tell whether that has changed."),
  immutable: z
    .record(z.string().max(63), z.string())
    .optional()
    .describe("Those of its fields that no update may change, such as `selector`, each as text."),
  hookOnlyOn: z.enum(["install", "upgrade"]).optional().describe("Helm runs this hook only then."),
  hook: z.enum(["before", "after"]).optional().describe("It runs to its end, alone, before or after the others start."),
  namespaceIsAssumed: z.boolean().optional().describe("The manifest named none, so `namespace` is `default`."),
});

const some = <Item extends z.ZodType>(item: Item) => z.array(item).max(MAX_OBJECTS).optional();

const ChargeSchema = z.object({
  namespace: NameSchema,
  key: z.string(),
  count: CountSchema,
  object: z.string().optional().describe("Such as `services/web`. It adds nothing if the cluster has it already."),
});

export const ApplicationSchema = z
  .object({
    workloads: z.array(NamedWorkloadSchema).min(1).max(MAX_WORKLOADS, `over the limit of ${MAX_WORKLOADS} workloads`),
    objects: z
      .object({
        namespaces: some(COMPANION_SCHEMAS.namespaces),
        priorityclasses: some(COMPANION_SCHEMAS.priorityclasses),
        runtimeclasses: some(COMPANION_SCHEMAS.runtimeclasses),
        limitranges: some(COMPANION_SCHEMAS.limitranges),
        storageclasses: some(COMPANION_SCHEMAS.storageclasses),
        persistentvolumes: some(COMPANION_SCHEMAS.persistentvolumes),
        persistentvolumeclaims: some(COMPANION_SCHEMAS.persistentvolumeclaims),
        deviceclasses: some(COMPANION_SCHEMAS.deviceclasses),
        resourceclaims: some(COMPANION_SCHEMAS.resourceclaims),
        resourceclaimtemplates: some(COMPANION_SCHEMAS.resourceclaimtemplates),
      })
      .optional()
      .describe("What it brings along. Where a cluster has an object of the same name, that one counts."),
    charges: z
      .array(ChargeSchema)
      .max(4 * MAX_OBJECTS)
      .optional()
      .describe("What its other objects add to a key of a namespace's quotas, such as `services.loadbalancers`."),
    ownQuotas: GivenSchema.shape.quotas.describe("The quotas that it brings, which are applied before its workloads."),
    copy: z.boolean().optional().describe("Plan a second copy of a workload that runs already, and not its update."),
    ...GivenSchema.shape,
    skipped: some(z.string().max(MAX_REMARK_LENGTH)).describe("Objects that hold pods, and are not counted."),
  })
  .check(
    rule(({ workloads }) => {
      const pods = workloads.reduce((sum, { replicas }) => sum + replicas, 0);
      return workloads.length > 1 && pods > MAX_PODS ? `${pods} pods are over the limit of ${MAX_PODS}` : undefined;
    }),
    rule(({ workloads }) => {
      const twin = workloads.map(workloadName).find((name, place, names) => names.indexOf(name) < place);
      return twin && `${twin} is there twice; give each workload a name of its own`;
    }),
  );

/** Best first. */
export const VERDICTS = ["yes", "maybe", "no"] as const;
export const VerdictSchema = z.enum(VERDICTS);

export const ScaledSchema = z.object({
  withScaling: VerdictSchema.optional().describe(
    "When autoscalers may grow to their limits. Absent where none is known.",
  ),
  addedNodes: z.record(z.string(), CountSchema).optional().describe("About how many nodes that takes, by pool."),
  scalingNotes: RemarksSchema.optional().describe("What the pools' limits allow, where that is not surely enough."),
});

/** The clusters that gave no answer to a plan, and why. */
export const UnansweredSchema = z.object({
  unanswered: z.array(z.string()),
  whyUnanswered: z.record(z.string(), z.string()),
});

export const ClusterFitSchema = z.object({
  verdict: VerdictSchema.describe("On today's nodes."),
  ...ScaledSchema.shape,
  replicas: CountSchema.describe("For one new workload, how many such pods the cluster takes; else the pods placed."),
  exact: z.boolean().describe("Whether `replicas` is what the scheduler would come to."),
  limitedBy: RemarksSchema.describe("What keeps it from taking more."),
  notModelled: RemarksSchema.describe("Why it is not exact, or the verdict is `maybe`."),
  bound: z.enum(["upper", "lower"]).optional().describe("What `replicas` is, when it is not exact and that is known."),
  room: z.number().min(0).describe("About how many times over there is room for it."),
  warnings: RemarksSchema.describe("What to know, though it changes no verdict."),
  running: RemarksSchema.describe("Its workloads that run there already."),
  displaces: RemarksSchema.describe("Workloads of lower priority whose pods it would preempt."),
  workloads: z
    .array(
      z.object({
        name: z.string().max(MAX_REMARK_LENGTH),
        action: z.enum(["create", "update", "unchanged"]),
        wanted: CountSchema.describe("The replicas that it will have."),
        placed: CountSchema.describe("How many of them get a node, with the new template."),
        requestsNow: ResourceListSchema.optional().describe("Of all its pods. Absent for one that is created."),
        requestsNext: ResourceListSchema,
        limitedBy: RemarksSchema,
      }),
    )
    .max(MAX_WORKLOADS),
  remedy: RemedySchema.optional(),
});

export const FitSchema = z.object({
  clusters: z
    .array(z.object({ name: z.string(), ...ClusterFitSchema.shape }))
    .describe("By verdict, and then by room."),
  ...UnansweredSchema.shape,
  skipped: z.array(z.string()).describe("Objects that hold pods, and were not counted."),
});

export type Verdict = (typeof VERDICTS)[number];
export type Scaled = z.infer<typeof ScaledSchema>;
export type Workload = z.infer<typeof WorkloadSchema>;
export type NamedWorkload = z.infer<typeof NamedWorkloadSchema>;
export type UpdateStrategy = z.infer<typeof StrategySchema>;
export type Digest = z.infer<typeof DigestSchema>;
export type Action = ClusterFit["workloads"][number]["action"];
export type Hook = NonNullable<NamedWorkload["hook"]>;
export type Application = z.infer<typeof ApplicationSchema>;
export type ClusterFit = z.infer<typeof ClusterFitSchema>;
export type Fit = z.infer<typeof FitSchema>;

/** `deployment/shop/web` */
export function workloadName({
  kind,
  namespace = "default",
  name,
}: Pick<NamedWorkload, "kind" | "namespace" | "name">): string {
  return `${kind}/${namespace}/${name}`;
}

/** The application of one pod that has no name. */
export function applicationOf(workload: Workload, replicas = 1, given: Given = {}): Application {
  return { ...given, workloads: [{ ...workload, kind: "pod", name: "new", replicas }], copy: true };
}

interface Answers<Answer> {
  /** By name. */
  clusters: ({ name: string } & Answer)[];
  unanswered: string[];
  whyUnanswered: Record<string, string>;
}

/** A cluster that did not answer has the reason in place of an answer. */
export function splitAnswers<Answer extends object>(answers: ReadonlyMap<string, Answer | string>): Answers<Answer> {
  const sorted = [...answers].sort(([a], [b]) => compareText(a, b));
  const reasons = sorted.flatMap(([name, answer]): [string, string][] =>
    typeof answer === "string" ? [[name, answer]] : [],
  );
  return {
    clusters: sorted.flatMap(([name, answer]) => (typeof answer === "string" ? [] : [{ name, ...answer }])),
    unanswered: reasons.map(([name]) => name),
    whyUnanswered: Object.fromEntries(reasons),
  };
}

export function rankFits(
  answers: ReadonlyMap<string, ClusterFit | string>,
  { skipped = [] }: Pick<Application, "skipped">,
): Fit {
  const fit = { ...splitAnswers(answers), skipped };
  fit.clusters.sort((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict) || b.room - a.room);
  return fit;
}
