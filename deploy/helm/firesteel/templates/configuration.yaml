{{- $configuration := .Values.operatorConfiguration }}
{{- $dynamic := $configuration.dynamicConfig -}}
apiVersion: v1
kind: ConfigMap
{{ include "firesteel.metadata" (dict "root" $ "name" (printf "%s-configuration" (include "firesteel.name" .)) "namespace" .Release.Namespace "component" "operator-config" "from" $configuration.configMap) }}
data:
  spark-operator.properties: | {{- include "firesteel.properties" . | trim | nindent 4 }}
  {{- with index $configuration "log4j2.properties" }}
  log4j2.properties: | {{- trim . | nindent 4 }}
  {{- end }}
{{- if $dynamic.create }}
{{- $overrides := dict }}
{{- /* YAML numbers arrive as floats, which toString would write as 1e+06. */}}
{{- range $key, $value := $dynamic.data }}{{ $_ := set $overrides $key (kindIs "string" $value | ternary $value (toJson $value)) }}{{ end }}
---
apiVersion: v1
kind: ConfigMap
{{ include "firesteel.metadata" (dict "root" $ "name" "spark-kubernetes-operator-dynamic-configuration" "namespace" .Release.Namespace "component" "operator-dynamic-config-overrides" "from" $dynamic) }}
{{- if eq (include "firesteel.dynamicSource" .) "file" }}
data:
  spark-operator-dynamic.properties: |
    {{- range $key, $value := $overrides }}
    {{ $key }}={{ $value | replace `\` `\\` | replace "\n" `\n` }}
    {{- end }}
{{- else }}
data: {{- toYaml $overrides | nindent 2 }}
{{- end }}
{{- end }}
