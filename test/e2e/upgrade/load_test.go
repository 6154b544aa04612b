//go:build cluster

package upgrade_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// load creates the objects of a recording, as if it had been made just now. Their UIDs are new,
// wherever they are mentioned.
func (q tenant) load(path string) {
	t := q.t
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err, "record it with %s, as docs/testing.md says", recordVariable)
	first, rest, _ := strings.Cut(string(content), "\n")
	var recording header
	require.NoError(t, json.Unmarshal([]byte(first), &recording))
	lines := slices.Collect(strings.Lines(shiftTimes(rest, time.Since(recording.RecordedAt))))

	var uids []string // Each old one is followed by its successor.
	parse := func(line string) *unstructured.Unstructured {
		object := &unstructured.Unstructured{}
		require.NoError(t, object.UnmarshalJSON([]byte(strings.NewReplacer(uids...).Replace(line))))
		return object
	}
	for _, line := range lines {
		object := parse(line)
		old := object.GetUID()
		q.create(object)
		uids = append(uids, string(old), string(object.GetUID()))
	}
	// A status can name an object that was created later.
	for _, line := range lines {
		object := parse(line)
		q.writeStatus(object)
		if object.GetKind() == "StatefulSet" {
			q.startPodsOf(object.GetName())
		}
	}
}

func (q tenant) create(object *unstructured.Unstructured) {
	t := q.t
	t.Helper()
	object.SetUID("")
	delete(object.Object, "status")
	if address, _, _ := unstructured.NestedString(object.Object, "spec", "clusterIP"); address != "None" {
		unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
		unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
	}
	// Kueue's webhook refuses a pod until its cache has the owner.
	cluster.Eventually(t, "the creation of "+object.GetName(), func() error { return plane.Client.Create(t.Context(), object) })
}

func (q tenant) writeStatus(object *unstructured.Unstructured) {
	t := q.t
	t.Helper()
	status, found := object.Object["status"]
	if !found {
		return
	}
	encoded, err := json.Marshal(status)
	require.NoError(t, err)
	patch := slices.Concat([]byte(`{"status":`), encoded, []byte(`}`))
	require.NoError(t, plane.Client.Status().Patch(t.Context(), object, client.RawPatch(types.MergePatchType, patch)))
}

// startPodsOf waits until a StatefulSet has made its pods from the stored template, and they are ready.
func (q tenant) startPodsOf(statefulSet string) {
	q.t.Helper()
	q.SetPolicy(cluster.Always(cluster.Ready))
	set := &appsv1.StatefulSet{}
	q.WaitFor(q.t, statefulSet, set, func() bool { return set.Status.ReadyReplicas == *set.Spec.Replicas })
}

const secondsLayout = "2006-01-02T15:04:05"

var wholeSeconds = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d`)

// shiftTimes keeps deadlines as far off as they were, however old the recording is.
func shiftTimes(text string, by time.Duration) string {
	return wholeSeconds.ReplaceAllStringFunc(text, func(match string) string {
		at, err := time.Parse(secondsLayout, match)
		if err != nil {
			return match
		}
		return at.Add(by).Format(secondsLayout)
	})
}
