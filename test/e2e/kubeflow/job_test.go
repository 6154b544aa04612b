//go:build cluster

package kubeflow_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/kubeflow/v1beta2"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// job is one SparkApplication of a test.
type job struct {
	*cluster.Namespace
	t    *testing.T
	name string
}

// submitJob creates one. Each line of more is a field of its spec.
func submitJob(t *testing.T, ns *cluster.Namespace, name string, more ...string) job {
	t.Helper()
	ns.Apply(t, fmt.Sprintf(`
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: %s}
spec:
  type: Scala
  sparkVersion: 4.1.2
  image: spark
  mainClass: org.apache.spark.examples.SparkPi
  mainApplicationFile: local:///opt/spark/examples/jars/spark-examples.jar
  driver: {serviceAccount: spark}
  executor: {}
  %s
`, name, strings.Join(more, "\n  ")))
	return job{ns, t, name}
}

func (j job) driver() string { return j.name + "-driver" }

func (j job) edit(spec string) {
	j.t.Helper()
	j.Patch(j.t, cluster.KubeflowApplication, j.name, `{"spec":`+spec+`}`)
}

func (j job) await(what string, check func(*v1beta2.SparkApplication) bool) *v1beta2.SparkApplication {
	j.t.Helper()
	object, app := j.Object(cluster.KubeflowApplication, j.name), &v1beta2.SparkApplication{}
	cluster.Eventually(j.t, j.name+" "+what, func() error {
		if err := j.Get(j.name, object); err != nil {
			return err
		}
		if app = typed(j.t, object); !check(app) {
			return fmt.Errorf("it is %+v, with the finalizers %v", app.Status.ApplicationState, app.Finalizers)
		}
		return nil
	})
	return app
}

func typed(t *testing.T, object *unstructured.Unstructured) *v1beta2.SparkApplication {
	t.Helper()
	app := &v1beta2.SparkApplication{}
	require.NoError(t, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, app))
	return app
}

// is waits for a state that the operator has written for the current spec.
func (j job) is(state string) v1beta2.SparkApplicationStatus {
	j.t.Helper()
	return j.await("is "+state, func(app *v1beta2.SparkApplication) bool {
		return app.Status.ApplicationState.State == state && app.Status.ObservedGeneration == app.Generation
	}).Status
}

// rests is is, once the operator has let go of the application.
func (j job) rests(state string) *v1beta2.SparkApplication {
	j.t.Helper()
	j.is(state)
	return j.await("has no finalizer", func(app *v1beta2.SparkApplication) bool { return len(app.Finalizers) == 0 })
}

// nextDriver waits for a driver other than the given one.
func (j job) nextDriver(former types.UID) *corev1.Pod {
	j.t.Helper()
	pod := &corev1.Pod{}
	j.WaitFor(j.t, j.driver(), pod, func() bool { return pod.UID != former })
	return pod
}

// watchStates returns a function that waits until the states since this call are the given ones.
func watchStates(t *testing.T, ns *cluster.Namespace) (passed func(states string)) {
	t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(v1beta2.GroupVersion.WithKind(v1beta2.ApplicationKind + "List"))
	watcher, err := plane.Client.Watch(context.Background(), list, client.InNamespace(ns.Name))
	require.NoError(t, err)
	t.Cleanup(watcher.Stop)
	var seen []string
	return func(states string) {
		t.Helper()
		cluster.Eventually(t, "the states "+states, func() error {
			for {
				select {
				case event := <-watcher.ResultChan():
					seen = slices.Compact(append(seen, typed(t, event.Object.(*unstructured.Unstructured)).Status.ApplicationState.State))
				default:
					if got := strings.TrimSpace(strings.Join(seen, " ")); got != states {
						return fmt.Errorf("they were %s", got)
					}
					return nil
				}
			}
		})
	}
}
