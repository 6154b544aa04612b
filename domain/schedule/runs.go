package schedule

import (
	"cmp"
	"slices"
	"strings"
)

// maxListed bounds the status of a schedule whose runs pile up.
const maxListed = 100

// active returns the runs that have pods or may get some, oldest first. One that is being deleted stays until its pods are gone.
func (d *decision) active() []Run {
	return d.runsWhere(func(run Run) bool { return run.EndedAt.IsZero() && !d.unrecorded(run) })
}

// unrecorded reports whether a run may not start as the status stands.
func (d *decision) unrecorded(run Run) bool {
	return run.Unconfirmed && !run.Launched && run.UID != d.status.Last.UID
}

func (d *decision) blocked() bool { return d.policy.Concurrency != Allow && len(d.active()) > 0 }

func (d *decision) runsWhere(keep func(Run) bool) []Run {
	runs := slices.DeleteFunc(slices.Clone(d.Runs), func(run Run) bool { return !keep(run) })
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), strings.Compare(a.Name, b.Name)) })
	return runs
}

func (d *decision) describeRuns() {
	active := d.active()
	d.status.Active = nil
	for _, run := range active[max(len(active)-maxListed, 0):] {
		d.status.Active = append(d.status.Active, run.Name)
	}
	for _, run := range d.Runs {
		if run.Owned && run.Succeeded && run.EndedAt.After(d.status.LastSuccess) {
			d.status.LastSuccess = run.EndedAt.UTC()
		}
	}
	if d.policy.PrunesAtStart {
		d.status.PastSucceeded, d.status.PastFailed = d.keptNames(true), d.keptNames(false)
	}
}

func (d *decision) keptNames(succeeded bool) (names []string) {
	_, kept := d.history(succeeded)
	for _, run := range slices.Backward(kept[max(len(kept)-maxListed, 0):]) {
		names = append(names, run.Name)
	}
	return names
}

// history divides the runs of one outcome by its limit, oldest first.
func (d *decision) history(succeeded bool) (surplus, kept []Run) {
	ended := deletable(d.runsWhere(func(run Run) bool {
		recent := d.policy.PrunesAtStart && (run.UID == d.status.Last.UID || run.EndedAt.After(d.status.LastStart))
		return !run.EndedAt.IsZero() && !run.Unconfirmed && run.Succeeded == succeeded && !recent
	}))
	keep := d.policy.KeepFailed
	if succeeded {
		keep = d.policy.KeepSucceeded
	}
	// The limits of a spec that is invalid may not be those that its user meant.
	if d.policy.Invalid != "" || len(ended) <= keep {
		return nil, ended
	}
	return ended[:len(ended)-keep], ended[len(ended)-keep:]
}

// unwanted returns what is replaced, what can never be confirmed, and what is past the history limits.
func (d *decision) unwanted() []Run {
	strays := d.runsWhere(func(run Run) bool { return d.unrecorded(run) && !run.Due.After(d.status.Through) })
	succeeded, _ := d.history(true)
	failed, _ := d.history(false)
	return deletable(slices.Concat(d.replaced, strays, succeeded, failed))
}

func deletable(runs []Run) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run Run) bool { return !run.Owned || run.Deleting })
}
