# A cluster that only drivers in its namespace can reach, and only with a shared secret:
#   kubectl create secret generic spark-auth --from-literal=secret="$(openssl rand -hex 32)"
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata:
  name: private
spec:
  runtimeVersions:
    sparkVersion: "4.1.2"
  clusterTolerations:
    instanceConfig: {initWorkers: 2, minWorkers: 2, maxWorkers: 2}
  sparkConf:
    spark.authenticate: "true"
    spark.authenticate.secret: $(AUTH_SECRET)
    spark.master.rest.enabled: "false"
  masterSpec:
    networkPolicy:
      ingress:
        - from: [{podSelector: {matchLabels: {spark-role: driver}}}]
          ports: [{port: 7077}]
    statefulSetSpec:
      template:
        spec:
          containers:
            - name: master
              env:
                - name: AUTH_SECRET
                  valueFrom: {secretKeyRef: {name: spark-auth, key: secret}}
  workerSpec:
    statefulSetSpec:
      template:
        spec:
          containers:
            - name: worker
              env:
                - name: AUTH_SECRET
                  valueFrom: {secretKeyRef: {name: spark-auth, key: secret}}
