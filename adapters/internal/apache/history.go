package apache

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// readHistory leaves out entries without a usable key or state. An entry
// without a usable time takes that of the entry before it, or else created.
func readHistory(stored map[string]v1.State, created time.Time) lifecycle.History {
	var history lifecycle.History
	for text, state := range stored {
		key, err := strconv.ParseInt(text, 10, 64)
		usable := err == nil && key >= 0 && key <= lifecycle.MaxCount && text == strconv.FormatInt(key, 10)
		if usable && lifecycle.State(state.CurrentStateSummary).Known() {
			history = append(history, readEntry(key, &state, time.Time{}))
		}
	}
	slices.SortFunc(history, func(a, b lifecycle.Entry) int { return cmp.Compare(a.Key, b.Key) })
	for i := range history {
		if history[i].At.IsZero() {
			history[i].At = created
		}
		created = history[i].At
	}
	return history
}

// withCurrent appends currentState to a history that does not end with it,
// unless that would bring an ended resource back to life.
func withCurrent(history lifecycle.History, current *v1.State, created time.Time) lifecycle.History {
	state := lifecycle.State(current.Summary())
	if !state.Known() {
		return history
	}
	if len(history) == 0 {
		return lifecycle.History{readEntry(0, current, created)}
	}
	last := history[len(history)-1]
	if last.State == state || last.Key == lifecycle.MaxCount || last.State.Terminal() && !state.Terminal() {
		return history
	}
	return append(history, readEntry(last.Key+1, current, last.At))
}

func readEntry(key int64, state *v1.State, fallback time.Time) lifecycle.Entry {
	entry := lifecycle.Entry{
		Key: key, State: lifecycle.State(state.CurrentStateSummary), At: ParseTime(state.LastTransitionTime, fallback),
		Message: state.Message, SuspendReason: lifecycle.SuspendReason(state.SuspendReason), Reason: state.Reason,
	}
	if state.LastObservedDriverStatus != nil {
		entry.DriverStatus = string(state.LastObservedDriverStatus.Raw)
		if entry.State == lifecycle.Failed && entry.Reason == "" {
			entry.Cause = application.StoredCause(podfacts.StoredDriver(entry.DriverStatus))
		}
	}
	return entry
}

func writeHistory(history lifecycle.History, stored *v1.Status) map[string]v1.State {
	if len(history) == 0 {
		return nil
	}
	states := make(map[string]v1.State, len(history))
	for _, entry := range history {
		states[strconv.FormatInt(entry.Key, 10)] = writeEntry(entry, stored)
	}
	return states
}

func writeEntry(entry lifecycle.Entry, stored *v1.Status) v1.State {
	state := v1.State{
		CurrentStateSummary: string(entry.State), LastTransitionTime: timeText(entry, stored),
		Message: entry.Message, SuspendReason: string(entry.SuspendReason), Reason: entry.Reason,
	}
	// Anything but an object would have the server refuse the whole status.
	if raw := []byte(entry.DriverStatus); strings.HasPrefix(entry.DriverStatus, "{") && json.Valid(raw) {
		state.LastObservedDriverStatus = &runtime.RawExtension{Raw: raw}
	}
	return state
}

// timeText returns the entry's time as it was spelt, if it is already stored.
func timeText(entry lifecycle.Entry, stored *v1.Status) string {
	key := strconv.FormatInt(entry.Key, 10)
	spellings := []string{stored.StateTransitionHistory[key].LastTransitionTime}
	if previous := stored.PreviousAttemptSummary; previous != nil {
		spellings = append(spellings, previous.StateTransitionHistory[key].LastTransitionTime)
	}
	if stored.CurrentState != nil {
		spellings = append(spellings, stored.CurrentState.LastTransitionTime)
	}
	for _, text := range spellings {
		if at := ParseTime(text, time.Time{}); !at.IsZero() && at.Equal(entry.At) {
			return text
		}
	}
	return FormatTime(entry.At)
}

// ParseTime returns the fallback for what is no time.
func ParseTime(text string, fallback time.Time) time.Time {
	at, err := time.Parse(time.RFC3339Nano, text)
	if at = at.UTC(); err != nil || at.IsZero() || at.Year() < 1 || at.Year() > 9999 {
		return fallback
	}
	return at
}

// FormatTime writes what Java's Instant does: UTC, with 0, 3, 6 or 9 fraction digits.
func FormatTime(at time.Time) string {
	fraction := ".000000000"
	for nanos := at.Nanosecond(); nanos%1000 == 0 && fraction != "."; nanos /= 1000 {
		fraction = fraction[:len(fraction)-3]
	}
	return at.UTC().Format("2006-01-02T15:04:05" + strings.TrimSuffix(fraction, ".") + "Z")
}
