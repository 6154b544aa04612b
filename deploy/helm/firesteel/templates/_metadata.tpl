{{/* Not the chart's name: pods that the Java operator started carry this default. */}}
{{- define "firesteel.name" -}}
{{ .Values.nameOverride | default "spark-kubernetes-operator" | trunc 63 | trimSuffix "-" }}
{{- end }}

{{- define "firesteel.selector" -}}
app.kubernetes.io/name: {{ include "firesteel.name" . | quote }}
app.kubernetes.io/component: operator-deployment
{{- end }}

{{/*
An object's metadata. Takes root and name; optionally namespace, component, and
from (values that hold labels and annotations).
*/}}
{{- define "firesteel.metadata" -}}
{{- $from := .from | default dict }}
{{- $labels := dict
  "app.kubernetes.io/name" (include "firesteel.name" .root)
  "app.kubernetes.io/version" .root.Chart.AppVersion
  "app.kubernetes.io/managed-by" .root.Release.Service
  "helm.sh/chart" (printf "%s-%s" .root.Chart.Name .root.Chart.Version | replace "+" "_") }}
{{- range $key, $value := $from.labels }}{{ $_ := set $labels $key (toString $value) }}{{ end }}
{{- with .component }}{{ $_ := set $labels "app.kubernetes.io/component" . }}{{ end -}}
metadata:
  name: {{ .name | quote }}
  {{- with .namespace }}
  namespace: {{ . | quote }}
  {{- end }}
  labels: {{- toYaml $labels | nindent 4 }}
  {{- with $from.annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}

{{/* A values file written for the Java chart may name its image, which cannot run this Deployment. */}}
{{- define "firesteel.namesJavaImage" -}}
{{ if hasSuffix "apache/spark-kubernetes-operator" .Values.image.repository }}true{{ end }}
{{- end }}

{{- define "firesteel.image" -}}
{{- $image := .Values.image }}
{{- if include "firesteel.namesJavaImage" . }}firesteel:{{ .Chart.AppVersion }}
{{- else if $image.digest }}{{ $image.repository }}@{{ $image.digest }}
{{- else }}{{ $image.repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end }}
{{- end }}
