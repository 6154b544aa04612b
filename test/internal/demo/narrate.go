//go:build cluster

package demo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func (s *Stage) narrate(t cluster.TB) {
	s.Namespace.OnPodChange(t, func(pod *corev1.Pod, gone bool) {
		phase := string(pod.Status.Phase)
		if gone {
			phase = "deleted"
		}
		s.tell(string(pod.UID), fmt.Sprintf("    pod %s: %s", pod.Name, phase))
	})
	ctx, cancel := context.WithCancel(context.Background())
	t.Cleanup(cancel)
	for _, kind := range []cluster.Kind{cluster.Application, cluster.SparkCluster} {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(s.Namespace.Object(kind+"List", "").GroupVersionKind())
		watcher, err := s.Cluster.Client.Watch(ctx, list, client.InNamespace(s.Namespace.Name))
		require.NoError(t, err)
		go func() {
			for event := range watcher.ResultChan() {
				if object, ok := event.Object.(*unstructured.Unstructured); ok {
					s.tellStates(object)
				}
			}
		}()
	}
}

// CatchUp tells what the watch has not yet delivered about an application, so that a show's next
// words do not come before it.
func (s *Stage) CatchUp(name string) {
	object := s.Namespace.Object(cluster.Application, name)
	if s.Namespace.Get(name, object) == nil {
		s.tellStates(object)
	}
}

// tellStates reads the history, because one write can hold several transitions.
func (s *Stage) tellStates(object *unstructured.Unstructured) {
	status, err := cluster.StatusOf(object)
	if err != nil {
		s.Say("%s: cannot read its status: %v", object.GetName(), err)
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	uid := string(object.GetUID())
	for _, key := range slices.Sorted(maps.Keys(status.History)) {
		if last, told := s.toldStates[uid]; !told || key > last {
			message, _, _ := strings.Cut(status.History[key].Message, "\n")
			s.Say("  %s: %-18s %s", object.GetName(), status.History[key].Name, message)
			s.toldStates[uid] = key
		}
	}
}

// tell says a line unless it is the last thing said about that subject.
func (s *Stage) tell(subject, line string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.told[subject] != line {
		s.told[subject] = line
		s.Say("%s", line)
	}
}
