package memory

import (
	"github.com/firesteel-operator/firesteel/app"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// newReconcilers builds the same loops that the operator runs, on the World's ports.
func (w *World) newReconcilers() map[lifecycle.Kind]reconciler {
	settings := plan.DefaultSettings()
	if w.options.Settings != nil {
		settings = *w.options.Settings
	}
	env := app.Environment{Reporter: w, Clock: w, Settings: func() plan.Settings { return settings }}
	if settings.Queueing = w.options.Queues != nil; settings.Queueing {
		env.Quota = w.Quota()
	}
	return map[lifecycle.Kind]reconciler{
		lifecycle.Application: app.NewApplications(w.ApplicationStore(), w.Drivers(), env),
		lifecycle.Cluster:     app.NewClusters(w.ClusterStore(), w.Clusters(), env),
	}
}
