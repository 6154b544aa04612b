# Runs up to twice more after a failure, and is deleted an hour after its end.
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: pi-retry
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  runtimeVersions:
    sparkVersion: "4.1.2"
  sparkConf:
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
  applicationTolerations:
    restartConfig:
      restartPolicy: OnFailure
      maxRestartAttempts: 2
      restartBackoffMillis: 10000
    # An attempt fails unless both executors are ready within two minutes.
    instanceConfig:
      initExecutors: 2
    applicationTimeoutConfig:
      executorStartTimeoutMillis: 120000
    ttlAfterStopMillis: 3600000
