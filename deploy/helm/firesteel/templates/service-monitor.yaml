{{- $monitor := .Values.operatorDeployment.serviceMonitor | default dict }}
{{- if $monitor.enabled }}
{{- $common := dict "root" $ "name" (printf "%s-metrics" (include "firesteel.name" . | trunc 55)) "namespace" .Release.Namespace "component" "operator-metrics" -}}
apiVersion: v1
kind: Service
{{ include "firesteel.metadata" $common }}
spec:
  clusterIP: None
  selector: {{- include "firesteel.selector" . | nindent 4 }}
  ports:
    - name: metrics
      port: {{ include "firesteel.setting" (list . "metrics.port") }}
      targetPort: metrics-port
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "firesteel.metadata" (merge (dict "from" $monitor) $common) }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: {{ include "firesteel.name" . | quote }}
      app.kubernetes.io/component: operator-metrics
  endpoints:
    - port: metrics
      path: /metrics
      interval: {{ $monitor.interval | default "30s" | quote }}
      # The namespace label is the resource's, not the operator's.
      honorLabels: true
{{- end }}
