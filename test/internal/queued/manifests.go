//go:build cluster

package queued

import (
	"encoding/json"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// Every pod of these asks for one CPU, so each resource needs two.
var manifests = map[cluster.Kind]string{
	cluster.Application: `
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {labels: {kueue.x-k8s.io/queue-name: ` + Queue + `}}
spec:
  mainClass: org.apache.spark.examples.SparkPi
  jars: local:///opt/spark/examples/jars/spark-examples.jar
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf:
    spark.driver.memory: 512m
    spark.executor.instances: "1"
    spark.executor.memory: 512m
    spark.kubernetes.authenticate.driver.serviceAccountName: spark
    spark.kubernetes.container.image: apache/spark:4.1.2
`,
	cluster.SparkCluster: `
apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata: {labels: {kueue.x-k8s.io/queue-name: ` + Queue + `}}
spec:
  runtimeVersions: {sparkVersion: 4.1.2}
  clusterTolerations: {instanceConfig: {initWorkers: 1, minWorkers: 1, maxWorkers: 1}}
  sparkConf: {spark.kubernetes.container.image: "apache/spark:4.1.2"}
  masterSpec: {statefulSetSpec: {template: {spec: {containers: [{name: master, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}}
  workerSpec: {statefulSetSpec: {template: {spec: {containers: [{name: worker, resources: {requests: {cpu: 1, memory: 1Gi}}}]}}}}
`,
}

// Submit creates a queued resource that needs two CPUs. Each change is a merge patch in YAML.
func (q *Tenant) Submit(kind cluster.Kind, name string, changes ...string) {
	q.t.Helper()
	manifest := json.RawMessage(`{"metadata": {"name": "` + name + `"}}`)
	for _, change := range append([]string{manifests[kind]}, changes...) {
		patch, err := yaml.YAMLToJSON([]byte(change))
		require.NoError(q.t, err, change)
		manifest, err = jsonpatch.MergePatch(manifest, patch)
		require.NoError(q.t, err, change)
	}
	q.Apply(q.t, string(manifest))
}

// Change applies a merge patch in YAML to a resource.
func (q *Tenant) Change(kind cluster.Kind, name, change string) {
	q.t.Helper()
	patch, err := yaml.YAMLToJSON([]byte(change))
	require.NoError(q.t, err, change)
	q.Patch(q.t, kind, name, string(patch))
}

// Unqueued is the change that takes a resource out of Kueue's hands.
const Unqueued = "metadata: {labels: null}"

// Conf is the change that sets sparkConf entries, given as the inside of a YAML flow map.
func Conf(entries string) string { return "spec: {sparkConf: {" + entries + "}}" }

// Label is the change that sets one of Kueue's labels, or with the value null removes it.
func Label(name, value string) string {
	return "metadata: {labels: {kueue.x-k8s.io/" + name + ": " + value + "}}"
}
