{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  {{- include "fleetstat.metadata" (list . "") | nindent 2 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  selector:
    matchLabels: {{- include "fleetstat.selector" . | nindent 6 }}
  endpoints:
    - port: http
      interval: {{ .Values.serviceMonitor.interval }}
      # The label `cluster` must stay the reported cluster's.
      honorLabels: true
      authorization:
        credentials:
          name: {{ required "serviceMonitor needs tokens.existingSecret, with a viewerToken" .Values.tokens.existingSecret | quote }}
          key: viewerToken
      {{- if not (or .Values.tls.plainHttp .Values.ingress.enabled) }}
      {{- if not .Values.serviceMonitor.tlsConfig }}{{ fail "the hub serves TLS, so serviceMonitor needs a tlsConfig" }}{{ end }}
      scheme: https
      tlsConfig: {{- toYaml .Values.serviceMonitor.tlsConfig | nindent 8 }}
      {{- end }}
{{- end }}
{{- if .Values.prometheusRule.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "fleetstat.metadata" (list . "") | nindent 2 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}
