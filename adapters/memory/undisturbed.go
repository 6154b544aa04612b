package memory

import (
	"context"

	"github.com/firesteel-operator/firesteel/app"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// This file holds what Script.Undisturbed leaves out. The rules decide from what is there, not from what has
// changed, so an operator that looks less often decides the same.

// newUndisturbedLoop builds the loop without the ports' extensions that guard against users, nodes and crashes.
func (w *World) newUndisturbedLoop(env app.Environment, settings plan.Settings) reconciler {
	// Its driver never goes missing, so there is no reason to come back and look.
	settings.MissingDriverInterval, settings.MissingDriverGrace = 0, Forever
	env.Settings = func() plan.Settings { return settings }
	return app.NewApplications(undisturbedStore{w.ApplicationStore(), store{w}, w}, undisturbedDrivers{w.Drivers(), w}, env)
}

type undisturbedStore struct {
	ports.ApplicationStore
	ports.QueueLabeller
	w *World
}

// SaveStatus writes in place, since no cache holds the version before.
func (s undisturbedStore) SaveStatus(_ context.Context, resource ports.Resource, status lifecycle.Status) (string, error) {
	r := s.w.current(Ref{resource.Kind, resource.Key})
	if r == nil || r.resource.Version != resource.Version {
		return "", errChanged
	}
	s.w.writes++
	s.w.saveStatus(r.owner, r, &status, true)
	return r.resource.Version, nil
}

type undisturbedDrivers struct {
	ports.Drivers
	w *World
}

// Pods has no Metadata, and so vouches for whose the pods are.
func (d undisturbedDrivers) Pods(_ context.Context, resource ports.Resource, _ ports.Freshness) ([]lifecycle.Pod, error) {
	pods := d.w.ownerWith(Ref{resource.Kind, resource.Key}, resource.UID).copyPods()
	for i := range pods {
		pods[i].Metadata = nil
	}
	return pods, nil
}

// overlooks reports whether a change to an undisturbed owner's pods needs no reconcile.
func (o *owner) overlooks(verb string) bool {
	// Its quota is held until the executors have followed their driver.
	return verb != "gone" && (verb != "ended" || o.workload != nil && len(o.pods) > 1)
}
