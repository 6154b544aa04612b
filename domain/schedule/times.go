package schedule

import (
	"cmp"
	"time"
)

// Times is a set of due times, in whole seconds.
type Times interface {
	// Next returns the first that follows a time, or zero if none does.
	Next(after time.Time) time.Time
}

// Every is due at each multiple of a period from an origin, so a late run shifts no other.
type Every struct {
	Origin time.Time
	Period time.Duration
}

// Next implements Times.
func (e Every) Next(after time.Time) time.Time {
	return e.Origin.Add(max(after.Sub(e.Origin), 0).Truncate(e.Period)).Add(e.Period)
}

// WallClock is due when the clocks of a zone show one of its readings. A reading that comes twice
// counts the first time, and one that the clocks jump over counts when they do.
type WallClock struct {
	// Readings are written as if the zone were UTC.
	Readings Times
	Zone     *time.Location
}

// Next implements Times.
func (w WallClock) Next(after time.Time) time.Time {
	for reading := w.Readings.Next(w.reading(after)); !reading.IsZero(); reading = w.Readings.Next(reading) {
		if due := w.instant(reading); due.After(after) {
			return due
		}
	}
	return time.Time{}
}

func (w WallClock) offset(at time.Time) time.Duration {
	_, seconds := at.In(w.Zone).Zone()
	return time.Duration(seconds) * time.Second
}

func (w WallClock) reading(at time.Time) time.Time { return at.UTC().Add(w.offset(at)) }

// instant does what time.Date leaves undefined around a change of the clocks.
func (w WallClock) instant(reading time.Time) time.Time {
	const day = 24 * time.Hour
	before, after := reading.Add(-w.offset(reading.Add(-day))), reading.Add(-w.offset(reading.Add(day)))
	for _, candidate := range []time.Time{before, after} {
		if w.reading(candidate).Equal(reading) {
			return candidate
		}
	}
	jump, _ := before.In(w.Zone).ZoneBounds()
	return jump.UTC()
}

// startingAt is due at first, and then at the later ones of some times.
type startingAt struct {
	first time.Time
	then  Times
}

func (s startingAt) Next(after time.Time) time.Time {
	if after.Before(s.first) {
		return s.first
	}
	return s.then.Next(after)
}

// times returns the due times as they follow from the status.
func (d *decision) times() Times {
	times := d.policy.Times
	if every, drifts := d.drifting(); drifts {
		every.Origin = cmp.Or(d.status.Promised, d.status.Through)
		times = every
	}
	return startingAt{d.status.Promised, times}
}

func (d *decision) drifting() (Every, bool) {
	every, is := d.policy.Times.(Every)
	return every, is && d.policy.Drifts
}

// latest returns the last due time in (after, now], given that there is one. It looks back in
// growing steps, so that a long outage of a frequent schedule costs little.
func latest(times Times, after, now time.Time) time.Time {
	for back := time.Second; ; back *= 2 {
		from := now.Add(-back)
		if from.Before(after) {
			from = after
		}
		var last time.Time
		for due := times.Next(from); reached(due, now); due = times.Next(due) {
			last = due
		}
		if !last.IsZero() || from.Equal(after) {
			return last
		}
	}
}

func reached(due, now time.Time) bool { return !due.IsZero() && !due.After(now) }
