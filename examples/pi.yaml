# Estimates Pi with the example that ships in the Spark image.
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: pi
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  runtimeVersions:
    sparkVersion: "4.1.2"
  sparkConf:
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.executor.instances: "2"
  applicationTolerations:
    # Always would keep the driver pod, and so its log, after a success too.
    resourceRetainPolicy: OnFailure
