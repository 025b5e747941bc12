{{- define "fleetstat.hub.clusterRules" }}
- apiGroups: [fleetstat.io]
  resources: [fleetclusters]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [fleetstat.io]
  resources: [fleets]
  verbs: [list, watch]
- apiGroups: [fleetstat.io]
  resources: [fleets]
  resourceNames: [all]
  verbs: [create, patch]
- apiGroups: [fleetstat.io]
  resources: [fleetclusters/status, fleets/status]
  verbs: [patch]
{{- end }}

{{- define "fleetstat.hub.profileRules" }}
- apiGroups: [multicluster.x-k8s.io]
  resources: [clusterprofiles]
  verbs: [list, watch, create, patch, delete]
- apiGroups: [multicluster.x-k8s.io]
  resources: [clusterprofiles/status]
  verbs: [patch]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata: {{- include "fleetstat.metadata" (list . "") | nindent 2 }}
{{- if .Values.publish.enabled }}
{{ include "fleetstat.grant" (dict "root" . "rules" (include "fleetstat.hub.clusterRules" .)) }}
{{- $namespace := .Values.publish.profileNamespace | default .Release.Namespace }}
{{ include "fleetstat.grant" (dict "root" . "rules" (include "fleetstat.hub.profileRules" .) "namespace" $namespace) }}
{{- end }}
