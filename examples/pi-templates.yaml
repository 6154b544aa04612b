# Pod templates: a mounted ConfigMap for the driver, a toleration for executors.
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata:
  name: pi-templates
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  runtimeVersions:
    sparkVersion: "4.1.2"
  sparkConf:
    spark.kubernetes.container.image: apache/spark:{{SPARK_VERSION}}
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.driver.extraJavaOptions: -Dlog4j2.configurationFile=/etc/logging/log4j2.properties
  configMapSpecs:
    - name: pi-templates-logging
      data:
        log4j2.properties: |
          appender.out.type = Console
          appender.out.name = out
          rootLogger.level = warn
          rootLogger.appenderRef.out.ref = out
  driverSpec:
    podTemplateSpec:
      spec:
        containers:
          # Spark runs in the first container, and sets its image, CPU and memory.
          - name: spark
            volumeMounts:
              - {name: logging, mountPath: /etc/logging}
        volumes:
          - name: logging
            configMap: {name: pi-templates-logging}
  executorSpec:
    podTemplateSpec:
      spec:
        tolerations:
          - {key: example.com/spot, operator: Exists, effect: NoSchedule}
