# One to five workers, scaled on CPU use. Each gets a minute to stop.
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata:
  name: elastic
spec:
  runtimeVersions:
    sparkVersion: "4.1.2"
  clusterTolerations:
    instanceConfig: {initWorkers: 1, minWorkers: 1, maxWorkers: 5}
  workerSpec:
    statefulSetSpec:
      template:
        spec:
          terminationGracePeriodSeconds: 60
          containers:
            - name: worker
              env:
                - {name: SPARK_WORKER_CORES, value: "2"}
                - {name: SPARK_WORKER_MEMORY, value: 4g}
              resources:
                requests: {cpu: "2", memory: 6Gi}
                limits: {memory: 6Gi}
