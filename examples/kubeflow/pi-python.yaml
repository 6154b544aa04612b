# A Python job that grows to three executors, is retried twice, and is deleted an hour after its end.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi-python
spec:
  type: Python
  sparkVersion: "4.1.2"
  image: apache/spark:{{SPARK_VERSION}}
  mainApplicationFile: local:///opt/spark/examples/src/main/python/pi.py
  arguments: ["10"]
  dynamicAllocation: {enabled: true, minExecutors: 1, maxExecutors: 3}
  restartPolicy: {type: OnFailure, onFailureRetries: 2, onFailureRetryInterval: 30}
  timeToLiveSeconds: 3600
  driver:
    serviceAccount: spark
  executor:
    memory: 512m
