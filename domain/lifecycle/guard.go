package lifecycle

import (
	"errors"
	"slices"
	"time"
)

// The moves that Append refuses.
var (
	ErrEnded   = errors.New("the resource has ended")
	ErrStopped = errors.New("the attempt already has its outcome")
)

// Append is the terminal guard, and the only way to change state. It gives the
// entry the next key and keeps the history bounded. It refuses to leave a
// final state, except to release what was retained, and to record a second
// outcome for one attempt, except the success of an interrupted one.
func (s *Status) Append(kind Kind, entry Entry) error {
	current := s.History.Current()
	releasesRetained := current.State == TerminatedWithoutReleaseResources && entry.State == ResourceReleased
	if current.State.Ends(kind) && !releasesRetained {
		return ErrEnded
	}
	interrupted := s.indexOf(ConditionInterrupted) >= 0
	corrects := interrupted && entry.State == Succeeded
	if current.State.Stopping() && entry.State != ScheduledToRestart && !entry.State.Terminal() && !corrects {
		return ErrStopped
	}
	if len(s.History) > 0 {
		entry.Key = current.Key + 1
	}
	entry.Message = clip(entry.Message, maxMessageBytes)
	if len(entry.DriverStatus) > maxDriverStatusBytes {
		entry.DriverStatus = ""
	}
	s.History = slices.Concat(s.History, History{entry}).bounded()
	s.DropCondition(ConditionInterrupted)
	s.DropCondition(ConditionRefused)
	return nil
}

// BeginAttempt starts over in a waiting state. With trim, the history so far
// leaves the status: an application keeps it as the previous attempt's. A
// cluster has no attempts to count, and passes its current one.
func (s *Status) BeginAttempt(kind Kind, next Attempt, state State, trim bool, now time.Time) error {
	if err := s.Append(kind, Entry{State: state, At: now}); err != nil {
		return err
	}
	previous := PreviousAttempt{Attempt: s.Attempt}
	if last := len(s.History) - 1; trim {
		previous.History, s.History = s.History[:last:last], s.History[last:]
	}
	if kind == Application {
		s.Previous = &previous
	}
	s.Attempt, s.Launch, s.Roster, s.Exposure = next, nil, Roster{}, Exposure{}
	return nil
}

// Reached reports whether the latest attempt has been in a state.
func (h History) Reached(state State) bool {
	return slices.ContainsFunc(h.Attempt(), func(entry Entry) bool { return entry.State == state })
}

// Stop returns the entry that gave the latest attempt its outcome.
func (h History) Stop() (Entry, bool) {
	for _, entry := range slices.Backward(h.Attempt()) {
		if entry.State.Stopping() {
			return entry, true
		}
	}
	return Entry{}, false
}
