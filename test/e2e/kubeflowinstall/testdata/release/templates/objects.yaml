apiVersion: apps/v1
kind: Deployment
metadata: {name: spark-operator-controller}
spec:
  replicas: {{ .Values.controller.replicas }}
  selector: {matchLabels: {app.kubernetes.io/component: controller}}
  template:
    metadata: {labels: {app.kubernetes.io/component: controller}}
    spec: {containers: [{name: main, image: none}]}
---
# It has no rules, so it is never called.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: spark-operator-webhook}
webhooks:
  {{- range list "" ".selector" }}
  - name: mutate--v1-pod.sparkoperator.k8s.io{{ . }}
    rules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}]
    namespaceSelector: {matchLabels: {served: "nowhere"}}
    objectSelector: {matchLabels: {sparkoperator.k8s.io/launched-by-spark-operator: "true"}}
    clientConfig: {url: "https://127.0.0.1"}
    admissionReviewVersions: [v1]
    sideEffects: None
  {{- end }}
{{- range .Values.spark.jobNamespaces }}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: spark-operator-spark, namespace: {{ . }}, annotations: {{ toJson $.Values.spark.serviceAccount.annotations }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: spark-operator-spark, namespace: {{ . }}, annotations: {{ toJson $.Values.spark.rbac.annotations }}}
rules: [{apiGroups: [""], resources: [pods], verbs: [create]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: spark-operator-spark, namespace: {{ . }}, annotations: {{ toJson $.Values.spark.rbac.annotations }}}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: spark-operator-spark}
subjects: [{kind: ServiceAccount, name: spark-operator-spark, namespace: {{ . }}}]
{{- end }}
