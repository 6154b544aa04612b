package kubernetes

import (
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	api "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/events"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/process"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/schedules"
)

func serveSchedules(parts operatorParts, running *process.Process) error {
	runs := parts.Served[slices.IndexFunc(parts.Served, func(kind *kinds.Served) bool { return kind.Kind == platform.RunKind })]
	store, err := schedules.New(parts.Connection, runs, parts.Settings)
	if err != nil {
		return err
	}
	kind := platform.ScheduleKind
	loop := parts.NewReconciler(Ports{Kind: kind.GroupKind(), Schedules: store, Reporter: events.NewReporter(parts.Publisher, kind.GroupVersionKind, parts.Settings)})
	running.Schedules, running.ReconcileSchedule = store.Queue, guard(loop.Reconcile, store.Begin, parts.Clock, parts.Connection.Log.With("kind", kind.Kind))
	running.WakeNamespace = func(namespace string) {
		store.WakeAll(namespace, func(*api.SparkSchedule) bool { return true })
		for _, kind := range parts.Served {
			kind.WakeAll(namespace, func(resource kinds.Resource) bool { return !kinds.Ended(resource) })
		}
	}
	return nil
}
