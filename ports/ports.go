// Package ports declares what the loop in package app needs from the world.
//
// No method waits for anything to happen, and every one is safe to repeat.
// Errors wrap one of the classes in package plan. Their text reaches status
// and events, so it holds no secrets, unless the store is a [Redactor].
// Returned slices and maps are never written to by the caller. Every method
// changes only what the resource owns, unless it says otherwise.
package ports

//go:generate go tool mockgen -source=ports.go -destination=../mocks/ports.go -package=mocks

import (
	"context"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Store writes to resources of one kind. Each method but Delete fails with
// plan.ErrConflict if the resource has changed or gone since it was read.
type Store interface {
	// Verify checks with a live read that the resource is still current.
	Verify(ctx context.Context, resource Resource) error
	// SaveStatus stores the status, and returns the resource's new version. It
	// checks the version even if the status is unchanged.
	SaveStatus(ctx context.Context, resource Resource, status lifecycle.Status) (version string, err error)
	// SetFinalizer adds or drops our finalizer, and returns the new version.
	SetFinalizer(ctx context.Context, resource Resource, present bool) (version string, err error)
	// Delete deletes the resource with this UID, if it is still there.
	Delete(ctx context.Context, resource Resource) error
}

// ApplicationStore holds SparkApplications.
type ApplicationStore interface {
	Store
	// Get may return a stale copy. Of an application that has ended, only the
	// metadata, timeouts and retention in the policy are read.
	Get(ctx context.Context, key Key) (resource Resource, policy application.Policy, found bool, err error)
}

// ClusterStore holds SparkClusters.
type ClusterStore interface {
	Store
	// Get may return a stale copy.
	Get(ctx context.Context, key Key) (resource Resource, policy cluster.Policy, found bool, err error)
}

// Drivers runs the pods of applications.
type Drivers interface {
	// Pods returns the application's drivers, of any attempt, and their
	// executors, also those whose driver (Status.Driver) is gone. A Custodian
	// returns all pods that carry the name, and leaves it to the rules whose they are.
	Pods(ctx context.Context, resource Resource, freshness Freshness) ([]lifecycle.Pod, error)
	// Launch creates the driver of Status.Launch, then what it needs. An
	// object that exists is success only for the same owner and attempt. It
	// fails with plan.ErrConflict if the spec is no longer of
	// resource.Generation. If a later object fails, it returns the driver too.
	Launch(ctx context.Context, resource Resource) (lifecycle.Driver, error)
	// FinishLaunch creates what an existing driver still lacks. It never
	// creates a pod.
	FinishLaunch(ctx context.Context, resource Resource, driver lifecycle.Driver) error
	// DeletePods deletes pods by UID, with no grace period if forced. A pod
	// that is gone is success. What a driver owns follows it. It drops no finalizer.
	DeletePods(ctx context.Context, resource Resource, pods []lifecycle.Pod, force bool) error
}

// Clusters runs the objects of clusters.
type Clusters interface {
	// Objects returns what exists of the cluster. InShape is judged against
	// the placement in Status.Launch, and may be false when unknown.
	Objects(ctx context.Context, resource Resource, freshness Freshness) (cluster.Objects, error)
	// Apply creates or repairs every object, the master before the workers,
	// with the placement in Status.Launch. It writes only what differs. It
	// fails with plan.ErrConflict if the spec is no longer of
	// resource.Generation.
	Apply(ctx context.Context, resource Resource) error
	// Delete deletes one part, even if the spec is invalid. A part that is
	// gone, or that belongs to someone else, is success.
	Delete(ctx context.Context, resource Resource, part Part) error
}

// Quota holds claims in a queue. While queueing is off, only Claim, Finish and Release
// are called, and only for a resource whose status names a queue.
type Quota interface {
	// Claim returns the claim that this resource owns. With no queueing
	// system installed there is none, and Request says so.
	Claim(ctx context.Context, resource Resource, freshness Freshness) (quota.Claim, error)
	// Request creates the claim, or brings it in line with the demand. Of a
	// claim with a reservation it changes only the guard and, where the queue
	// allows that, the priority class. It fails with plan.ErrRejected only if
	// the queue will never take this demand.
	Request(ctx context.Context, resource Resource, demand quota.Demand) error
	// Placement reads the admission live. It fails with plan.ErrConflict
	// unless the claim is usable and still reserves the demand's pods, and with
	// plan.ErrRejected if the admission contradicts itself.
	Placement(ctx context.Context, resource Resource, demand quota.Demand) (quota.Placement, error)
	// ReportPodsReady tells the queue that the pods are up. It does nothing to
	// a claim that is no longer usable.
	ReportPodsReady(ctx context.Context, resource Resource) error
	// Yield gives up the reservation of an evicted claim and keeps its place
	// in the queue. It does nothing to any other claim.
	Yield(ctx context.Context, resource Resource) error
	// Finish frees the quota and keeps the claim as a record. It does nothing
	// if there is no claim.
	Finish(ctx context.Context, resource Resource, succeeded bool) error
	// Release frees the quota and removes the claim. It trusts no cache: after
	// success there is no claim.
	Release(ctx context.Context, resource Resource) error
}

// Reporter tells people what happened. It never blocks and never fails.
type Reporter interface {
	Publish(resource Resource, event plan.Event)
}

// Clock tells the time.
type Clock interface {
	Now() time.Time
}
