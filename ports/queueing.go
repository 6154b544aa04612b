package ports

//go:generate go tool mockgen -source=queueing.go -destination=../mocks/queueing.go -package=mocks

import (
	"context"

	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/slots"
)

// InterimReporter extends Quota. Without it, a driver that asks for no executor never counts as ready.
type InterimReporter interface {
	// ReportInterim sets Claim.Interim. It does nothing to a claim that is not usable, or whose pods were reported ready.
	ReportInterim(ctx context.Context, resource Resource, readiness quota.Readiness) error
}

// DefaultQueues extends Quota. It is used only beside a store that is a QueueLabeller.
type DefaultQueues interface {
	// HasDefaultQueue reports whether the resource's namespace has a queue named quota.Default.
	// It is asked about every unqueued start, so it should read a cache.
	HasDefaultQueue(ctx context.Context, resource Resource) (bool, error)
}

// QueueLabeller extends a Store.
type QueueLabeller interface {
	// LabelQueue makes the resource's demand name this queue. It checks and returns the version as SaveStatus does.
	LabelQueue(ctx context.Context, resource Resource, queue string) (version string, err error)
}

// Dispatcher extends Quota for resources under MultiKueue. Each method does nothing where there is no such claim as it needs.
type Dispatcher interface {
	// NoteWorker copies Claim.Dispatch.Worker to Noted, where it lasts as long as the reservation.
	NoteWorker(ctx context.Context, resource Resource) error
	// Recall evicts a manager's claim that has a reservation, with the reason quota.Recalled.
	Recall(ctx context.Context, resource Resource) error
	// Adopt gives a copy the claim that MultiKueue has made for it, and guards that. It changes no demand.
	Adopt(ctx context.Context, resource Resource) error
	// Reject finishes a copy's claim that has a reservation as one for other pods, so that the manager dispatches again.
	Reject(ctx context.Context, resource Resource) error
}

// Discarder extends a Dispatcher. Without it, a copy that has not reported in time is stopped only as the next one starts.
// Its NoteWorker also sets Claim.Dispatch.GoneAt, the first time in a reservation that the copy is gone.
type Discarder interface {
	// Discard deletes a manager's claim and keeps its guard, so that Kueue deletes every copy while the reservation lasts.
	Discard(ctx context.Context, resource Resource) error
}

// OrphanedExtensions extends Orphans. Without it, an orphan's extensions go back only with its claim.
// The resource has no more than a kind, a key and the UID that it had.
type OrphanedExtensions interface {
	// OrphanedExtensions reads live those that were made for the resource, whoever owns them now.
	OrphanedExtensions(ctx context.Context, gone Resource) ([]quota.Extension, error)
	// ReleaseOrphanedExtensions removes those that the changes number. One that is gone is success.
	ReleaseOrphanedExtensions(ctx context.Context, gone Resource, changes []slots.Change) error
}
