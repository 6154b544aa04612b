//go:build cluster

package kubeflowinstall_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const apacheJob = `{apiVersion: spark.apache.org/v1, kind: SparkApplication, metadata: {name: pi}, spec: {
  mainClass: Pi, jars: "local:///pi.jar", runtimeVersions: {sparkVersion: 4.1.2}, sparkConf: {spark.kubernetes.container.image: spark}}}`

var kubeflowOn = map[string]string{"kubeflow.enabled": "true"}

// refusal returns the command that an operator prints as it refuses to start.
func refusal(t *testing.T, plane *cluster.Cluster, why string) string {
	t.Helper()
	operator := plane.StartOperator(t, cluster.OperatorOptions{Settings: kubeflowOn, NoWait: true})
	require.Equal(t, 1, operator.Wait(t))
	assert.Contains(t, operator.Log(), why)
	command := regexp.MustCompile(`(?m)^  kubectl .*$`).FindString(operator.Log())
	require.Contains(t, command, "deploy/kubeflow/crds")
	return command
}

func TestOneGroupIsNeededAndTheOtherKeepsNoNamespace(t *testing.T) {
	t.Parallel()
	plane := cluster.Start(t, cluster.Options{WithoutSparkCRDs: true})
	plane.Shell(t, refusal(t, plane, "is not installed"))

	own, ns := plane.Namespace(t), plane.Namespace(t)
	ns.SetPolicy(cluster.Always(cluster.Ready))
	plane.Kubectl(t, "label", "namespace", ns.Name, "spark=enabled")
	plane.StartOperator(t, cluster.OperatorOptions{
		Namespaces: []string{own.Name}, Settings: map[string]string{"kubeflow.enabled": "true", "namespace": own.Name, "watchedNamespaceSelector": "spark=enabled"},
	})
	ns.Apply(t, job("pi", cluster.WorkloadAccount, ""))
	ns.WaitForCurrentState(t, app, "pi", "RUNNING")
	plane.Kubectl(t, "label", "namespace", ns.Name, "spark-")
	ns.Set(t, "pi-driver", cluster.Succeed)
	ns.WaitForCurrentState(t, app, "pi", "COMPLETED")
	var record corev1.ConfigMap
	own.WaitFor(t, "spark-kubernetes-operator-namespaces", &record, func() bool { return len(record.Data) == 1 && record.Data["namespaces"] == "" })
}

func TestThePrintedCommandUpgradesKubeflowsOwnCRDs(t *testing.T) {
	t.Parallel()
	plane := cluster.Start(t, cluster.Options{WithoutSparkCRDs: true, CRDs: []string{cluster.JavaOperatorFiles(t, "kubeflow/crds")}})
	ns := plane.Namespace(t)
	ns.SetPolicy(cluster.Always(cluster.Succeed))
	ns.Apply(t, job("pi", cluster.WorkloadAccount, ""))

	plane.Shell(t, refusal(t, plane, "so it is Kubeflow's own"))
	plane.StartOperator(t, cluster.OperatorOptions{Settings: kubeflowOn})
	ns.WaitForCurrentState(t, app, "pi", "COMPLETED")
}

func TestAGroupThatComesLaterIsServedOnceItFits(t *testing.T) {
	t.Parallel()
	plane := cluster.Start(t, cluster.Options{})
	both, plain := plane.Namespace(t), plane.Namespace(t)
	both.SetPolicy(cluster.Always(cluster.Ready))
	plain.SetPolicy(cluster.Always(cluster.Succeed))
	operator := plane.StartOperator(t, cluster.OperatorOptions{Namespaces: []string{both.Name}, Settings: kubeflowOn})
	off := plane.StartOperator(t, cluster.OperatorOptions{Namespaces: []string{plain.Name}})
	watchUp := func(plural, up string) string {
		return `firesteel_watch_up{namespace="` + both.Name + `",resource="` + plural + `"} ` + up
	}

	step(t, "Apache's kinds are served alone", func(t *testing.T) {
		assert.Contains(t, operator.Log(), "kubectl apply -f deploy/kubeflow/crds/")
		both.Apply(t, apacheJob)
		both.WaitForCurrentState(t, cluster.Application, "pi", "RunningHealthy")
	})

	step(t, "a CRD that would drop the status is not used", func(t *testing.T) {
		ours, err := os.ReadFile(filepath.Join(cluster.KubeflowCRDs(), "sparkoperator.k8s.io_sparkapplications.yaml"))
		require.NoError(t, err)
		plane.Apply(t, strings.Replace(string(ours), " firesteel:\n", " other:\n", 1))
		waitForText(t, operator.Log, "lacks status.firesteel")
		waitForText(t, metricsOf(operator), watchUp("sparkapplications.sparkoperator.k8s.io", "0"), watchUp("sparkapplications", "1"))
		both.Apply(t, job("pi", cluster.WorkloadAccount, ""))
		plain.Apply(t, job("pi", cluster.WorkloadAccount, ""))
		assert.Empty(t, plane.Requests(t, operator.Identity).Where(func(r cluster.Request) bool { return r.Group == "sparkoperator.k8s.io" }).String())
	})

	step(t, "two jobs of one name are told apart", func(t *testing.T) {
		plane.Kubectl(t, "apply", "-f", cluster.KubeflowCRDs())
		both.WaitForCurrentState(t, app, "pi", "RUNNING")
		resources := func(kind string) string {
			return `firesteel_resources{kind="` + kind + `",namespace="` + both.Name + `",state="RunningHealthy"} 1`
		}
		waitForText(t, metricsOf(operator), resources("SparkApplication"), resources(string(app)), watchUp("sparkapplications.sparkoperator.k8s.io", "1"))
		both.Set(t, "pi-driver", cluster.Succeed)
		both.WaitForCurrentState(t, app, "pi", "COMPLETED")
		both.WaitForCurrentState(t, cluster.Application, "pi", "RunningHealthy")
	})

	step(t, "with the setting off nothing is asked about them", func(t *testing.T) {
		plain.Apply(t, apacheJob)
		plain.WaitForOutcome(t, "pi")
		requests := plane.Requests(t, off.Identity)
		assert.NotEmpty(t, requests.Writes())
		assert.NotContains(t, requests.String(), "sparkoperator")
		assert.NotContains(t, requests.String(), "podgroups")
		assert.NotContains(t, metricsOf(off)(), "spark_application")
	})
}
