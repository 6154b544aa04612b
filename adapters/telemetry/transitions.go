package telemetry

import (
	"maps"
	"slices"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
)

// launchedState is the state that follows a launch.
var launchedState = map[string]string{v1.ApplicationKind: "DriverRequested", v1.ClusterKind: "RunningHealthy"}

// recordChange counts what one status write added, which may be several states.
func (m *Metrics) recordChange(kind string, resource metav1.Object, before, after *v1.Status, now time.Time) {
	namespace := resource.GetNamespace()
	if before.CurrentState == nil && after.CurrentState != nil {
		m.discovery.WithLabelValues(kind).Observe(seconds(resource.GetCreationTimestamp().Time, now))
	}

	left := before.CurrentState
	for _, state := range added(before, after) {
		m.transitions.WithLabelValues(kind, namespace, state.Summary()).Inc()
		if left != nil {
			m.recordStep(kind, namespace, *left, state, after)
		}
		left = &state
	}
}

func (m *Metrics) recordStep(kind, namespace string, left, next v1.State, status *v1.Status) {
	if next.Summary() == "ScheduledToRestart" {
		m.restarts.WithLabelValues(namespace, left.Summary()).Inc()
	}
	from, fromKnown := entered(left)
	to, toKnown := entered(next)
	if !fromKnown || !toKnown {
		return
	}
	m.stateTime.WithLabelValues(kind, left.Summary()).Observe(seconds(from, to))
	if left.Summary() != "Submitted" || next.Summary() != launchedState[kind] {
		return
	}
	m.launch.WithLabelValues(kind).Observe(seconds(from, to))
}

// added returns the new states in order. History keys only ever count up, also across attempts.
func added(before, after *v1.Status) []v1.State {
	last := int64(-1)
	for key := range numbered(before.StateTransitionHistory) {
		last = max(last, key)
	}
	all := numbered(after.StateTransitionHistory)
	if previous := after.PreviousAttemptSummary; previous != nil {
		maps.Copy(all, numbered(previous.StateTransitionHistory))
	}
	var states []v1.State
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if key > last {
			states = append(states, all[key])
		}
	}
	return states
}

func numbered(history map[string]v1.State) map[int64]v1.State {
	states := make(map[int64]v1.State, len(history))
	for key, state := range history {
		if number, err := strconv.ParseInt(key, 10, 64); err == nil {
			states[number] = state
		}
	}
	return states
}

func entered(state v1.State) (at time.Time, known bool) {
	at, err := time.Parse(time.RFC3339Nano, state.LastTransitionTime)
	return at, err == nil
}

// seconds is never negative: the two times may come from different clocks.
func seconds(from, to time.Time) float64 { return max(to.Sub(from).Seconds(), 0) }
