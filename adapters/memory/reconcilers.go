package memory

import (
	"github.com/firesteel-operator/firesteel/app"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// newOperator builds the same loops that the operator runs, on the World's ports.
func (w *World) newOperator() operator {
	settings := plan.DefaultSettings()
	if w.options.Settings != nil {
		settings = *w.options.Settings
	}
	env := app.Environment{Reporter: w, Clock: w, Settings: func() plan.Settings { return settings }}
	if settings.ReleaseOnly = w.queueingOff; w.options.Queues != nil {
		env.Quota = w.Quota()
	}
	return operator{undisturbed: w.newUndisturbedLoop(env, settings), reconcilers: map[lifecycle.Kind]reconciler{
		lifecycle.Application: app.NewApplications(w.ApplicationStore(), w.Drivers(), env),
		lifecycle.Cluster:     app.NewClusters(w.ClusterStore(), w.Clusters(), env),
		scheduleKind:          scheduleLoop{app.NewSchedules(w.Schedules(), app.Environment{Reporter: w, Clock: schedules{w}}), w},
	}}
}

// SetQueueing restarts the operator with queueing on or off. The queues and their claims stay.
func (w *World) SetQueueing(on bool) {
	w.queueingOff = !on
	w.Crash()
}

// Queueing reports whether the operator asks for quota.
func (w *World) Queueing() bool { return w.options.Queues != nil && !w.queueingOff }
