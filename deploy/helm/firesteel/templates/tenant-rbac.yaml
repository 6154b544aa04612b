{{- /* With --reuse-values the switch may be missing, which means on. Kubernetes adds view to edit, and edit to admin. */}}
{{- $rbac := .Values.operatorRbac }}
{{- if and $rbac.clusterRole.create (ne (toString (.Values.tenantRbac).create) "false") }}
{{- range $role, $verbs := dict "view" "get, list, watch" "edit" "get, list, watch, create, update, patch, delete, deletecollection" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
{{- $labels := dict (printf "rbac.authorization.k8s.io/aggregate-to-%s" $role) "true" }}
{{ include "firesteel.metadata" (dict "root" $ "name" (printf "%s-%s" $rbac.clusterRole.name $role) "component" "tenant-rbac" "from" (dict "labels" $labels)) }}
rules:
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications, sparkclusters]
    verbs: [{{ $verbs }}]
  - apiGroups: [firesteel-operator.github.io]
    resources: [sparkdefaults, sparkschedules]
    verbs: [{{ $verbs }}]
  # Airflow's sensor reads this.
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications/status, sparkclusters/status]
    verbs: [get]
  {{- if include "firesteel.kubeflow" $ }}
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications, scheduledsparkapplications, sparkconnects]
    verbs: [{{ $verbs }}]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications/status, scheduledsparkapplications/status, sparkconnects/status]
    verbs: [get]
  {{- end }}
{{- end }}
{{- end }}
