package ports

//go:generate go tool mockgen -source=schedules.go -destination=../mocks/schedules.go -package=mocks

import (
	"context"
	"time"

	"github.com/firesteel-operator/firesteel/domain/schedule"
)

// Schedule is one version of a stored schedule.
type Schedule struct {
	Key          Key
	UID, Version string
	Status       schedule.Status
}

// Schedules holds schedules and their runs. It may be a [Redactor].
type Schedules interface {
	// Get may return a stale copy.
	Get(ctx context.Context, key Key) (stored Schedule, policy schedule.Policy, found bool, err error)
	// Verify and SaveStatus are as those of a Store.
	Verify(ctx context.Context, stored Schedule) error
	SaveStatus(ctx context.Context, stored Schedule, status schedule.Status) (version string, err error)
	// Runs returns the applications that carry the schedule's name, whoever owns them.
	Runs(ctx context.Context, stored Schedule, freshness Freshness) ([]schedule.Run, error)
	// CreateRun creates the run of a due time, unconfirmed, under its policy's RunName. It fails if the name is taken.
	CreateRun(ctx context.Context, stored Schedule, due time.Time) (schedule.Run, error)
	// ReleaseRun confirms the run with this UID, if it is still there.
	ReleaseRun(ctx context.Context, stored Schedule, run schedule.Run) error
	// DeleteRun deletes the run with this UID, if it is still there. One that
	// was read as unconfirmed or ended is left alone if it has changed since.
	DeleteRun(ctx context.Context, stored Schedule, run schedule.Run) error
}
