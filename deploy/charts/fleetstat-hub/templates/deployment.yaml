{{- $plain := or .Values.tls.plainHttp .Values.ingress.enabled }}
{{- if and $plain .Values.tls.existingSecret }}
{{- fail "tls.existingSecret has no use with ingress.enabled or tls.plainHttp; see ingress.tlsSecret" }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "fleetstat.metadata" (list . "") | nindent 2 }}
spec:
  replicas: 1
  # One SQLite file has one hub.
  strategy:
    type: Recreate
  selector:
    matchLabels: {{- include "fleetstat.selector" . | nindent 6 }}
  template:
    metadata: {{- include "fleetstat.podMetadata" . | nindent 6 }}
    spec:
      {{- include "fleetstat.podSpec" . | nindent 6 }}
      automountServiceAccountToken: {{ .Values.publish.enabled }}
      containers:
        - name: hub
          {{- include "fleetstat.container" . | nindent 10 }}
          args:
            - hub
            - --listen=0.0.0.0:7800
            {{- if $plain }}
            - --plain-http
            {{- else if .Values.tls.existingSecret }}
            - --tls-cert=/tls/tls.crt
            - --tls-key=/tls/tls.key
            {{- else }}
            - --tls=auto
            {{- end }}
            - --offline-after={{ .Values.offlineAfter }}
            - --log-level={{ .Values.logLevel }}
            {{- with .Values.publicUrl | default (ternary (print "https://" .Values.ingress.host) "" .Values.ingress.enabled) }}
            - {{ print "--public-url=" . | quote }}
            {{- end }}
            {{- if .Values.publish.enabled }}
            - --publish
            - --profile-namespace={{ .Values.publish.profileNamespace | default .Release.Namespace }}
            {{- end }}
          env:
            - name: FLEETSTAT_DATA_DIR
              value: /data
            {{- with .Values.tokens.existingSecret }}
            {{- include "fleetstat.secretEnv" (list "FLEETSTAT_ADMIN_TOKEN" . "adminToken" true) | nindent 12 }}
            {{- include "fleetstat.secretEnv" (list "FLEETSTAT_JOIN_TOKEN" . "joinToken" true) | nindent 12 }}
            {{- end }}
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - name: http
              containerPort: 7800
          {{- include "fleetstat.probes" (ternary "HTTP" "HTTPS" $plain) | nindent 10 }}
          volumeMounts:
            - name: data
              mountPath: /data
            {{- if .Values.tls.existingSecret }}
            - name: tls
              mountPath: /tls
              readOnly: true
            {{- end }}
      volumes:
        {{- with .Values.tls.existingSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        - name: data
          persistentVolumeClaim:
            claimName: {{ .Values.storage.existingClaim | default (include "fleetstat.name" .) }}
