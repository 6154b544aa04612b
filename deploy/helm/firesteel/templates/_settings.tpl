{{/* The operator's properties: -D flags of jvmArgs, then what the values imply, then the user's own. */}}
{{- define "firesteel.properties" -}}
{{- $prefix := "spark.kubernetes.operator." }}
{{- $deployment := .Values.operatorDeployment }}
{{- $container := $deployment.operatorPod.operatorContainer }}
{{- $dynamic := .Values.operatorConfiguration.dynamicConfig }}
{{- $namespaces := .Values.workloadResources.namespaces }}
{{- $own := index .Values.operatorConfiguration "spark-operator.properties" | default "" }}
{{- $flags := $container.jvmArgs | default "" }}
{{- range regexFindAll `(^|\s)-Dspark\.\S+` $flags -1 }}
{{ trim . | trimPrefix "-D" | replace `\` `\\` }}
{{- end }}
{{ $prefix }}name={{ include "firesteel.name" . }}
{{ $prefix }}namespace={{ .Release.Namespace }}
{{- if $namespaces.overrideWatchedNamespaces }}
{{- $listed := $namespaces.data | default (list .Release.Namespace) }}
{{ $prefix }}watchedNamespaces={{ has "*" $listed | ternary "*" (join "," $listed) }}
{{- end }}
{{- with $namespaces.selector }}
{{ $prefix }}watchedNamespaceSelector={{ . }}
{{- end }}
{{- with .Values.sparkDefaults }}
{{ $prefix }}sparkDefaults={{ toJson . | replace `\` `\\` }}
{{- end }}
{{ $prefix }}metrics.port={{ $container.metrics.port }}
{{ $prefix }}health.probePort={{ $container.probes.port }}
{{- if or $dynamic.enabled $dynamic.enable }}
{{ $prefix }}dynamicConfig.enabled=true
{{ $prefix }}dynamicConfig.source={{ $dynamic.source }}
{{- end }}
{{- if (.Values.operatorRbac.kueue).enabled }}
{{ $prefix }}kueue.enabled=true
{{- end }}
{{- if (.Values.kubeflow).enabled }}{{ include "firesteel.kubeflowProperties" . }}{{ end }}
{{- if or (gt (int $deployment.replicas) 1) (eq $deployment.strategy.type "RollingUpdate") }}
{{ $prefix }}leaderElection.enabled=true
{{- /* The three times constrain each other, so a user who sets one keeps the operator's defaults for the rest. */}}
{{- if not (regexMatch `(?m)(^\s*|-D)spark\.kubernetes\.operator\.leaderElection\.\w+Seconds` (printf "%s\n%s" $own $flags)) }}
{{ $prefix }}leaderElection.leaseDurationSeconds=20
{{ $prefix }}leaderElection.renewDeadlineSeconds=15
{{ $prefix }}leaderElection.retryPeriodSeconds=1
{{- end }}
{{- end }}
{{ $own }}
{{- end }}

{{/* The value that the operator will read for a key, so that permissions follow the settings. Takes (list root key). */}}
{{- define "firesteel.setting" -}}
{{- $start := printf `(?m)^[ \t]*%s[ \t]*[=: \t]` (print "spark.kubernetes.operator." (last .) | regexQuoteMeta) }}
{{- $lines := regexReplaceAll `\\\r?\n[ \t]*` (include "firesteel.properties" (first .)) "" }}
{{- regexReplaceAll $start (regexFindAll (print $start ".*") $lines -1 | last | default "") "" | trim }}
{{- end }}

{{/* Not empty when a boolean setting is true. Takes (list root key). */}}
{{- define "firesteel.on" -}}
{{ if eq (include "firesteel.setting" . | lower) "true" }}true{{ end }}
{{- end }}

{{/* file, configMap, or empty when nothing is reloaded. */}}
{{- define "firesteel.dynamicSource" -}}
{{- if include "firesteel.on" (list . "dynamicConfig.enabled") }}
{{- eq (include "firesteel.setting" (list . "dynamicConfig.source") | lower) "file" | ternary "file" "configMap" }}
{{- end }}
{{- end }}

{{/* The lists below are comma-separated. */}}
{{- define "firesteel.workloadNamespaces" -}}
{{ without (.Values.workloadResources.namespaces.data | default list) "*" | default (list .Release.Namespace) | uniq | join "," }}
{{- end }}

{{- define "firesteel.watchedNamespaces" -}}
{{ include "firesteel.setting" (list . "watchedNamespaces") | default "default" | nospace | splitList "," | compact | uniq | join "," }}
{{- end }}

{{/* Where namespaced permissions go. With reloading, a workload namespace may come to be watched later. */}}
{{- define "firesteel.grantedNamespaces" -}}
{{- $names := include "firesteel.watchedNamespaces" . | splitList "," }}
{{- if or (has "*" $names) (include "firesteel.dynamicSource" .) }}
{{- $names = concat $names (include "firesteel.workloadNamespaces" . | splitList ",") }}
{{- end }}
{{- without $names "*" | uniq | join "," }}
{{- end }}

{{/* Not empty when the chart cannot list the namespaces that will be watched. */}}
{{- define "firesteel.watchesAnywhere" -}}
{{ if or (eq (include "firesteel.watchedNamespaces" .) "*") (include "firesteel.dynamicSource" .) (include "firesteel.setting" (list . "watchedNamespaceSelector")) }}true{{ end }}
{{- end }}
