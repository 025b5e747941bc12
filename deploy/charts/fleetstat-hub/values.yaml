# The hub's address, for the join command, links and signing in. Empty means the Ingress's, if there is one.
publicUrl: ""
# The agent's image, for the join command. Empty means the hub's own, with "agent" for the "hub" that ends its name.
agentImage: ""
# Silence after which a cluster is Offline.
offlineAfter: 30s

# The hub's configuration file: its notify, signIn, prices and supportEnds. See docs/operations.md. A change needs no restart.
#   notify:
#     - { name: chat, slack: { urlFile: /secrets/slack } }
config: {}
# Secrets of yours for its `...File` keys. Each of their keys becomes the file /secrets/KEY.
configSecrets: []

# The hub serves TLS from a CA of its own, whose pin the join command carries. With ingress.enabled, the Ingress ends TLS
# instead, and the hub speaks plain HTTP behind it.
tls:
  # A kubernetes.io/tls Secret to serve instead, as cert-manager makes. It is reloaded when it changes.
  existingSecret: ""
  # No TLS, behind a gateway or mesh of your own that adds it.
  plainHttp: false

tokens:
  # A Secret of yours with the keys adminToken, joinToken and viewerToken, or some of them, each of
  # 32 random characters or more.
  # Without an adminToken, the hub writes one to /data/admin-token.
  existingSecret: ""

publish:
  # Keep FleetCluster, Fleet and ClusterProfile objects in this cluster.
  enabled: true
  # Where ClusterProfiles go. Empty means the release's namespace.
  profileNamespace: ""

crds:
  # They are upgraded with the chart, and stay when it is uninstalled.
  install: true

# More than one needs a database.
replicas: 1

database:
  # A Secret of yours with a postgres:// URL. Empty means SQLite, on the storage below.
  existingSecret: ""
  key: url
  # For a private CA: a Secret of yours with the key ca.crt. Put sslmode=verify-full in the URL.
  caSecret: ""

storage:
  size: 5Gi
  # Empty means the cluster's default. SQLite needs a block volume or a local disk, not NFS.
  className: ""
  existingClaim: ""

# Both need the Prometheus Operator.
serviceMonitor:
  # Scrapes with the viewerToken of tokens.existingSecret.
  enabled: false
  interval: 1m
  labels: {}
  # How to trust the hub when it serves TLS, as in a ServiceMonitor. For its own CA, put /data/ca.crt in a ConfigMap:
  # { serverName: localhost, ca: { configMap: { name: fleetstat-ca, key: ca.crt } } }
  tlsConfig: {}
prometheusRule:
  enabled: false
  labels: {}

service:
  type: ClusterIP
  port: 7800
  annotations: {}

ingress:
  enabled: false
  className: ""
  host: ""
  # The Secret with the host's certificate. Empty means the controller's default one.
  tlsSecret: ""
  annotations: {}

image:
  repository: fleetstat-hub
  # Empty means the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# docs/performance.md has the measurements behind these, and sizes for larger loads.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 768Mi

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
extraVolumes: []
extraVolumeMounts: []
podLabels: {}
podAnnotations: {}
# Set one above your workloads', or a full cluster evicts this pod just when it is needed.
priorityClassName: ""
nodeSelector:
  kubernetes.io/os: linux
tolerations: []
affinity: {}
