//go:build kubeflowpeer && cluster

package kubeflowpeer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const app = cluster.KubeflowApplication

// story is what happens to an application, whichever operator runs it. It ends with a look.
type story struct {
	Name, Spec string
	Steps      []step
}

type step struct {
	Name string
	do   func(*job)
}

// course is what an operator made of a story.
type course struct {
	Statuses []status
	Looks    []sight
	Events   []string
	Drivers  int
}

// sight is an application at rest.
type sight struct {
	Status  status            `json:"status"`
	Objects map[string]string `json:"objects"`
}

// job is an application under a test's hands.
type job struct {
	t        *testing.T
	plane    *cluster.Cluster
	ns       *cluster.Namespace
	resource *unstructured.Unstructured
	driver   *corev1.Pod
	seen     course
}

func newJob(t *testing.T, plane *cluster.Cluster, ns *cluster.Namespace, resource *unstructured.Unstructured) *job {
	resource.SetNamespace(ns.Name)
	require.NoError(t, plane.Client.Create(t.Context(), resource))
	return &job{t: t, plane: plane, ns: ns, resource: resource, driver: &corev1.Pod{}}
}

func (j *job) do(steps ...step) *job {
	for _, s := range steps {
		s.do(j)
	}
	return j
}

func (j *job) name() string { return j.resource.GetName() }

// status is empty once the application is gone.
func (j *job) status() status {
	current := j.ns.Object(app, j.name())
	require.NoError(j.t, client.IgnoreNotFound(j.ns.Get(j.name(), current)))
	return statusOf(j.t, current)
}

func observeStory(t *testing.T, on *side, s story) course {
	ns := on.namespaces[plain.Name]
	all := &unstructured.UnstructuredList{Object: tree{"apiVersion": group + "/v1beta2", "kind": "SparkApplicationList"}}
	changes, err := on.Client.Watch(t.Context(), all, client.InNamespace(ns.Name), client.MatchingFields{"metadata.name": s.Name})
	require.NoError(t, err)
	var stored []*unstructured.Unstructured
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for change := range changes.ResultChan() {
			if object, ok := change.Object.(*unstructured.Unstructured); ok {
				stored = append(stored, object)
			}
		}
	}()

	j := newJob(t, on.Cluster, ns, application(t, s.Name, s.Spec)).do(s.Steps...).do(look)
	changes.Stop()
	<-stopped
	for _, object := range stored {
		j.seen.Statuses = append(j.seen.Statuses, statusOf(t, object))
	}
	for _, event := range ns.Events(t, s.Name) {
		j.seen.Events = append(j.seen.Events, event.Type+" "+event.Reason)
	}
	return j.seen
}

// submitted waits for a new driver that the status names.
var submitted = step{"submitted", func(j *job) {
	cluster.Eventually(j.t, "a new driver of "+j.name(), func() error {
		now, pod := j.status(), &corev1.Pod{}
		if err := j.ns.Get(j.name()+"-driver", pod); err != nil {
			return err
		}
		if pod.UID == j.driver.UID || now.ApplicationState.State != "SUBMITTED" || now.SubmissionID != pod.Labels[group+"/submission-id"] {
			return fmt.Errorf("the status is %+v", now)
		}
		j.driver = pod
		return nil
	})
	j.seen.Drivers++
}}

var run = step{"run", func(j *job) { j.do(submitted, driver("runs", cluster.Ready), await("RUNNING")) }}

func driver(does string, change cluster.Step) step {
	return step{"driver " + does, func(j *job) { j.ns.Set(j.t, j.driver.Name, change) }}
}

func executor(id int, does string, change cluster.Step) step {
	return step{fmt.Sprint("executor ", id, " ", does), func(j *job) { j.ns.AddExecutor(j.t, j.driver, id, change) }}
}

// remove deletes the pod whose name is the driver's and the suffix, with no time to report an end.
func remove(suffix string) step {
	return step{"remove " + suffix, func(j *job) {
		require.NoError(j.t, j.plane.Client.Delete(j.t.Context(), j.ns.WaitForPod(j.t, j.driver.Name+suffix), client.GracePeriodSeconds(0)))
	}}
}

func patch(text string) step {
	return step{"patch " + text, func(j *job) { j.ns.Patch(j.t, app, j.name(), text) }}
}

func await(state string) step {
	return step{"await " + state, func(j *job) { j.ns.WaitForCurrentState(j.t, app, j.name(), state) }}
}

var gone = step{"gone", func(j *job) { j.ns.WaitUntilGone(j.t, j.name(), j.ns.Object(app, j.name())) }}

// rest is longer than either operator holds back a write.
const rest = 4 * time.Second

// look notes the status and what the application owns, once they have stopped changing.
var look = step{"look", func(j *job) {
	var last sight
	since := time.Now()
	cluster.Eventually(j.t, j.name()+" to rest", func() error {
		now := sight{j.status(), map[string]string{}}
		for _, object := range ownedBy(j.t, j.plane, j.resource) {
			now.Objects[object.GetKind()+" "+strings.Replace(object.GetName(), j.name(), "NAME", 1)] = "present"
		}
		// Kubeflow is in that state for as long as spark-submit runs.
		if encode(j.t, now) != encode(j.t, last) || now.Status.ApplicationState.State == "PENDING_RERUN" {
			last, since = now, time.Now()
		}
		if time.Since(since) < rest {
			time.Sleep(time.Second)
			return errors.New("it has just changed")
		}
		return nil
	})
	j.seen.Looks = append(j.seen.Looks, last)
}}
