//go:build cluster

// Package lifecycle_test runs SparkApplications on a real API server, with the
// test in the kubelet's place.
package lifecycle_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// ownOperatorLabel hides an application from the shared operator.
const ownOperatorLabel = "own-operator"

var (
	plane  *cluster.Cluster
	shared *cluster.Operator
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = cluster.Start(t, cluster.Options{Controllers: true, Schemes: []func(*runtime.Scheme) error{v1.AddToScheme}})
		shared = plane.StartOperator(t, cluster.OperatorOptions{Settings: map[string]string{
			"reconciler.labelSelector": "!" + ownOperatorLabel,
		}})
	})
}

var successfulHistory = []string{
	"Submitted", "DriverRequested", "DriverStarted", "DriverReady", "RunningHealthy", "Succeeded", "ResourceReleased",
}

// job is one application, in a namespace of its own unless it is made with in.
type job struct {
	t    *testing.T
	ns   *cluster.Namespace
	name string
	// app is what submit creates.
	app *v1.SparkApplication
}

// newJob marks the test as parallel and prepares an application named pi. The
// fields in spec, which is YAML, are added to a valid spec.
func newJob(t *testing.T, spec string) *job {
	t.Helper()
	t.Parallel()
	return jobIn(t, plane.Namespace(t), "pi", spec)
}

func jobIn(t *testing.T, ns *cluster.Namespace, name, spec string) *job {
	t.Helper()
	app := &v1.SparkApplication{
		TypeMeta:   metav1.TypeMeta{APIVersion: v1.GroupVersion.String(), Kind: v1.ApplicationKind},
		ObjectMeta: metav1.ObjectMeta{Namespace: ns.Name, Name: name},
		Spec: v1.ApplicationSpec{
			RuntimeVersions: v1.RuntimeVersions{SparkVersion: "4.1.0"},
			MainClass:       "org.apache.spark.examples.SparkPi",
			Jars:            "local:///opt/spark/examples/jars/spark-examples.jar",
			SparkConf: map[string]string{
				"spark.kubernetes.container.image":                        "apache/spark:{{SPARK_VERSION}}",
				"spark.kubernetes.authenticate.driver.serviceAccountName": cluster.WorkloadAccount,
			},
		},
	}
	require.NoError(t, yaml.Unmarshal([]byte(spec), &app.Spec))
	return &job{t: t, ns: ns, name: name, app: app}
}

func (j *job) submit() *job {
	j.t.Helper()
	require.NoError(j.t, plane.Client.Create(j.t.Context(), j.app))
	return j
}

// stored reads the application.
func (j *job) stored() *v1.SparkApplication {
	j.t.Helper()
	var app v1.SparkApplication
	require.NoError(j.t, j.ns.Get(j.name, &app))
	return &app
}

func (j *job) patch(mergePatch string) {
	j.t.Helper()
	j.ns.Patch(j.t, cluster.Application, j.name, mergePatch)
}

// reaches waits for a state to be the current one.
func (j *job) reaches(state string) cluster.Status {
	j.t.Helper()
	return j.ns.WaitForCurrentState(j.t, cluster.Application, j.name, state)
}

// ends waits for the application to be released, and returns the state before that.
func (j *job) ends() cluster.State {
	j.t.Helper()
	status := j.reaches("ResourceReleased")
	var last int64
	for key := range status.History {
		last = max(last, key)
	}
	return status.History[last-1]
}

func (j *job) driverName(attempt int) string { return j.name + "-" + strconv.Itoa(attempt) + "-driver" }

// driver waits for the driver of an attempt, and applies the steps to it.
func (j *job) driver(attempt int, steps ...cluster.Step) *corev1.Pod {
	j.t.Helper()
	if len(steps) == 0 {
		return j.ns.WaitForPod(j.t, j.driverName(attempt))
	}
	return j.ns.Set(j.t, j.driverName(attempt), steps...)
}

// runs makes the driver of an attempt ready and waits until the operator has seen it.
func (j *job) runs(attempt int) *corev1.Pod {
	j.t.Helper()
	driver := j.driver(attempt, cluster.Ready)
	j.reaches("RunningHealthy")
	return driver
}

// executor creates an executor as the driver would.
func (j *job) executor(driver *corev1.Pod, id int, steps ...cluster.Step) *corev1.Pod {
	j.t.Helper()
	return j.ns.AddExecutor(j.t, driver, id, steps...)
}

// deleted deletes the application and waits until it is gone.
func (j *job) deleted() {
	j.t.Helper()
	j.ns.Delete(j.t, cluster.Application, j.name)
	j.ns.WaitUntilGone(j.t, j.name, &v1.SparkApplication{})
}
