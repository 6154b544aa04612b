{{/* A Role, or without a namespace a ClusterRole. Takes what firesteel.metadata takes, and rules. */}}
{{- define "firesteel.role" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}Role
{{ include "firesteel.metadata" . }}
rules: {{- .rules | trim | nindent 2 }}
{{- end }}

{{/*
A RoleBinding, or without a namespace a ClusterRoleBinding. Takes what
firesteel.metadata takes, and roleKind, role, account and accountNamespace.
*/}}
{{- define "firesteel.binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ if not .namespace }}Cluster{{ end }}RoleBinding
{{ include "firesteel.metadata" . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ .roleKind }}
  name: {{ .role | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ .account | quote }}
    namespace: {{ .accountNamespace | quote }}
{{- end }}

{{/* What the operator needs in a watched namespace. */}}
{{- define "firesteel.operatorRules" }}
- apiGroups: [spark.apache.org]
  resources: [sparkapplications, sparkclusters]
  verbs: [get, list, watch, patch]
# A schedule creates applications, and one is deleted when its time to live ends.
- apiGroups: [spark.apache.org]
  resources: [sparkapplications]
  verbs: [create, delete]
- apiGroups: [firesteel-operator.github.io]
  resources: [sparkdefaults, sparkschedules]
  verbs: [get, list, watch]
- apiGroups: [firesteel-operator.github.io]
  resources: [sparkschedules/status]
  verbs: [patch]
- apiGroups: [spark.apache.org]
  resources: [sparkapplications/status, sparkclusters/status]
  verbs: [patch]
# Clusters that enforce owner references ask for the finalizers of each owner.
- apiGroups: [spark.apache.org]
  resources: [sparkapplications/finalizers, sparkclusters/finalizers]
  verbs: [update]
- apiGroups: [firesteel-operator.github.io]
  resources: [sparkschedules/finalizers]
  verbs: [update]
- apiGroups: [""]
  resources: [pods/finalizers]
  verbs: [update]
# A driver is patched for its finalizer.
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, create, patch, delete]
# For the exception of a driver that has failed.
- apiGroups: [""]
  resources: [pods/log]
  verbs: [get]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [""]
  resources: [configmaps, persistentvolumeclaims]
  verbs: [get, create, patch, delete]
# For the Secrets that it makes itself. It never lists or watches them.
- apiGroups: [""]
  resources: [secrets]
  verbs: [get, create, patch, delete]
# For the namespace's Pod Security level. A RoleBinding grants it for its own namespace.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create, patch]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get, create, patch, delete]
- apiGroups: [gateway.networking.k8s.io]
  resources: [httproutes, grpcroutes]
  verbs: [get, create, patch, delete]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get, create, patch, delete]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get, create, patch, delete]
{{- if include "firesteel.kubeflow" . }}{{ include "firesteel.kubeflowRules" . }}{{ end }}
{{- if include "firesteel.queues" . }}
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads/status]
  verbs: [patch]
# On a MultiKueue worker, a copy that must not run again makes way for the next.
- apiGroups: [spark.apache.org]
  resources: [sparkclusters]
  verbs: [delete]
# To see whether one is named default.
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues]
  verbs: [get, list, watch]
{{- else if and .Release.IsUpgrade .Values.operatorRbac.clusterRole.create (.Capabilities.APIVersions.Has "kueue.x-k8s.io/v1beta2") }}
{{- /* The upgrade may have turned Kueue off, and what was admitted before must give its quota back. */}}
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, patch, delete]
{{- end }}
{{- with .Values.operatorRbac.extraRules }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/*
What the operator needs to let go of a namespace that is being deleted. Kubernetes deletes the
objects there; the operator has to see them go, and to take its finalizers off.
*/}}
{{- define "firesteel.cleanupRules" }}
- apiGroups: [spark.apache.org]
  resources: [sparkapplications, sparkclusters]
  verbs: [get, list, watch, patch]
- apiGroups: [spark.apache.org]
  resources: [sparkapplications/status, sparkclusters/status]
  verbs: [patch]
- apiGroups: [firesteel-operator.github.io]
  resources: [sparkdefaults, sparkschedules]
  verbs: [list, watch]
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, watch, patch]
- apiGroups: [""]
  resources: [services]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [persistentvolumeclaims]
  verbs: [get]
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch]
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch]
- apiGroups: [autoscaling]
  resources: [horizontalpodautoscalers]
  verbs: [get]
- apiGroups: [policy]
  resources: [poddisruptionbudgets]
  verbs: [get]
{{- if include "firesteel.kubeflow" . }}{{ include "firesteel.kubeflowCleanupRules" . }}{{ end }}
{{- if include "firesteel.queues" . }}
- apiGroups: [kueue.x-k8s.io]
  resources: [workloads]
  verbs: [get, list, watch, patch, delete]
- apiGroups: [kueue.x-k8s.io]
  resources: [localqueues]
  verbs: [list, watch]
{{- end }}
{{- end }}

{{- define "firesteel.kueueClusterRules" }}
- apiGroups: [kueue.x-k8s.io]
  resources: [resourceflavors, workloadpriorityclasses]
  verbs: [get]
- apiGroups: [scheduling.k8s.io]
  resources: [priorityclasses]
  verbs: [get, list]
{{- end }}

{{- define "firesteel.leaseRules" }}
# A create cannot be limited to a name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "firesteel.setting" (list . "leaderElection.leaseName") | default "spark-operator-lease" | quote }}]
  verbs: [get, update]
{{- end }}

{{- define "firesteel.namespaceRules" }}
- apiGroups: [""]
  resources: [namespaces]
  verbs: [list, watch]
{{- end }}

{{/* For the record of the namespaces that were selected by label. */}}
{{- define "firesteel.namespaceRecordRules" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [create]
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [{{ include "firesteel.setting" (list . "name") }}-namespaces]
  verbs: [get, update]
{{- end }}

{{- define "firesteel.configRules" }}
- apiGroups: [""]
  resources: [configmaps]
  verbs: [list, watch]
{{- end }}

{{/* What a Spark driver needs. */}}
{{- define "firesteel.workloadRules" }}
- apiGroups: [""]
  resources: [pods, services, configmaps, persistentvolumeclaims]
  verbs: [get, list, watch, create, update, patch, delete, deletecollection]
# Spark's statefulset and deployment allocators.
- apiGroups: [apps]
  resources: [statefulsets]
  verbs: [get, list, watch, create, update, patch, delete]
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, create, delete]
- apiGroups: [apps]
  resources: [statefulsets/scale, deployments/scale]
  verbs: [get, update]
# Spark's executor resize plugin.
- apiGroups: [""]
  resources: [pods/resize]
  verbs: [patch]
- apiGroups: [metrics.k8s.io]
  resources: [pods]
  verbs: [get]
{{- with .Values.workloadResources.extraRules }}
{{ toYaml . }}
{{- end }}
{{- end }}
