# The cluster's name in the fleet. Required.
clusterName: ""
# Labels for the cluster, such as env: prod.
clusterLabels: {}

hub:
  # Required.
  url: ""

# Needed only until the agent has enrolled.
joinToken: ""
# Instead of joinToken: a Secret of yours with the key joinToken.
existingSecret: ""

checkinInterval: 15m

image:
  repository: fleetstat-agent
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# docs/performance.md has the measurements behind these, and sizes for larger loads.
resources:
  requests:
    cpu: 10m
    memory: 96Mi
  limits:
    memory: 384Mi

# On OpenShift, set runAsUser, runAsGroup and fsGroup to null.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  fsGroupChangePolicy: OnRootMismatch
  seccompProfile:
    type: RuntimeDefault

logLevel: info
# More variables for the container. Every flag can be set as FLEETSTAT_<FLAG>.
env: []
podLabels: {}
podAnnotations: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
