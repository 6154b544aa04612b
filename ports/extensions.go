package ports

//go:generate go tool mockgen -source=extensions.go -destination=../mocks/extensions.go -package=mocks

import (
	"context"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/orphan"
	"github.com/firesteel-operator/firesteel/domain/slots"
)

// Redactor extends a Store whose specs can hold secrets. The loop passes the text of every error
// and claim through it before the rules see them, since they shorten text and compare it with what is stored.
type Redactor interface {
	// Redact hides the secrets of the resource that has this name. The same text gives the same result.
	Redact(key Key, text string) string
}

// These serve systems in which things can outlive their resource, or be restored without it.
// The loop uses each if the adapter of the port that it extends has its methods.

// Finder extends a Store. The loop looks for orphans only if the store is one.
type Finder interface {
	// LiveUID returns the UID of the resource that has this name, whichever
	// operator serves it, or nothing if there is none.
	LiveUID(ctx context.Context, key Key) (string, error)
}

// EndRecorder extends an ApplicationStore.
type EndRecorder interface {
	// RecordEnd makes Policy.EndRecorded true, and FailureRecorded for that outcome, also of a copy
	// of the application that lacks its status. It checks and returns the version as SaveStatus does.
	RecordEnd(ctx context.Context, resource Resource, outcome lifecycle.State) (version string, err error)
}

// DormancyKeeper extends an EndRecorder that keeps little of a dormant application. The loop
// calls Get for one only once its dormancy is over, and Get may then read it live.
type DormancyKeeper interface {
	// Dormant returns what application.Dormant has said of the cached application. It makes no request.
	Dormant(key Key) (_ DormantApplication, dormant bool)
}

// DormantApplication is what such a store keeps.
type DormantApplication struct {
	application.Dormancy
	// Resource needs no more than a kind, a key and a UID.
	Resource  Resource
	CreatedAt time.Time
}

// EndForgetter extends an EndRecorder whose applications rerun on an edit.
type EndForgetter interface {
	// ForgetEnd undoes RecordEnd. It checks and returns the version as SaveStatus does.
	ForgetEnd(ctx context.Context, resource Resource) (version string, err error)
}

// Exposer extends Drivers whose applications have Exposes or Companions in their policy. Both methods are safe to repeat.
type Exposer interface {
	// Expose creates what stands in front of the attempt's driver, and replaces what an earlier
	// attempt left. It tries every object, and beside an error describes those that exist.
	Expose(ctx context.Context, resource Resource) (lifecycle.Exposure, error)
	// Withdraw deletes those of Status.Companions that belong to the application or to its driver.
	Withdraw(ctx context.Context, resource Resource) error
}

// Custodian extends Drivers. An adapter that gives pods their Metadata must be one,
// and its Launch puts our finalizer on the driver.
type Custodian interface {
	// Adopt makes a driver the application's, and gives it the finalizer unless it is terminating.
	// It fails with plan.ErrConflict if the pod is gone or has another owner.
	Adopt(ctx context.Context, resource Resource, driver lifecycle.Pod) error
	// DropFinalizers takes our finalizer off pods, by UID. A pod that is gone is
	// success. The resource may have no more than a kind and a key.
	DropFinalizers(ctx context.Context, resource Resource, pods []lifecycle.Pod) error
}

// Abandoner extends Drivers whose Launch creates objects ahead of the driver, and keeps them for its next try.
type Abandoner interface {
	// AbandonLaunch deletes those that no driver has taken over. It is safe to repeat.
	AbandonLaunch(ctx context.Context, resource Resource) error
}

// Orphans extends Quota. Its methods go by name, since the resource may be gone.
type Orphans interface {
	// Claimant returns who made the claim of this name. It may be stale.
	Claimant(ctx context.Context, kind lifecycle.Kind, key Key) (orphan.Claimant, error)
	// NamedPods reads live all pods that carry this name, whoever owns them.
	NamedPods(ctx context.Context, kind lifecycle.Kind, key Key) ([]lifecycle.Pod, error)
	// ReleaseOrphan frees the quota and removes the claim, if it is still this claimant's.
	ReleaseOrphan(ctx context.Context, kind lifecycle.Kind, key Key, claimant orphan.Claimant) error
}

// LogReader extends Drivers.
type LogReader interface {
	// Log returns the end of the log of a container that has ended, bounded and free of secrets.
	// A failed driver's outcome waits for it, so it gives up within seconds.
	Log(ctx context.Context, resource Resource, pod lifecycle.Pod, container string) (string, error)
}

// ExecutorWatcher extends Drivers that see each change of a pod. Spark deletes a failed executor
// before a reconcile may have seen it.
type ExecutorWatcher interface {
	// Sightings returns what was seen since the application's driver appeared. It makes no request,
	// and may forget, as at a restart. application.ExecutorFailure says which pods have failed.
	Sightings(ctx context.Context, resource Resource) lifecycle.Sightings
}

// Gatekeeper extends Quota. An adapter that gives pods their Quota needs one. Its Claim
// gives Name, Slots, Priority and Extensions, and its Orphans cover the extensions too.
// Each method tries all that it is given.
type Gatekeeper interface {
	// AssignSlots gives each pod the name of its claim, and lifts its gate with that claim's
	// placement. It fails with plan.ErrConflict if a pod has changed since it was read.
	AssignSlots(ctx context.Context, resource Resource, assignments []slots.Assignment) error
	// LiftGates lets pods run without a slot. The resource may have no more than a kind and a key.
	LiftGates(ctx context.Context, resource Resource, pods []lifecycle.Pod) error
	// EvictPods deletes pods by UID, with their grace period. A pod that is gone is success.
	EvictPods(ctx context.Context, resource Resource, pods []lifecycle.Pod) error
	// ChangeExtensions fails with plan.ErrConflict if one has changed since it was read.
	ChangeExtensions(ctx context.Context, resource Resource, changes []slots.Change) error
	// ReleaseExtensions removes them all. It trusts no cache.
	ReleaseExtensions(ctx context.Context, resource Resource) error
}

// DefaultsConfirmer extends an ApplicationStore whose applications inherit from defaults.
type DefaultsConfirmer interface {
	// ConfirmDefaults checks with a live read that the application's defaults
	// have this digest, and fails with plan.ErrConflict if they do not.
	ConfirmDefaults(ctx context.Context, resource Resource, digest string) error
}
