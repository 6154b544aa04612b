# A Spark Connect server, in the API of Kubeflow's operator. It needs the chart's value kubeflow.enabled.
# It asks for no password, and a client can run any code. The policy admits pods of this namespace only.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: shared-clients
spec:
  podSelector:
    matchLabels: {sparkoperator.k8s.io/connect-name: shared}
  ingress:
    - from: [{podSelector: {}}]
---
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata:
  name: shared
spec:
  sparkVersion: "4.1.2"
  image: apache/spark:4.1.2
  server:
    cores: 1
    memory: 1g
    template:
      spec:
        serviceAccountName: spark
        containers:
          - name: spark-kubernetes-driver
            resources:
              requests: {memory: 1536Mi}
              limits: {memory: 1536Mi}
  executor:
    instances: 2
