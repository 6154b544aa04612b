package schedule

import (
	"slices"
	"time"
)

// clockSkew is how far the API server's clock may be behind that of the controller before us.
const clockSkew = 5 * time.Second

// inherits reports whether the status is another controller's, which knows only what is next and what was last.
func (d *decision) inherits() bool { return d.stored.Through.IsZero() && !d.stored.Next.IsZero() }

// takeOver goes on from such a status. Its next time holds, also where the timetable has no such time.
func (d *decision) takeOver() {
	status, next := &d.status, d.stored.Next
	status.Promised, status.Timetable = next, d.policy.Timetable
	if d.settle(next.Add(-time.Second)); d.now.Before(next) {
		status.Through = d.now.UTC().Truncate(time.Second) // Or an edit would have to wait for that time.
	}
	for _, run := range d.runsWhere(func(run Run) bool { return run.Owned }) {
		switch {
		case run.Name == d.stored.Last.Name:
			status.Last = Record{Name: run.Name, UID: run.UID}
		// It stopped between creating a run and recording that.
		case run.Due.IsZero() && run.CreatedAt.After(d.stored.LastStart) && run.CreatedAt.After(next.Add(-clockSkew)):
			status.Last, status.LastStart = Record{Due: next, Name: run.Name, UID: run.UID}, run.CreatedAt
			d.settle(next)
			d.settle(run.CreatedAt)
		}
	}
}

// begun returns the due time of a run that was created and not recorded, if it must be seen
// through. Left as it is, another controller would start it, and create a second one.
func (d *decision) begun() (due time.Time) {
	if !d.policy.Portable || d.policy.Times == nil || d.status.Through.IsZero() || d.blocked() {
		return due
	}
	for _, run := range slices.Backward(d.runsWhere(d.unrecorded)) {
		isDue := run.Due.After(d.status.Through) && d.times().Next(run.Due.Add(-time.Second)).Equal(run.Due)
		if isDue && run.Owned && !run.Deleting && run.Name == d.policy.RunName(run.Due) {
			return run.Due
		}
	}
	return due
}
