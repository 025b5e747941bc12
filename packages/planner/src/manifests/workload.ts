import { own } from "@fleetstat/core/model";
import {
  CLASS_ANNOTATION,
  ClaimSpecSchema,
  CountSchema,
  FlagSchema,
  type FoundObject,
  type NamedWorkload,
  optional,
  optionalList,
  Refusal,
  TextMapSchema,
  validate,
  WorkloadSchema,
} from "@fleetstat/core/protocol";
import * as z from "zod";
import { blankEntries, unknownFields } from "./field-check.ts";
import { at, groupOf, isBuiltIn, nameOf, textAt } from "./kinds.ts";
import { KNOWN_FIELDS, POD_TEMPLATE } from "./known-fields.ts";

const PodSchema = z.object({
  metadata: optional(z.object({ labels: optional(TextMapSchema) })),
  spec: WorkloadSchema.shape.spec,
});

const ClaimTemplateSchema = z.object({
  metadata: optional(
    z.object({
      name: optional(z.string()),
      annotations: optional(z.object({ [CLASS_ANNOTATION]: optional(z.string()) })),
    }),
  ),
  spec: ClaimSpecSchema,
});

const OwnerSpecSchema = z.object({
  replicas: optional(CountSchema),
  parallelism: optional(CountSchema),
  completions: optional(CountSchema),
  volumeClaimTemplates: optionalList(ClaimTemplateSchema),
});

/** Validates a part of an object in its place, so that an error names the field's whole path. */
function validateAt<Schema extends z.ZodType>(
  schema: Schema,
  path: readonly string[],
  { object, where }: FoundObject,
): z.output<Schema> {
  const whole = path.reduceRight<z.ZodType>((inner, step) => z.object({ [step]: inner }), schema);
  return at(validate(whole, object, where), path) as z.output<Schema>;
}

/** Refuses a field that is surely a mistake, and returns a warning for each that is doubtful. */
export function checkFields(found: FoundObject): string[] {
  const { kind, object, where } = found;
  const known = isBuiltIn(found) ? own(KNOWN_FIELDS, kind) : undefined;
  const unknown = known ? unknownFields(object, known) : misplacedInCustomKind(object.spec);
  const mistake = unknown.find(({ advice }) => advice);
  if (mistake) throw new Refusal("Invalid", `${where}: unknown field "${mistake.path}"; ${mistake.advice}`);
  return [
    ...(known ? unknown : []).map(
      ({ path }) => `${where}: unknown field "${path}" was ignored; a newer Kubernetes may have it`,
    ),
    ...blankEntries(object.spec, "spec").map(
      (path) =>
        `${where}: "${path}" has no value, which kubectl apply and kubectl create read differently; give it one or remove it`,
    ),
  ];
}

/** Its own fields are its own business, but its template is a pod's. */
function misplacedInCustomKind(spec: unknown): ReturnType<typeof unknownFields> {
  return unknownFields(at(spec, ["template"]), POD_TEMPLATE, "spec.template");
}

/** Only what bears on scheduling is kept: no image, command or environment. */
export function workloadIn(found: FoundObject, podPath: string[], namespace: string | undefined): NamedWorkload {
  const { metadata, spec } = validateAt(PodSchema, podPath, found);
  const owner = podPath.length === 0 ? {} : validateAt(OwnerSpecSchema, [...podPath.slice(0, -2), "spec"], found);
  const {
    replicas,
    parallelism = 1,
    completions = parallelism,
    volumeClaimTemplates = [],
  } = owner as z.output<typeof OwnerSpecSchema>;
  const isSuspended = found.kind === "CronJob" && FlagSchema.safeParse(at(found.object, ["spec", "suspend"])).data;
  const templateNames = volumeClaimTemplates.map((template) => template.metadata?.name);
  return {
    kind: found.kind.toLowerCase(),
    name: nameOf(found),
    namespace,
    replicas: isSuspended ? 0 : (replicas ?? knativeScale(found) ?? Math.min(parallelism, completions)),
    labels: metadata?.labels,
    spec: {
      ...spec,
      // A StatefulSet's claim template takes the place of a volume of the same name.
      volumes: spec.volumes?.filter(
        ({ name, persistentVolumeClaim, ephemeral }) =>
          (persistentVolumeClaim || ephemeral) && !templateNames.includes(name),
      ),
    },
    claims: volumeClaimTemplates.map((template) => ({
      ...template.spec,
      name: template.metadata?.name,
      storageClassName: template.metadata?.annotations?.[CLASS_ANNOTATION] ?? template.spec.storageClassName,
    })),
  };
}

export const isKnative = (found: FoundObject): boolean => groupOf(found) === "serving.knative.dev";

function knativeScale(found: FoundObject): number | undefined {
  if (!isKnative(found)) return undefined;
  const scales = ["min-scale", "minScale", "initial-scale", "initialScale"].map((name) =>
    Number(textAt(found.object, ["spec", "template", "metadata", "annotations", `autoscaling.knative.dev/${name}`])),
  );
  return Math.max(1, ...scales.filter(Number.isSafeInteger));
}
