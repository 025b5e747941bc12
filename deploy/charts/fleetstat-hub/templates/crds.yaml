{{- if .Values.crds.install }}
{{- range .Files.Get "files/crds.yaml" | splitList "---\n" | compact }}
---
{{ fromYaml . | merge (dict "metadata" (dict "annotations" (dict "helm.sh/resource-policy" "keep"))) | toYaml }}
{{- end }}
{{- end }}
