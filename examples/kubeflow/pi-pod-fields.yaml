# Volumes, variables, an init container and tolerations, which need no webhook here.
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata:
  name: pi-pod-fields
spec:
  type: Scala
  sparkVersion: "4.1.2"
  image: apache/spark:{{SPARK_VERSION}}
  mainClass: org.apache.spark.examples.SparkPi
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples.jar
  volumes:
    - {name: inputs, emptyDir: {}}
    - {name: spark-local-dir-1, emptyDir: {sizeLimit: 1Gi}}
  driver:
    serviceAccount: spark
    memoryLimit: 2g
    volumeMounts:
      - {name: inputs, mountPath: /inputs}
    initContainers:
      - name: prepare
        image: busybox:1.37
        command: [touch, /inputs/ready]
        volumeMounts:
          - {name: inputs, mountPath: /inputs}
  executor:
    instances: 2
    env:
      - {name: TZ, value: UTC}
    volumeMounts:
      - {name: spark-local-dir-1, mountPath: /scratch}
    tolerations:
      - {key: spot, operator: Exists, effect: NoSchedule}
