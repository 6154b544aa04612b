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
{{- if and (include "firesteel.kubeflow" .) ((.Values.kubeflow).sentinel).create }}
{{- range $namespace := include "firesteel.workloadNamespaces" . | splitList "," }}
---
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
{{- /* It is not kept after an uninstall, because Kubeflow's operator would try to run it. */}}
{{ include "firesteel.metadata" (dict "root" $ "name" "spark-app-sentinel" "namespace" $namespace "from" (pick $from "labels")) }}
spec: {type: Scala, sparkVersion: dummy, mainApplicationFile: dummy, driver: {}, executor: {}}
{{- end }}
{{- end }}
