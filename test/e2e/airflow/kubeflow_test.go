//go:build airflow && cluster

package airflow_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const kubeflowApp = cluster.KubeflowApplication

// What the manual asks for SparkKubernetesOperator, which covers the sensor.
var kubeflowRights = rights{
	cluster.Rule("sparkoperator.k8s.io", "sparkapplications", "create", "get", "delete"), cluster.Rule("sparkoperator.k8s.io", "sparkapplications/status", "get"),
	cluster.Rule("", "pods", "get", "list", "patch"), cluster.Rule("", "pods/log", "get"), cluster.Rule("", "events", "list", "watch"),
}

func kubeflowJob(name, spec string) string {
	return fmt.Sprintf(`{apiVersion: sparkoperator.k8s.io/v1beta2, kind: SparkApplication, metadata: {name: %s}, spec: {type: Scala, sparkVersion: 4.1.2,
  mainApplicationFile: "local:///opt/spark/examples/jars/spark-examples.jar", executor: {memory: 512m}, %s}}`, name, spec)
}

// script is a job whose driver is a shell, with no JVM to wait for.
func script(name, text string) string {
	return kubeflowJob(name, fmt.Sprintf(`mainClass: Main, image: bash,
  driver: {template: {spec: {containers: [{name: spark-kubernetes-driver, command: [bash, -c, %q]}]}}}`, text))
}

func runOperator(t *testing.T, ns *cluster.Namespace, manifest string) (log string, err error) {
	return runDAG(t, ns, kubeflowRights, cluster.Path("test", "e2e", "airflow", "dags"), "job", map[string]string{"namespace": ns.Name, "manifest": manifest})
}

func TestSparkKubernetesOperatorRunsPi(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)

	log, err := runOperator(t, ns, kubeflowJob("pi", `mainClass: org.apache.spark.examples.SparkPi, image: spark, driver: {memory: 512m, serviceAccount: spark}`))

	require.NoError(t, err)
	assert.Contains(t, log, "Pi is roughly 3.")
	ns.WaitForPods(t, "", 0)
	assert.Empty(t, ns.Kubectl(t, "get", string(kubeflowApp), "--output=name"))
}

func TestSparkKubernetesOperatorFailsWithTheJob(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ manifest, cause, log string }{
		// Airflow looks every ten seconds.
		"while it follows the log": {script("late", "sleep 25; echo the table is $((40+2)); exit 1"), "returned a failure", "the table is 42"},
		"before it looks":          {script("early", "echo the table is $((40+2)); exit 1"), "Spark Job Failed. Error stack: ", "the table is 42"},
		"that is refused":          {kubeflowJob("refused", "image: spark, driver: {}"), "Spark Job Failed. Error stack: ", "spec.mainClass"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log, err := runOperator(t, plane.Namespace(t), c.manifest)

			require.Error(t, err)
			assert.Contains(t, log, c.cause)
			assert.Contains(t, log, c.log)
		})
	}
}

func TestTheSensorFollowsKubeflowsKind(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	poke := startSensor(t, ns, kubeflowRights)
	for _, c := range []struct{ name, script, state, verdict, log string }{
		{"running", "sleep 600", "RUNNING", "waiting", ""},
		{"good", "echo all done", "COMPLETED", "success", "all done"},
		{"bad", "echo the table is missing; exit 1", "FAILED", "Spark application failed with state: FAILED", "the table is missing"},
	} {
		ns.Apply(t, script(c.name, c.script))
		ns.WaitForCurrentState(t, kubeflowApp, c.name, c.state)
		got := poke(c.name)
		assert.Equal(t, c.verdict, got.Verdict)
		assert.Contains(t, got.Log, c.log)
	}
}
