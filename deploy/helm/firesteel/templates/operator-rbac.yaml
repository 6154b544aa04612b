{{- $rbac := .Values.operatorRbac }}
{{- $home := .Release.Namespace }}
{{- $scope := $rbac.scope | default "auto" }}
{{- $common := dict "root" $ "from" $rbac "account" $rbac.serviceAccount.name "accountNamespace" $home }}
{{- $rules := include "firesteel.operatorRules" . }}
{{- $everywhere := or (eq $scope "cluster") (and (eq $scope "auto") (include "firesteel.watchesAnywhere" .)) }}
{{- if and (eq $scope "namespaces") (eq (include "firesteel.watchedNamespaces" .) "*") }}
{{- fail "operatorRbac.scope=namespaces cannot serve watchedNamespaces=*: list the namespaces, or set the scope to auto" }}
{{- end }}

{{- if $rbac.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "firesteel.metadata" (merge (dict "name" $rbac.serviceAccount.name "namespace" $home) $common) }}
{{- end }}

{{- if $rbac.clusterRole.create }}
{{- include "firesteel.role" (merge (dict "name" $rbac.clusterRole.name "rules" $rules) $common) }}
{{- end }}
{{- $clusterRole := merge (dict "name" $rbac.clusterRoleBinding.name "roleKind" "ClusterRole" "role" $rbac.clusterRole.name) $common }}
{{- if and $rbac.clusterRoleBinding.create $everywhere }}
{{- include "firesteel.binding" $clusterRole }}
{{- end }}

{{- range $namespace := include "firesteel.grantedNamespaces" . | splitList "," }}
{{- if and $rbac.clusterRoleBinding.create (not $everywhere) }}
{{- include "firesteel.binding" (merge (dict "namespace" $namespace) $clusterRole) }}
{{- end }}
{{- if $rbac.role.create }}
{{- include "firesteel.role" (merge (dict "name" $rbac.role.name "namespace" $namespace "rules" $rules) $common) }}
{{- end }}
{{- if $rbac.roleBinding.create }}
{{- $ref := $rbac.roleBinding.roleRef }}
{{- include "firesteel.binding" (merge (dict "name" $rbac.roleBinding.name "namespace" $namespace "roleKind" $ref.kind "role" $ref.name) $common) }}
{{- end }}
{{- end }}

{{- if and (include "firesteel.on" (list . "leaderElection.enabled")) (or $rbac.clusterRoleBinding.create $rbac.roleBinding.create) }}
{{- $name := printf "%s-lease" (include "firesteel.name" .) }}
{{- $lease := merge (dict "name" $name "namespace" $home "roleKind" "Role" "role" $name "rules" (include "firesteel.leaseRules" .)) $common }}
{{- include "firesteel.role" $lease }}
{{- include "firesteel.binding" $lease }}
{{- end }}

{{- if and $rbac.configManagement.create (eq (include "firesteel.dynamicSource" .) "configMap") }}
{{- $name := $rbac.configManagement.roleName }}
{{- include "firesteel.role" (merge (dict "name" $name "namespace" $home "rules" (include "firesteel.configRules" .)) $common) }}
{{- include "firesteel.binding" (merge (dict "name" $rbac.configManagement.roleBindingName "namespace" $home "roleKind" "Role" "role" $name) $common) }}
{{- end }}

{{- if include "firesteel.setting" (list . "watchedNamespaceSelector") }}
{{- $name := printf "%s-namespaces" (include "firesteel.name" .) }}
{{- $record := merge (dict "name" $name "namespace" $home "roleKind" "Role" "role" $name "rules" (include "firesteel.namespaceRecordRules" .)) $common }}
{{- include "firesteel.role" $record }}
{{- include "firesteel.binding" $record }}
{{- $name = printf "%s-namespaces" $rbac.clusterRole.name }}
{{- $labels := merge (dict "name" $name "roleKind" "ClusterRole" "role" $name "rules" (include "firesteel.namespaceRules" .)) $common }}
{{- if $rbac.clusterRole.create }}
{{- include "firesteel.role" $labels }}
{{- end }}
{{- if $rbac.clusterRoleBinding.create }}
{{- include "firesteel.binding" $labels }}
{{- end }}
{{- end }}

{{- if include "firesteel.queues" . }}
{{- $name := printf "%s-kueue" $rbac.clusterRole.name }}
{{- $kueue := merge (dict "name" $name "roleKind" "ClusterRole" "role" $name "rules" (include "firesteel.kueueClusterRules" .)) $common }}
{{- if $rbac.clusterRole.create }}
{{- include "firesteel.role" $kueue }}
{{- end }}
{{- if $rbac.clusterRoleBinding.create }}
{{- include "firesteel.binding" (merge (dict "name" (printf "%s-kueue" $rbac.clusterRoleBinding.name)) $kueue) }}
{{- end }}
{{- end }}
