# Starts with one executor and grows to three while tasks wait.
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: pi-dynamic
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  driverArgs: ["5000"]
  runtimeVersions:
    sparkVersion: "4.1.2"
  sparkConf:
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.dynamicAllocation.enabled: "true"
    spark.dynamicAllocation.minExecutors: "1"
    spark.dynamicAllocation.maxExecutors: "3"
