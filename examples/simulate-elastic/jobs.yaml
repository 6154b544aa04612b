# Three jobs with dynamic allocation, each of which needs its ten executors for only a while:
#   firesteel simulate -f examples/simulate-elastic --compare-elastic
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: clicks
  labels:
    kueue.x-k8s.io/queue-name: etl
spec:
  mainClass: org.example.Load
  jars: local:///opt/jobs/load.jar
  runtimeVersions:
    sparkVersion: 4.1.2
  sparkConf:
    spark.kubernetes.container.image: apache/spark:4.1.2
    spark.executor.cores: "4"
    spark.executor.memory: 8g
    spark.dynamicAllocation.enabled: "true"
    spark.dynamicAllocation.shuffleTracking.enabled: "true"
    spark.dynamicAllocation.maxExecutors: "10"
---
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: orders
  labels:
    kueue.x-k8s.io/queue-name: etl
spec:
  mainClass: org.example.Load
  jars: local:///opt/jobs/load.jar
  runtimeVersions:
    sparkVersion: 4.1.2
  sparkConf:
    spark.kubernetes.container.image: apache/spark:4.1.2
    spark.executor.cores: "4"
    spark.executor.memory: 8g
    spark.dynamicAllocation.enabled: "true"
    spark.dynamicAllocation.shuffleTracking.enabled: "true"
    spark.dynamicAllocation.maxExecutors: "10"
---
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: payments
  labels:
    kueue.x-k8s.io/queue-name: etl
spec:
  mainClass: org.example.Load
  jars: local:///opt/jobs/load.jar
  runtimeVersions:
    sparkVersion: 4.1.2
  sparkConf:
    spark.kubernetes.container.image: apache/spark:4.1.2
    spark.executor.cores: "4"
    spark.executor.memory: 8g
    spark.dynamicAllocation.enabled: "true"
    spark.dynamicAllocation.shuffleTracking.enabled: "true"
    spark.dynamicAllocation.maxExecutors: "10"
---
apiVersion: firesteel/v1
kind: Simulation
spec:
  jobs:
    - name: clicks
      arrival: "2026-03-25T23:00:00Z"
      duration: 90m
      executors: [{at: 0, count: 10}, {at: 15m, count: 2}, {at: 70m, count: 4}]
    - name: orders
      arrival: "2026-03-25T23:10:00Z"
      duration: 1h
      executors: [{at: 0, count: 1}, {at: 10m, count: 10}, {at: 25m, count: 2}]
    - name: payments
      arrival: "2026-03-25T23:20:00Z"
      duration: 75m
      executors: [{at: 0, count: 2}, {at: 30m, count: 10}, {at: 45m, count: 1}]
