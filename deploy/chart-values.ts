/** The charts' values. `npm run generate` writes each chart's values.schema.json from these. */

import * as z from "zod";

const text = z.string();
const textMap = z.record(text, text);
const fields = z.record(text, z.unknown());
const duration = text.regex(/^([0-9.]+(ms|s|m|h|d))+$/);
const url = text.regex(/^$|^https?:\/\/[^ ]+$/);

/** A value that a released chart lacks is optional, because `helm upgrade --reuse-values` then has none. */
const pod = {
  /** For the `condition` of a chart that depends on this one. */
  enabled: z.boolean().optional(),
  /** Helm passes it to every subchart. */
  global: fields.optional(),
  image: z.strictObject({
    repository: text.min(1),
    tag: text,
    pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]),
  }),
  imagePullSecrets: z.array(fields),
  resources: fields,
  podSecurityContext: fields,
  logLevel: z.enum(["debug", "info", "warn", "error"]),
  env: z.array(fields),
  extraVolumes: z.array(fields).optional(),
  extraVolumeMounts: z.array(fields).optional(),
  podLabels: textMap,
  podAnnotations: textMap,
  priorityClassName: text,
  nodeSelector: textMap,
  tolerations: z.array(fields),
  affinity: fields,
};

export const CHART_VALUES = {
  "fleetstat-hub": z.strictObject({
    publicUrl: url,
    agentImage: text.optional(),
    offlineAfter: duration,
    /** The hub checks the rest, and names the line. */
    config: z
      .strictObject({
        notify: z.array(fields).optional(),
        signIn: fields.optional(),
        prices: fields.optional(),
        supportEnds: fields.optional(),
      })
      .optional(),
    configSecrets: z.array(text.min(1)).optional(),
    tls: z.strictObject({ existingSecret: text, plainHttp: z.boolean() }),
    tokens: z.strictObject({ existingSecret: text }),
    publish: z.strictObject({ enabled: z.boolean(), profileNamespace: text }),
    crds: z.strictObject({ install: z.boolean() }),
    replicas: z.int().min(0),
    database: z.strictObject({ existingSecret: text, key: text.min(1), caSecret: text.optional() }),
    storage: z.strictObject({ size: text.min(1), className: text, existingClaim: text }),
    serviceMonitor: z.strictObject({ enabled: z.boolean(), interval: duration, labels: textMap, tlsConfig: fields }),
    prometheusRule: z.strictObject({ enabled: z.boolean(), labels: textMap }),
    service: z.strictObject({
      type: z.enum(["ClusterIP", "NodePort", "LoadBalancer"]),
      port: z.int().min(1).max(65535),
      annotations: textMap,
    }),
    ingress: z.strictObject({
      enabled: z.boolean(),
      className: text,
      host: text,
      tlsSecret: text,
      annotations: textMap,
    }),
    ...pod,
  }),
  "fleetstat-agent": z.strictObject({
    clusterName: text.max(253).regex(/^$|^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$/),
    clusterLabels: z.record(text, z.union([text, z.int(), z.boolean()])),
    hub: z.strictObject({
      url,
      caPin: text.regex(/^$|^sha256:[0-9a-f]{64}$/),
      ca: text.optional(),
      caSecret: text,
      plainHttp: z.boolean(),
    }),
    joinToken: text,
    existingSecret: text,
    checkinInterval: duration,
    fullAtPercent: z.number().min(1).max(100),
    problemAfter: duration.optional(),
    images: z.boolean().optional(),
    autoscalerStatus: z
      .string()
      .regex(/^[a-z0-9-]+\/[a-z0-9][a-z0-9.-]*$/)
      .optional(),
    kubelet: z.strictObject({
      route: z.enum(["direct", "proxy", "off"]),
      insecureTls: z.boolean(),
      caConfigMap: text.optional(),
      caKey: text.min(1).optional(),
      statsInterval: duration,
    }),
    ...pod,
  }),
};
