{{- /* Kubeflow's chart gives the account, a Role and its binding one name. So do we, for --take-ownership. */}}
{{- with $name := include "firesteel.kubeflowAccount" . }}
{{- $workload := $.Values.workloadResources }}
{{- $account := ($.Values.kubeflow).serviceAccount | default dict }}
{{- $annotations := merge dict ($account.annotations | default dict) ($workload.annotations | default dict) }}
{{- range $namespace := include "firesteel.workloadNamespaces" $ | splitList "," }}
{{- /* Taking the account over would drop the other release's annotations, and with them a cloud identity. */}}
{{- $live := (lookup "v1" "ServiceAccount" $namespace $name).metadata | default dict }}
{{- if not (hasPrefix (print $.Chart.Name "-") (dig "labels" "helm.sh/chart" "" $live)) }}
{{- range $live.managedFields }}
{{- range $field, $_ := eq .manager "helm" | ternary (dig "fieldsV1" "f:metadata" "f:annotations" dict .) dict }}
{{- $key := trimPrefix "f:" $field }}
{{- if not (or (eq $key ".") (contains "helm.sh/" $key) (hasKey $annotations $key)) }}
{{- fail (printf "the service account %s/%s would lose its annotation %s: copy it to kubeflow.serviceAccount.annotations, or set kubeflow.serviceAccount.create to false" $namespace $name $key) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- $here := dict "root" $ "from" $workload "name" $name "namespace" $namespace "account" $name "accountNamespace" $namespace "roleKind" "Role" "role" $name "rules" (include "firesteel.workloadRules" $) }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "firesteel.metadata" (dict "root" $ "name" $name "namespace" $namespace "from" (dict "labels" $workload.labels "annotations" $annotations)) }}
automountServiceAccountToken: {{ ne (toString $account.automountServiceAccountToken) "false" }}
{{- include "firesteel.role" $here }}
{{- include "firesteel.binding" $here }}
{{- end }}
{{- end }}
