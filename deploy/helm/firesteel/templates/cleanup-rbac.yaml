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
{{- /* RBAC cannot limit a patch to finalizers. With --reuse-values the switch may be missing, which means on. */}}
{{- if and (ne (toString ($rbac.cleanupPolicy).create) "false") (semverCompare ">=1.30-0" .Capabilities.KubeVersion.Version) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
{{ include "firesteel.metadata" $cleanup }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: {{ include "firesteel.watchedNamespaces" . | splitList "," | toJson }}
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [pods]
      - apiGroups: [spark.apache.org]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [sparkapplications, sparkclusters]
      {{- if include "firesteel.kubeflow" . }}
      - apiGroups: [sparkoperator.k8s.io]
        apiVersions: ["*"]
        operations: [UPDATE]
        resources: [sparkapplications, sparkconnects]
      {{- end }}
  matchConditions:
    - name: operator
      expression: request.userInfo.username == 'system:serviceaccount:{{ .Release.Namespace }}:{{ $rbac.serviceAccount.name }}'
  validations:
    - expression: object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels
      message: the Spark operator may change no spec and no label outside the namespaces that its chart lists
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
{{ include "firesteel.metadata" $cleanup }}
spec:
  policyName: {{ $name | quote }}
  validationActions: [Deny]
{{- end }}
{{- end }}
