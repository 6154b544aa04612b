//go:build cluster

package spark_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const pi = `
  mainClass: org.apache.spark.examples.SparkPi
  jars: ` + jobsJar

func newRestrictedNamespace(t *testing.T) (*cluster.Namespace, *cluster.Recorder) {
	t.Helper()
	ns, pods := newNamespace(t)
	plane.Kubectl(t, "label", "namespace", ns.Name, "pod-security.kubernetes.io/enforce=restricted")
	return ns, pods
}

func TestRestrictedApplicationGetsItsExecutor(t *testing.T) {
	ns, pods := newRestrictedNamespace(t)
	ns.Apply(t, application(t, "pi", pi, map[string]string{"spark.db.password": "hunter2"}))
	requireSuccess(t, ns, "pi")
	requirePi(t, pods.Logs(t, drivers)[0])
	assert.Contains(t, pods.Logs(t, executors)[0], taskDone)
}

// The master runs as Spark's user, and the worker as one whom the image does not know. The job
// authenticates only if every character of the secret has reached both daemons.
func TestRestrictedClusterAuthenticatesAndOffersWhatItRequests(t *testing.T) {
	ns, pods := newRestrictedNamespace(t)
	const secret = `hunter2 "a\b" $$ $(NONE)`
	// The node's pods share one network, and another test's worker has the default shuffle port.
	ns.Apply(t, standalone+`
    spark.shuffle.service.port: "7338"
    spark.authenticate: "true"
    spark.authenticate.secret: '`+secret+`-$(SUFFIX)'
  masterSpec: {statefulSetSpec: {template: {spec: {containers: [{name: master, env: [{name: SUFFIX, value: end}]}]}}}}
  workerSpec:
    statefulSetSpec:
      template:
        spec:
          securityContext: {runAsUser: 1000680000}
          containers: [{name: worker, env: [{name: SUFFIX, value: end}], resources: {requests: {cpu: 3, memory: 3Gi}}}]`)
	ns.WaitForCondition(t, cluster.SparkCluster, "standalone", "Ready", metav1.ConditionTrue)
	waitForMaster(t, ns, "its worker's offer", func(m masterReport) bool { return m.Cores == 3 && m.Memory == 1664 })

	ns.Apply(t, application(t, "pi", pi, map[string]string{
		"spark.master": "spark://standalone-master-svc:7077", "spark.cores.max": "1", "spark.authenticate.secret": secret + "-end",
	}))
	requireSuccess(t, ns, "pi")
	requirePi(t, pods.Logs(t, drivers)[0])
	require.NotContains(t, ns.Kubectl(t, "get", "statefulsets,pods,configmaps,events", "-o", "yaml"), "hunter2")
}
