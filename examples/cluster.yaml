# A master and two workers. Jobs connect to spark://small-master-svc:7077.
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata:
  name: small
spec:
  runtimeVersions:
    sparkVersion: "4.1.2"
  clusterTolerations:
    instanceConfig: {initWorkers: 2, minWorkers: 2, maxWorkers: 2}
