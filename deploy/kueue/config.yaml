# Merge this into Kueue's own configuration (ConfigMap kueue-manager-config) and restart Kueue.
# It tells Kueue that Spark resources bring their own Workloads, so that its pod and StatefulSet
# integrations do not queue their pods a second time. Apply rbac.yaml first.
apiVersion: config.kueue.x-k8s.io/v1beta2
kind: Configuration
integrations:
  externalFrameworks:
    - SparkApplication.v1.spark.apache.org
    - SparkCluster.v1.spark.apache.org
