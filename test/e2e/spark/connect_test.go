//go:build cluster

package spark_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestAConnectServerAnswersAQueryAndStopsCleanly(t *testing.T) {
	ns, pods := newNamespace(t)
	const text = `it's "$HOME" $(POD_IP); ` + "`id`"
	ns.Apply(t, `
apiVersion: v1
kind: ConfigMap
metadata: {name: defaults}
data: {spark-defaults.conf: "spark.example.default kept\nspark.example.text beaten"}
---
apiVersion: sparkoperator.k8s.io/v1alpha1
kind: SparkConnect
metadata: {name: shared}
spec:
  sparkVersion: 4.1.2
  image: apache/spark:4.1.2
  sparkConf:
    spark.ui.enabled: "false"
    spark.network.timeout: 600s
    spark.kubernetes.driver.requestTimeout: "120000"
    spark.example.text: |-
      `+text+`
  executor: {instances: 1, memory: 512m}
  server:
    template:
      spec:
        serviceAccountName: spark
        terminationGracePeriodSeconds: 120
        volumes: [{name: defaults, configMap: {name: defaults}}]
        containers: [{name: spark-kubernetes-driver, volumeMounts: [{name: defaults, mountPath: /opt/spark/conf}]}]`)
	status := ns.WaitForStatus(t, cluster.KubeflowConnect, "shared", "a verdict", func(status cluster.Status) bool {
		return status.Current.Name == "Ready" || status.Current.Name == "Failed"
	})
	if status.Current.Name != "Ready" {
		t.Fatal(status.Conditions[0].Message)
	}

	// Python's client needs packages that pyspark lacks. The JVM's is in it.
	ns.Apply(t, `
apiVersion: v1
kind: Pod
metadata: {name: client}
spec:
  restartPolicy: Never
  containers:
    - name: client
      image: apache/spark:4.1.2
      command: [java, --add-opens=java.base/java.nio=ALL-UNNAMED, -cp, "/opt/spark/jars/connect-repl/*:/opt/spark/jars/*:/opt/spark/examples/jars/*"]
      args: [firesteel.jobs.ConnectClient, "sc://shared-server.`+ns.Name+`.svc"]`)
	client := &corev1.Pod{}
	ns.WaitFor(t, "client", client, func() bool {
		return client.Status.Phase == corev1.PodSucceeded || client.Status.Phase == corev1.PodFailed
	})
	require.Contains(t, ns.WaitForLog(t, "client", "", ""), "Sum: [5050]\nText: "+text+"\nDefault: kept\n")
	ns.WaitForLog(t, "shared-exec-1", "", taskDone)

	ns.Delete(t, cluster.KubeflowConnect, "shared")
	ns.WaitUntilGone(t, "shared", ns.Object(cluster.KubeflowConnect, "shared"))
	assert.Contains(t, pods.Logs(t, "spark-role=connect-server")[0], "Successfully stopped SparkContext")
}
