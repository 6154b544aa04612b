# A Python application. It needs an image with Python in it.
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: pi-python
spec:
  pyFiles: local:///opt/spark/examples/src/main/python/pi.py
  driverArgs: ["10"]
  runtimeVersions:
    sparkVersion: "4.1.2"
  sparkConf:
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}-python3
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.executor.instances: "1"
