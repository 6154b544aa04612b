# Estimates Pi, in the API of Kubeflow's operator. It needs the chart's value kubeflow.enabled.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi
spec:
  type: Scala
  sparkVersion: "4.1.2"
  image: apache/spark:{{SPARK_VERSION}}
  mainClass: org.apache.spark.examples.SparkPi
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples.jar
  driver:
    serviceAccount: spark
  executor:
    instances: 2
