package metrics

import (
	"cmp"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// launchedState is the state that follows a launch.
var launchedState = map[lifecycle.Kind]lifecycle.State{lifecycle.Application: lifecycle.DriverRequested, lifecycle.Cluster: lifecycle.RunningHealthy}

// recordChange counts what one status write added, which may be several states.
func (m *Metrics) recordChange(kind *kinds.Kind, resource metav1.Object, before, after lifecycle.Status, now time.Time) {
	namespace := resource.GetNamespace()
	if len(before.History) == 0 && len(after.History) > 0 {
		m.discovery.WithLabelValues(kind.Title()).Observe(seconds(resource.GetCreationTimestamp().Time, now))
	}
	if admitted := since(after, lifecycle.ConditionAdmitted, true); !admitted.IsZero() && since(before, lifecycle.ConditionAdmitted, true).IsZero() {
		queued := cmp.Or(since(before, lifecycle.ConditionAdmitted, false), admitted)
		m.queueWait.WithLabelValues(kind.Title(), namespace).Observe(seconds(queued, admitted))
	}

	queue := cmp.Or(before.Queue, after.Queue)
	countUsage(m.requested, after.Usage.Requested.Plus(before.Usage.Requested, -1), namespace, queue)
	countUsage(m.reserved, after.Usage.Reserved.Plus(before.Usage.Reserved, -1), namespace, queue)
	history := after.History
	if after.Previous != nil {
		history = slices.Concat(after.Previous.History, history)
	}
	left := before.Current()
	for _, entry := range history {
		// Keys only ever count up, also across attempts.
		if left.State != "" && entry.Key <= left.Key {
			continue
		}
		m.transitions.WithLabelValues(kind.Title(), namespace, string(entry.State)).Inc()
		if left.State != "" {
			m.recordStep(kind, namespace, left, entry, after)
		}
		left = entry
	}
}

func countUsage(counter *prometheus.CounterVec, added lifecycle.Amounts, namespace, queue string) {
	for resource, seconds := range map[string]float64{"cores": added.Cores, "gib": added.GiB, "gpus": added.GPUs} {
		if seconds > 0 {
			counter.WithLabelValues(namespace, queue, resource).Add(seconds)
		}
	}
}

func (m *Metrics) recordStep(kind *kinds.Kind, namespace string, left, next lifecycle.Entry, status lifecycle.Status) {
	if next.State == lifecycle.ScheduledToRestart {
		m.restarts.WithLabelValues(namespace, string(left.State)).Inc()
	}
	m.stateTime.WithLabelValues(kind.Title(), string(left.State)).Observe(seconds(left.At, next.At))
	if left.State == lifecycle.Submitted && next.State == launchedState[kind.Rules()] {
		waits := []time.Time{left.At, since(status, lifecycle.ConditionAdmitted, true), since(status, lifecycle.ConditionSuspended, false)}
		m.launch.WithLabelValues(kind.Title()).Observe(seconds(slices.MaxFunc(waits, time.Time.Compare), next.At))
	}
}

// since is zero unless the condition is there with that value.
func since(status lifecycle.Status, kind lifecycle.ConditionType, value bool) time.Time {
	if condition, found := status.Condition(kind); found && condition.True == value {
		return condition.Since
	}
	return time.Time{}
}

// seconds is never negative: the two times may come from different clocks.
func seconds(from, to time.Time) float64 { return max(to.Sub(from).Seconds(), 0) }
