# Two applications, each of which fills the queue: 2 CPUs and 1792Mi.
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: nightly
  labels:
    kueue.x-k8s.io/queue-name: spark
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  sparkConf:
    spark.driver.memory: 512m
    spark.executor.instances: "1"
    spark.executor.memory: 512m
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}
  runtimeVersions:
    sparkVersion: 4.1.2
---
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: weekly
  labels:
    kueue.x-k8s.io/queue-name: spark
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  sparkConf:
    spark.driver.memory: 512m
    spark.executor.instances: "1"
    spark.executor.memory: 512m
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}
  runtimeVersions:
    sparkVersion: 4.1.2
