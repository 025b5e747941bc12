{{- with .Values.config -}}
# A Secret, since the file may hold some in place.
apiVersion: v1
kind: Secret
metadata: {{- include "fleetstat.metadata" (list $ "-config") | nindent 2 }}
data:
  config.yaml: {{ toYaml . | b64enc }}
{{- end }}
