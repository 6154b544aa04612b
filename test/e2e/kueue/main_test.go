//go:build cluster

// Package kueue_test runs the operator against Kueue's real manager, with a fake kubelet.
package kueue_test

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
	"github.com/firesteel-operator/firesteel/test/internal/kueuetest"
	"github.com/firesteel-operator/firesteel/test/internal/queued"
)

const (
	app          = cluster.Application
	sparkCluster = cluster.SparkCluster

	suspend = "spec: {suspend: true}"
	resume  = "spec: {suspend: false}"
)

var (
	plane        *queued.Plane
	installKueue func()

	admitted  = queued.Is(kueue.WorkloadAdmitted)
	podsReady = queued.Is(kueue.WorkloadPodsReady)
	evicted   = queued.Is(kueue.WorkloadEvicted)
	pending   = queued.IsNot(kueue.WorkloadQuotaReserved)
)

func TestMain(m *testing.M) {
	cluster.Main(m, func(t cluster.TB) {
		plane = queued.StartPlane(t, cluster.Options{Controllers: true, KubeflowCRDs: true})
		installKueue = sync.OnceFunc(func() { plane.InstallKueueWith(t, kueuetest.Options{Kubeflow: kueuetest.KubeflowExternal}) })
	})
}

// tenant adds the questions that these tests keep asking.
type tenant struct {
	*queued.Tenant
	t *testing.T
}

// newTenant has no queue yet. Its pods become ready, and its drivers start their executors.
func newTenant(t *testing.T, options queued.Options) tenant {
	t.Helper()
	installKueue()
	q := tenant{plane.NewTenant(t, options), t}
	q.SetPolicy(playSpark(cluster.Always(cluster.Ready)))
	return q
}

// withRoom is a tenant whose queue has one plain flavor.
func withRoom(t *testing.T, cpus int64) tenant {
	t.Helper()
	q := newTenant(t, queued.Options{})
	q.addRoom(cpus)
	return q
}

func (q tenant) addRoom(cpus int64) {
	q.t.Helper()
	q.AddQueue(q.Flavor("plain", cpus, kueue.ResourceFlavorSpec{}))
}

// run submits a resource and waits until all its pods are ready.
func (q tenant) run(kind cluster.Kind, name string, changes ...string) *kueue.Workload {
	q.t.Helper()
	q.Submit(kind, name, changes...)
	return q.Workload(kind, name, admitted, podsReady)
}

func (q tenant) driver(name string) *corev1.Pod {
	q.t.Helper()
	return &q.WaitForPods(q.t, "spark-role=driver,spark.operator/spark-app-name="+name, 1)[0]
}

// finish lets an application's driver succeed, and waits until the application is cleaned up.
func (q tenant) finish(name string) cluster.Status {
	q.t.Helper()
	q.Set(q.t, q.driver(name).Name, cluster.Succeed)
	status := q.WaitForCurrentState(q.t, app, name, "ResourceReleased")
	require.Contains(q.t, status.States(), "Succeeded")
	return status
}

// waitsBecause waits until the Admitted condition is False and its message holds text.
func (q tenant) waitsBecause(kind cluster.Kind, name, text string) cluster.Status {
	q.t.Helper()
	return q.WaitForStatus(q.t, kind, name, "to wait because of "+text, func(s cluster.Status) bool {
		c := meta.FindStatusCondition(s.Conditions, "Admitted")
		return c != nil && c.Status == metav1.ConditionFalse && strings.Contains(c.Message, text)
	})
}

func (q tenant) staysWithoutPods() {
	q.t.Helper()
	cluster.Consistently(q.t, time.Second, "no pods", func() error {
		if pods := q.Pods(q.t, ""); len(pods) > 0 {
			return errors.New("there is " + pods[0].Name)
		}
		return nil
	})
}

// field returns a field of a resource as text, and "" if it is absent.
func (q tenant) field(kind cluster.Kind, name, path string) string {
	q.t.Helper()
	object := q.Object(kind, name)
	require.NoError(q.t, q.Get(name, object))
	value, found, err := unstructured.NestedFieldNoCopy(object.Object, strings.Split(path, ".")...)
	require.NoError(q.t, err)
	if !found {
		return ""
	}
	return fmt.Sprint(value)
}

// counts returns the size of each pod set.
func counts(workload *kueue.Workload) map[string]int32 {
	sizes := map[string]int32{}
	for _, set := range workload.Spec.PodSets {
		sizes[string(set.Name)] = set.Count
	}
	return sizes
}

func uids(pods []corev1.Pod) (all []types.UID) {
	for _, pod := range pods {
		all = append(all, pod.UID)
	}
	return all
}

func condition(workload *kueue.Workload, name string) metav1.Condition {
	if found := meta.FindStatusCondition(workload.Status.Conditions, name); found != nil {
		return *found
	}
	return metav1.Condition{}
}

func otherThan(old *kueue.Workload) func(*kueue.Workload) bool {
	return func(w *kueue.Workload) bool { return w.UID != old.UID }
}

// forBothKinds runs a test in parallel for each kind.
func forBothKinds(t *testing.T, test func(*testing.T, cluster.Kind)) {
	t.Parallel()
	for _, kind := range []cluster.Kind{app, sparkCluster} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			test(t, kind)
		})
	}
}
