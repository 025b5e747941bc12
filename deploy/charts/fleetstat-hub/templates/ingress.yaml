{{- with .Values.ingress }}
{{- if .enabled }}
{{- $host := required "ingress.host is needed with ingress.enabled" .host }}
{{- /* Most controllers carry WebSockets unasked. These make the others do so, and keep them open. */}}
{{- $webSockets := dict
  "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600"
  "nginx.ingress.kubernetes.io/proxy-send-timeout" "3600"
  "nginx.org/websocket-services" (include "fleetstat.name" $)
  "projectcontour.io/websocket-routes" "/" }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "fleetstat.metadata" (list $ "") | nindent 2 }}
  annotations: {{- merge (dict) .annotations $webSockets | toYaml | nindent 4 }}
spec:
  {{- with .className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $host }}]
      {{- with .tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "fleetstat.name" $ }}
                port:
                  name: http
{{- end }}
{{- end }}
