//go:build cluster

package takeover_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// javaStatus is a status with the fields that the Java operator writes.
type javaStatus struct {
	Current  javaState            `json:"currentState"`
	History  map[string]javaState `json:"stateTransitionHistory"`
	Attempt  javaAttempt          `json:"currentAttemptSummary"`
	Previous *javaAttempt         `json:"previousAttemptSummary,omitempty"`
}

type javaState struct {
	Name         string          `json:"currentStateSummary"`
	Time         string          `json:"lastTransitionTime"`
	Message      string          `json:"message,omitempty"`
	DriverStatus json.RawMessage `json:"lastObservedDriverStatus,omitempty"`
}

type javaAttempt struct {
	Info    map[string]int64     `json:"attemptInfo"`
	History map[string]javaState `json:"stateTransitionHistory,omitempty"`
}

// statusOf is a history of states, all entered at one time, under keys from firstKey.
func statusOf(at time.Time, firstKey int, states ...string) javaStatus {
	status := javaStatus{History: map[string]javaState{}, Attempt: javaAttempt{Info: map[string]int64{"id": 0, "restartCounter": 0}}}
	for i, name := range states {
		// The trailing zeros would be lost if the time were parsed and written again.
		status.Current = javaState{Name: name, Time: at.UTC().Format("2006-01-02T15:04:05") + ".120000100Z", Message: "Stored " + name + "."}
		if name == "Failed" {
			status.Current.DriverStatus = json.RawMessage(`{"phase":"Failed","qosClass":"Burstable"}`)
		}
		status.History[strconv.Itoa(firstKey+i)] = status.Current
	}
	return status
}

// store creates a resource with the Java operator's finalizer and a status, and
// returns an owner reference to it as that operator writes one: not as controller.
func store(t *testing.T, ns *cluster.Namespace, kind cluster.Kind, name, spec string, status javaStatus) (owner string) {
	t.Helper()
	ns.Apply(t, fmt.Sprintf("{apiVersion: spark.apache.org/v1, kind: %s, metadata: {name: %s, finalizers: [%ss.spark.apache.org/finalizer]}, spec: {%s}}",
		kind, name, strings.ToLower(string(kind)), spec))
	object := ns.Object(kind, name)
	patch, err := json.Marshal(map[string]javaStatus{"status": status})
	require.NoError(t, err)
	require.NoError(t, plane.Client.Status().Patch(t.Context(), object, client.RawPatch(types.MergePatchType, patch)))
	return fmt.Sprintf("{apiVersion: spark.apache.org/v1, kind: %s, name: %s, uid: %s, blockOwnerDeletion: true}", kind, name, object.GetUID())
}

func storedStatus(t *testing.T, ns *cluster.Namespace, kind cluster.Kind, name string) (status javaStatus) {
	t.Helper()
	object := ns.Object(kind, name)
	require.NoError(t, ns.Get(name, object))
	text, err := json.Marshal(object.Object["status"])
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(text, &status))
	return status
}

func assertHistoryKept(t *testing.T, before, after map[string]javaState) {
	t.Helper()
	for key, state := range before {
		// The Java operator gives an entry without a message one of its own.
		state.Message = cmp.Or(state.Message, after[key].Message)
		assert.Equal(t, state, after[key], "history entry %s", key)
	}
}

// podsByName maps the name of each pod that is not terminating to its UID.
func podsByName(t *testing.T, ns *cluster.Namespace, selector string) map[string]types.UID {
	t.Helper()
	uids := map[string]types.UID{}
	for _, pod := range ns.Pods(t, selector) {
		if pod.DeletionTimestamp == nil {
			uids[pod.Name] = pod.UID
		}
	}
	return uids
}
