/** The fields of Kubernetes 1.35 in the parts of a workload that bear on scheduling. */

export interface Fields {
  /** A field with fields of its own that are checked has them here. For a list, they are those of its items. */
  [name: string]: Fields | undefined;
}

function fields(plain: string, nested: Fields = {}): Fields {
  return {
    ...Object.fromEntries(
      plain
        .split(/\s+/)
        .filter(Boolean)
        .map((name) => [name, undefined]),
    ),
    ...nested,
  };
}

const EXPRESSION = fields("key operator values");
const SELECTOR = fields("matchLabels", { matchExpressions: EXPRESSION });
const RESOURCES = fields("requests limits claims");
const NODE_TERM = { matchExpressions: EXPRESSION, matchFields: EXPRESSION };
const POD_TERM = fields("topologyKey namespaces matchLabelKeys mismatchLabelKeys", {
  labelSelector: SELECTOR,
  namespaceSelector: SELECTOR,
});
const POD_AFFINITY = {
  requiredDuringSchedulingIgnoredDuringExecution: POD_TERM,
  preferredDuringSchedulingIgnoredDuringExecution: fields("weight", { podAffinityTerm: POD_TERM }),
};

const METADATA = fields(`name generateName namespace labels annotations uid resourceVersion generation creationTimestamp
  deletionTimestamp deletionGracePeriodSeconds ownerReferences finalizers managedFields selfLink`);

const CLAIM = fields("apiVersion kind status", {
  metadata: METADATA,
  spec: fields(
    "accessModes volumeName storageClassName volumeMode dataSource dataSourceRef volumeAttributesClassName",
    {
      selector: SELECTOR,
      resources: RESOURCES,
    },
  ),
});

const CONTAINER = fields(
  `name image command args workingDir envFrom env resizePolicy restartPolicy restartPolicyRules volumeMounts volumeDevices
  livenessProbe readinessProbe startupProbe lifecycle terminationMessagePath terminationMessagePolicy imagePullPolicy
  securityContext stdin stdinOnce tty`,
  { resources: RESOURCES, ports: fields("name hostPort containerPort protocol hostIP") },
);

const VOLUME = fields(
  `name hostPath emptyDir gcePersistentDisk awsElasticBlockStore gitRepo secret nfs iscsi glusterfs rbd flexVolume cinder cephfs
  flocker downwardAPI fc azureFile configMap vsphereVolume quobyte azureDisk photonPersistentDisk projected portworxVolume
  scaleIO storageos csi image`,
  { persistentVolumeClaim: fields("claimName readOnly"), ephemeral: { volumeClaimTemplate: CLAIM } },
);

const POD_SPEC = fields(
  `ephemeralContainers restartPolicy terminationGracePeriodSeconds activeDeadlineSeconds dnsPolicy nodeSelector
  serviceAccountName serviceAccount automountServiceAccountToken nodeName hostNetwork hostPID hostIPC shareProcessNamespace
  securityContext imagePullSecrets hostname subdomain schedulerName hostAliases priorityClassName priority dnsConfig
  readinessGates runtimeClassName enableServiceLinks preemptionPolicy overhead setHostnameAsFQDN os hostUsers schedulingGates
  resourceClaims hostnameOverride workloadRef`,
  {
    containers: CONTAINER,
    initContainers: CONTAINER,
    volumes: VOLUME,
    resources: RESOURCES,
    tolerations: fields("key operator value effect tolerationSeconds"),
    affinity: {
      nodeAffinity: {
        requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: NODE_TERM },
        preferredDuringSchedulingIgnoredDuringExecution: fields("weight", { preference: NODE_TERM }),
      },
      podAffinity: POD_AFFINITY,
      podAntiAffinity: POD_AFFINITY,
    },
    topologySpreadConstraints: fields(
      "maxSkew topologyKey whenUnsatisfiable minDomains nodeAffinityPolicy nodeTaintsPolicy matchLabelKeys",
      { labelSelector: SELECTOR },
    ),
  },
);

export const POD_TEMPLATE = { metadata: METADATA, spec: POD_SPEC };

const object = (spec: Fields): Fields => fields("apiVersion kind status", { metadata: METADATA, spec });
const controller = (own: string, nested: Fields = {}): Fields =>
  fields(`selector minReadySeconds ${own}`, { template: POD_TEMPLATE, ...nested });

const JOB_SPEC = fields(
  `parallelism completions activeDeadlineSeconds podFailurePolicy successPolicy backoffLimit backoffLimitPerIndex
  maxFailedIndexes selector manualSelector ttlSecondsAfterFinished completionMode suspend podReplacementPolicy managedBy`,
  { template: POD_TEMPLATE },
);

export const KNOWN_FIELDS: Record<string, Fields> = {
  Pod: object(POD_SPEC),
  PersistentVolumeClaim: CLAIM,
  Deployment: object(controller("replicas strategy revisionHistoryLimit paused progressDeadlineSeconds")),
  ReplicaSet: object(controller("replicas")),
  ReplicationController: object(controller("replicas")),
  DaemonSet: object(controller("updateStrategy revisionHistoryLimit")),
  StatefulSet: object(
    controller(
      "replicas serviceName podManagementPolicy updateStrategy revisionHistoryLimit persistentVolumeClaimRetentionPolicy ordinals",
      { volumeClaimTemplates: CLAIM },
    ),
  ),
  Job: object(JOB_SPEC),
  CronJob: object(
    fields(
      "schedule timeZone startingDeadlineSeconds concurrencyPolicy suspend successfulJobsHistoryLimit failedJobsHistoryLimit",
      {
        jobTemplate: { metadata: METADATA, spec: JOB_SPEC },
      },
    ),
  ),
};
