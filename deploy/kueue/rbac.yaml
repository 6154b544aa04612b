# Kueue follows a pod's owners up to the Spark resource. Once config.yaml is in effect, it refuses
# Spark's pods unless it may read their kinds.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kueue-reads-spark
rules:
  - apiGroups: [spark.apache.org]
    resources: [sparkapplications, sparkclusters]
    verbs: [get, list, watch]
  - apiGroups: [sparkoperator.k8s.io]
    resources: [sparkapplications, sparkconnects]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kueue-reads-spark
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: kueue-reads-spark
subjects:
  - kind: ServiceAccount
    name: kueue-controller-manager
    namespace: kueue-system
