# Generated from deploy/helm/firesteel by "make generate".
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "spark-operator"
  namespace: "firesteel"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "spark"
  namespace: "default"
  labels:
    app.kubernetes.io/component: spark-workload
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
  annotations:
    helm.sh/resource-policy: keep
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: "spark-kubernetes-operator-configuration"
  namespace: "firesteel"
  labels:
    app.kubernetes.io/component: operator-config
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
data:
  spark-operator.properties: |
    spark.kubernetes.operator.name=spark-kubernetes-operator
    spark.kubernetes.operator.namespace=firesteel
    spark.kubernetes.operator.watchedNamespaces=default
    spark.kubernetes.operator.metrics.port=19090
    spark.kubernetes.operator.health.probePort=19091
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "spark-operator-clusterrole-cleanup"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "spark-operator-clusterrole"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "spark-operator-clusterrole-edit"
  labels:
    app.kubernetes.io/component: tenant-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
rules:
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications, sparkclusters]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [firesteel-operator.github.io]
    resources: [sparkdefaults, sparkschedules]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  # Airflow's sensor reads this.
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications/status, sparkclusters/status]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "spark-operator-clusterrole-view"
  labels:
    app.kubernetes.io/component: tenant-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
    rbac.authorization.k8s.io/aggregate-to-view: "true"
rules:
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications, sparkclusters]
    verbs: [get, list, watch]
  - apiGroups: [firesteel-operator.github.io]
    resources: [sparkdefaults, sparkschedules]
    verbs: [get, list, watch]
  # Airflow's sensor reads this.
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications/status, sparkclusters/status]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "spark-workload-clusterrole"
  labels:
    app.kubernetes.io/component: spark-workload
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
  annotations:
    helm.sh/resource-policy: keep
rules:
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "spark-operator-clusterrole-cleanup"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "spark-operator-clusterrole-cleanup"
subjects:
  - kind: ServiceAccount
    name: "spark-operator"
    namespace: "firesteel"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "spark-operator-clusterrolebinding"
  namespace: "default"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "spark-operator-clusterrole"
subjects:
  - kind: ServiceAccount
    name: "spark-operator"
    namespace: "firesteel"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "spark-workload-rolebinding"
  namespace: "default"
  labels:
    app.kubernetes.io/component: spark-workload
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
  annotations:
    helm.sh/resource-policy: keep
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: "spark-workload-clusterrole"
subjects:
  - kind: ServiceAccount
    name: "spark"
    namespace: "default"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "spark-kubernetes-operator"
  namespace: "firesteel"
  labels:
    app.kubernetes.io/component: operator-deployment
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
spec:
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app.kubernetes.io/name: "spark-kubernetes-operator"
      app.kubernetes.io/component: operator-deployment
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator-deployment
        app.kubernetes.io/name: spark-kubernetes-operator
        spark-role: operator
      annotations:
        checksum/settings: 6e60810e8bc1e2d78b777df3146101672cf13243b03ba8e70c97f0cbc0d138e7
    spec:
      serviceAccountName: "spark-operator"
      enableServiceLinks: false
      terminationGracePeriodSeconds: 40
      containers:
        - name: operator
          image: "firesteel:0.1.0"
          imagePullPolicy: IfNotPresent
          args: [operator]
          terminationMessagePolicy: FallbackToLogsOnError
          ports:
            - name: probe-port
              containerPort: 19091
            - name: metrics-port
              containerPort: 19090
          livenessProbe:
            failureThreshold: 3
            httpGet:
              path: /healthz
              port: probe-port
            periodSeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            failureThreshold: 1
            httpGet:
              path: /readyz
              port: probe-port
            periodSeconds: 10
            timeoutSeconds: 5
          startupProbe:
            failureThreshold: 150
            httpGet:
              path: /healthz
              port: probe-port
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: 100m
              memory: 128Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - name: spark-operator-config-volume
              mountPath: /opt/spark-operator/conf
              readOnly: true
      volumes:
        - name: spark-operator-config-volume
          configMap:
            name: spark-kubernetes-operator-configuration
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: "spark-operator-clusterrole-cleanup"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["default"]
    resourceRules:
      - apiGroups: [""]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [pods]
      - apiGroups: [spark.apache.org]
        apiVersions: [v1]
        operations: [UPDATE]
        resources: [sparkapplications, sparkclusters]
  matchConditions:
    - name: operator
      expression: request.userInfo.username == 'system:serviceaccount:firesteel:spark-operator'
  validations:
    - expression: object.?spec == oldObject.?spec && object.metadata.?labels == oldObject.metadata.?labels
      message: the Spark operator may change no spec and no label outside the namespaces that its chart lists
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: "spark-operator-clusterrole-cleanup"
  labels:
    app.kubernetes.io/component: operator-rbac
    app.kubernetes.io/name: spark-kubernetes-operator
    app.kubernetes.io/version: 0.1.0
spec:
  policyName: "spark-operator-clusterrole-cleanup"
  validationActions: [Deny]
