{{- $policy := .Values.operatorDeployment.networkPolicy }}
{{- if or $policy.enabled $policy.enable -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "firesteel.metadata" (dict "root" $ "name" (include "firesteel.name" .) "namespace" .Release.Namespace) }}
spec:
  podSelector:
    matchLabels: {{- include "firesteel.selector" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: probe-port}]
    {{- with $policy.metricsIngress }}
    - ports: [{port: metrics-port}]
      from: {{- toYaml . | nindent 8 }}
    {{- end }}
{{- end }}
