# The cluster's name in the fleet. Required.
clusterName: ""
# Labels for the cluster, such as env: prod.
clusterLabels: {}

hub:
  # Required.
  url: ""
  # Without one of these three, the hub's certificate must be from a public CA.
  caPin: ""
  # In PEM, as with --set-file.
  ca: ""
  # A Secret of yours with the key ca.crt.
  caSecret: ""
  # Allow an http:// address. The agent's credential then travels unencrypted.
  plainHttp: false

# Needed only until the agent has enrolled.
joinToken: ""
# Instead of joinToken: a Secret of yours with the key joinToken.
existingSecret: ""

checkinInterval: 15m
# How full a quota or volume must be to raise its condition.
fullAtPercent: 90
# How long pods or claims must fail before it is a problem.
problemAfter: 5m
# Also send the names of workloads' images to the hub, for `fleetstat get workloads --image`.
images: false
# The ConfigMap that the cluster-autoscaler writes, as NAMESPACE/NAME. Its chart puts it in its own namespace.
autoscalerStatus: kube-system/cluster-autoscaler-status

kubelet:
  # direct needs only nodes/stats. proxy goes through the API server, and needs nodes/proxy, which also lets its holder
  # run commands in any container. "off" measures nothing.
  route: direct
  # For self-signed kubelets, which are kubeadm's default. An impostor at a node's address would get the agent's token.
  insecureTls: false
  # For kubelets with a CA of their own, as on OpenShift: a ConfigMap of yours in this namespace, and its key.
  caConfigMap: ""
  caKey: ca-bundle.crt
  statsInterval: 5m

image:
  repository: fleetstat-agent
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# docs/performance.md has the measurements behind these, and sizes for larger loads.
resources:
  requests:
    cpu: 25m
    memory: 192Mi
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
# More variables for the container. Every flag can be set as FLEETSTAT_<FLAG>, and a proxy as HTTPS_PROXY.
env: []
extraVolumes: []
extraVolumeMounts: []
podLabels: {}
podAnnotations: {}
# Set one above your workloads', or a full cluster evicts this pod just when its reports matter.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
