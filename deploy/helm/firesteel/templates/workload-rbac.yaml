{{- $workload := .Values.workloadResources }}
{{- $common := dict "root" $ "from" $workload "rules" (include "firesteel.workloadRules" .) "account" $workload.serviceAccount.name }}

{{- if $workload.clusterRole.create }}
{{- include "firesteel.role" (merge (dict "name" $workload.clusterRole.name) $common) }}
{{- end }}

{{- range $namespace := include "firesteel.workloadNamespaces" . | splitList "," }}
{{- $here := merge (dict "namespace" $namespace "accountNamespace" $namespace) $common }}
{{- if and $workload.namespaces.create (ne $namespace $.Release.Namespace) (ne $namespace "default") }}
---
apiVersion: v1
kind: Namespace
{{ include "firesteel.metadata" (merge (dict "name" $namespace) $common) }}
{{- end }}
{{- if and $workload.serviceAccount.create (ne $workload.serviceAccount.name (include "firesteel.kubeflowAccount" $)) }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "firesteel.metadata" (merge (dict "name" $workload.serviceAccount.name) $here) }}
{{- end }}
{{- if $workload.role.create }}
{{- include "firesteel.role" (merge (dict "name" $workload.role.name) $here) }}
{{- end }}
{{- if $workload.roleBinding.create }}
{{- $ref := dict "roleKind" "Role" "role" $workload.role.name }}
{{- if $workload.clusterRole.create }}{{ $ref = dict "roleKind" "ClusterRole" "role" $workload.clusterRole.name }}{{ end }}
{{- include "firesteel.binding" (merge (dict "name" $workload.roleBinding.name) $ref $here) }}
{{- end }}
{{- end }}
