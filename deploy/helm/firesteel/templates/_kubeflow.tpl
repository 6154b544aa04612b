{{/* Not empty when Kubeflow's kinds are served. */}}
{{- define "firesteel.kubeflow" -}}
{{ include "firesteel.on" (list . "kubeflow.enabled") }}
{{- end }}

{{/* Not empty when the operator queues any kind. */}}
{{- define "firesteel.queues" -}}
{{ include "firesteel.on" (list . "kueue.enabled") | default (include "firesteel.on" (list . "kubeflow.kueue.enabled")) }}
{{- end }}

{{/* Each of these values under kubeflow is the setting of the same name. With --reuse-values any may be missing. */}}
{{- define "firesteel.kubeflowProperties" }}
{{- range $key := list
  "enabled" "kueue.enabled" "driverStartTimeoutSeconds" "allowedConfKeys" "defaultServiceAccount" "defaultTimeToLiveSeconds"
  "maxTrackedExecutorPerApp" "scheduledSparkApplicationTimestampPrecision" "uiService.enable"
  "uiIngress.enable" "uiIngress.urlFormat" "uiIngress.ingressClassName" "uiIngress.tls" "uiIngress.annotations"
  "batchScheduler.enable" "batchScheduler.default" "batchScheduler.kubeSchedulerNames" "driverPodDisruptionBudget.enable"
  "metrics.prefix" "metrics.labels" "metrics.jobSubmitLatencyBuckets" "metrics.jobStartLatencyBuckets" }}
{{- $value := $.Values.kubeflow }}
{{- range splitList "." $key }}{{ $value = get ($value | default dict) . }}{{ end }}
{{- if and (kindIs "slice" $value) (ne $key "uiIngress.tls") }}{{ $value = join "," $value }}{{ end }}
{{- if not (kindIs "string" $value) }}{{ $value = toJson $value }}{{ end }}
{{- if not (has $value (list "" "null" "[]" "{}")) }}
spark.kubernetes.operator.kubeflow.{{ $key }}={{ $value | replace `\` `\\` | replace "\n" `\n` | replace "\r" `\r` }}
{{- end }}
{{- end }}
{{- end }}

{{/* The name of the account for Kubeflow's jobs, or empty if the chart makes none. */}}
{{- define "firesteel.kubeflowAccount" -}}
{{- $account := (.Values.kubeflow).serviceAccount | default dict }}
{{- if and (include "firesteel.kubeflow" .) (ne (toString $account.create) "false") }}{{ $account.name | default "spark-operator-spark" }}{{ end }}
{{- end }}

{{/* Their Services, Ingresses, budgets and ConfigMaps need no more than Apache's kinds do. */}}
{{- define "firesteel.kubeflowRules" }}
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications]
  verbs: [get, list, watch, create, patch, delete]
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkconnects]
  verbs: [get, list, watch, patch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications]
  verbs: [get, list, watch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications/status, scheduledsparkapplications/status, sparkconnects/status]
  verbs: [patch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications/finalizers, scheduledsparkapplications/finalizers, sparkconnects/finalizers]
  verbs: [update]
{{- include "firesteel.podGroupRules" (list . "get, create, patch, delete" "get, delete") }}
{{- end }}

{{- define "firesteel.kubeflowCleanupRules" }}
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications, sparkconnects]
  verbs: [get, list, watch, patch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [sparkapplications/status, sparkconnects/status]
  verbs: [patch]
- apiGroups: [sparkoperator.k8s.io]
  resources: [scheduledsparkapplications]
  verbs: [list, watch]
- apiGroups: [networking.k8s.io]
  resources: [ingresses]
  verbs: [get]
{{- include "firesteel.podGroupRules" (list . "get" "get") }}
{{- end }}

{{/* Takes (list root verbs verbsForWhatIsLeft). */}}
{{- define "firesteel.podGroupRules" }}
{{- $root := first . }}
{{- $batch := include "firesteel.on" (list $root "kubeflow.batchScheduler.enable") }}
{{- $named := include "firesteel.setting" (list $root "kubeflow.batchScheduler.kubeSchedulerNames") }}
{{- range $api, $used := dict "scheduling.volcano.sh/v1beta1" $batch "scheduling.x-k8s.io/v1alpha1" (and $batch $named) }}
{{- /* The upgrade may have turned a scheduler off, and a job that runs must still be able to end. */}}
{{- if or $used (and $root.Release.IsUpgrade $root.Values.operatorRbac.clusterRole.create ($root.Capabilities.APIVersions.Has $api)) }}
- apiGroups: [{{ dir $api }}]
  resources: [podgroups]
  verbs: [{{ if $used }}{{ index $ 1 }}{{ else }}{{ index $ 2 }}{{ end }}]
{{- end }}
{{- end }}
{{- end }}
