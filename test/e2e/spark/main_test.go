//go:build cluster

// Package spark_test runs real Spark under the operator, as the Helm chart installs it.
package spark_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	drivers   = "spark-role=driver"
	executors = "spark-role=executor"

	jobsJar  = "local:///opt/spark/examples/jars/spark-examples.jar"
	taskDone = "Finished task"
)

var plane *cluster.Cluster

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Pods: cluster.RealPods, KubeflowCRDs: true})
		plane.InstallChart(t, "firesteel", "workloadResources.namespaces.data={*}", "kubeflow.enabled=true", "kubeflow.serviceAccount.create=false")
	})
}

// newNamespace gives Spark only the chart's workload role, to prove that it is enough.
func newNamespace(t *testing.T) (*cluster.Namespace, *cluster.Recorder) {
	t.Helper()
	t.Parallel()
	name := "spark-" + rand.String(8)
	account := metav1.ObjectMeta{Namespace: name, Name: cluster.WorkloadAccount}
	for _, object := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}},
		&corev1.ServiceAccount{ObjectMeta: account},
		&rbacv1.RoleBinding{
			ObjectMeta: account,
			Subjects:   []rbacv1.Subject{{Kind: rbacv1.ServiceAccountKind, Namespace: name, Name: account.Name}},
			RoleRef:    rbacv1.RoleRef{Kind: "ClusterRole", Name: "spark-workload-clusterrole"},
		},
	} {
		require.NoError(t, plane.Client.Create(context.Background(), object))
	}
	ns := plane.ExistingNamespace(t, name)
	ns.WaitFor(t, "default", &corev1.ServiceAccount{}, nil)
	return ns, ns.Record(t)
}

// application returns a manifest with more lines of spec, and settings that keep Spark small and
// patient: a busy machine starts JVMs slowly.
func application(t *testing.T, name, spec string, conf map[string]string) string {
	t.Helper()
	all := map[string]string{
		"spark.kubernetes.container.image":                        "apache/spark:4.1.2",
		"spark.kubernetes.authenticate.driver.serviceAccountName": cluster.WorkloadAccount,
		"spark.executor.instances":                                "1",
		"spark.ui.enabled":                                        "false",
		"spark.network.timeout":                                   "600s",
		"spark.kubernetes.driver.requestTimeout":                  "120000",
		"spark.kubernetes.driver.connectionTimeout":               "120000",
	}
	maps.Copy(all, conf)
	encoded, err := json.Marshal(all)
	require.NoError(t, err)
	return fmt.Sprintf(`
apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: %s}
spec:
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf: %s%s`, name, encoded, spec)
}

func requireSuccess(t *testing.T, ns *cluster.Namespace, name string) cluster.Status {
	t.Helper()
	status, succeeded := ns.WaitForOutcome(t, name)
	require.True(t, succeeded, "%s went through %v", name, status.States())
	return status
}

func requirePi(t *testing.T, log string) {
	t.Helper()
	match := regexp.MustCompile(`Pi is roughly ([0-9.]+)`).FindStringSubmatch(log)
	require.NotNil(t, match, "the driver printed no result")
	pi, err := strconv.ParseFloat(match[1], 64)
	require.NoError(t, err)
	// With 100,000 points or more, this is over 19 standard deviations.
	require.InDelta(t, 3.14159, pi, 0.1)
}
