//go:build cluster

package spark_test

import (
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// runKubeflowPi applies a file with some words replaced, and returns the executor that Spark created.
func runKubeflowPi(t *testing.T, path, name string, replacements ...string) *corev1.Pod {
	t.Helper()
	ns, pods := newNamespace(t)
	var executor atomic.Pointer[corev1.Pod]
	ns.OnPodChange(t, func(pod *corev1.Pod, _ bool) {
		if pod.Labels["spark-role"] == "executor" {
			executor.Store(pod.DeepCopy())
		}
	})
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	ns.Apply(t, strings.NewReplacer(replacements...).Replace(string(text)))
	status := ns.WaitForStatus(t, cluster.KubeflowApplication, name, "an end", func(status cluster.Status) bool {
		return status.Kubeflow.ApplicationState.State == "COMPLETED" || status.Kubeflow.ApplicationState.State == "FAILED"
	})
	require.Equal(t, "COMPLETED", status.Kubeflow.ApplicationState.State, status.Kubeflow.ApplicationState.ErrorMessage)
	requirePi(t, pods.Logs(t, drivers)[0])
	require.Contains(t, pods.Logs(t, executors)[0], taskDone)
	assert.Equal(t, status.Kubeflow.SubmissionID, executor.Load().Labels["sparkoperator.k8s.io/submission-id"])
	return executor.Load()
}

func TestKubeflowsPiExamplesRun(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"spark-pi", "spark-pi-python"} {
		t.Run(name, func(t *testing.T) {
			runKubeflowPi(t, cluster.JavaOperatorFiles(t, "kubeflow/examples/"+name+".yaml"), name,
				"  namespace: default\n", "", "spark-operator-spark", cluster.WorkloadAccount, `"5000"`, `"2"`,
				"  driver:\n", "  sparkConf: {spark.network.timeout: 600s, spark.python.authenticate.socketTimeout: 300s}\n  driver:\n")
		})
	}
}

func TestRealSparkGivesExecutorsWhatKubeflowsWebhookDid(t *testing.T) {
	executor := runKubeflowPi(t, cluster.Path("examples", "kubeflow", "pi-pod-fields.yaml"), "pi-pod-fields",
		"  volumes:\n", "  sparkConf: {spark.network.timeout: 600s, spark.executorEnv.TZ: loser}\n  volumes:\n",
		"    instances: 2\n", "    terminationGracePeriodSeconds: 7\n    initContainers: [{name: first, image: busybox, command: ['true']}]\n    hostAliases: [{ip: 192.0.2.1, hostnames: [db]}]\n")

	var zones []string
	for _, variable := range executor.Spec.Containers[0].Env {
		if variable.Name == "TZ" {
			zones = append(zones, variable.Value)
		}
	}
	assert.Equal(t, []string{"UTC"}, zones)
	assert.EqualValues(t, 7, *executor.Spec.TerminationGracePeriodSeconds)
	assert.Equal(t, "first", executor.Spec.InitContainers[0].Name)
	assert.Len(t, executor.Spec.HostAliases, 1)
	assert.Contains(t, executor.Spec.Tolerations, corev1.Toleration{Key: "spot", Operator: "Exists", Effect: "NoSchedule"})
	assert.Contains(t, executor.Spec.Containers[0].Env, corev1.EnvVar{Name: "SPARK_LOCAL_DIRS", Value: "/scratch"})
}
