package kubernetes

import (
	"slices"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/events"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/process"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/schedules"
)

// serveSchedules serves the schedules of each kind that is served.
func serveSchedules(parts operatorParts, running *process.Process) error {
	var stores []*schedules.Schedules
	for _, kind := range registry.Schedules {
		at := slices.IndexFunc(parts.Served, func(served *kinds.Served) bool { return served.Kind == kind.Runs })
		if at < 0 {
			continue
		}
		store, err := schedules.New(parts.Connection, kind, parts.Served[at], parts.Settings)
		if err != nil {
			return err
		}
		loop := parts.NewReconciler(Ports{Kind: kind.GroupKind(), Schedules: store, Reporter: events.NewReporter(parts.Publisher, kind.GroupVersionKind, parts.Settings)})
		reconcile := guard(loop.Reconcile, store.Begin, parts.Clock, parts.Connection.Log.With("kind", kind.Title()))
		stores, running.Schedules = append(stores, store), append(running.Schedules, process.Schedules{Title: kind.Title(), Queue: store.Queue, Reconcile: reconcile})
	}
	running.WakeNamespace = func(namespace string) {
		for _, store := range stores {
			store.WakeAll(namespace, func(scheduled.Schedule) bool { return true })
		}
		for _, kind := range parts.Served {
			kind.WakeAll(namespace, func(resource kinds.Resource) bool { return !kube.IsAbridged(resource) })
		}
	}
	return nil
}
