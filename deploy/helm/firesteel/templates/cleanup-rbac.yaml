{{- /*
A deleted namespace loses its RoleBindings before the operator has taken its finalizers off.
The binding has the role's name, which is the one that two installs must already keep apart.
*/}}
{{- $rbac := .Values.operatorRbac }}
{{- if and $rbac.clusterRole.create $rbac.clusterRoleBinding.create (eq ($rbac.scope | default "auto") "auto") (not (include "firesteel.watchesAnywhere" .)) }}
{{- $name := printf "%s-cleanup" $rbac.clusterRole.name }}
{{- $cleanup := dict "root" $ "from" $rbac "name" $name "roleKind" "ClusterRole" "role" $name "rules" (include "firesteel.cleanupRules" .) "account" $rbac.serviceAccount.name "accountNamespace" .Release.Namespace }}
{{- include "firesteel.role" $cleanup }}
{{- include "firesteel.binding" $cleanup }}
{{- end }}
