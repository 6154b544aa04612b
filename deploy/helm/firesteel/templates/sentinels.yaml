{{- $workload := .Values.workloadResources }}
{{- $from := dict "annotations" $workload.annotations "labels" (merge (dict "spark.operator/sentinel" "true") ($workload.labels | default dict)) }}
{{- range $kind, $sentinel := dict "SparkApplication" $workload.sparkApplicationSentinel "SparkCluster" $workload.sparkClusterSentinel }}
{{- if $sentinel.create }}
{{- range $namespace := $sentinel.sentinelNamespaces.data | default (include "firesteel.workloadNamespaces" $ | splitList ",") }}
---
apiVersion: spark.apache.org/v1
kind: {{ $kind }}
{{ include "firesteel.metadata" (dict "root" $ "name" $sentinel.name "namespace" $namespace "from" $from) }}
spec:
  runtimeVersions:
    sparkVersion: dummy
  {{- if eq $kind "SparkCluster" }}
  clusterTolerations:
    instanceConfig: {initWorkers: 0, minWorkers: 0, maxWorkers: 0}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}
