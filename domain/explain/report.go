package explain

import (
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

// Report says why one resource is where it is. Its JSON form is the output of explain -o json.
type Report struct {
	// APIVersion is left to the caller.
	APIVersion string         `json:"apiVersion,omitempty"`
	Kind       lifecycle.Kind `json:"kind"`
	Namespace  string         `json:"namespace"`
	Name       string         `json:"name"`
	// State is the stored state, and is empty until an operator has stored one.
	State   lifecycle.State `json:"state,omitempty"`
	Since   time.Time       `json:"since,omitzero"`
	Outcome lifecycle.State `json:"outcome,omitempty"`

	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	Next    string    `json:"next,omitempty"`
	NextAt  time.Time `json:"nextAt,omitzero"`
	Advice  string    `json:"advice,omitempty"`

	Attempts []Attempt `json:"attempts,omitempty"`
	Warnings []Warning `json:"warnings,omitempty"`
	// Notes say what could not be read, or why the report may be out of date.
	Notes []string `json:"notes,omitempty"`
}

// Attempt is what the history still holds of one run.
type Attempt struct {
	ID     int64  `json:"id"`
	States []Step `json:"states"`
}

// Step is one state of an attempt.
type Step struct {
	State   lifecycle.State `json:"state"`
	At      time.Time       `json:"at,omitzero"`
	Message string          `json:"message,omitempty"`
}

// Warning is a recent Warning event about the resource or something of its own.
type Warning struct {
	// Object is KIND/NAME.
	Object  string    `json:"object"`
	Reason  string    `json:"reason"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
}

// attemptsOf cuts the history where an attempt begins to wait, oldest first.
// Only the last attempt's number is stored, so it counts back from that.
func attemptsOf(status lifecycle.Status) []Attempt {
	history := status.History
	if status.Previous != nil {
		history = slices.Concat(status.Previous.History, history)
	}
	var attempts []Attempt
	for i, entry := range history {
		if i == 0 || entry.State.Waiting() && !history[i-1].State.Waiting() {
			attempts = append(attempts, Attempt{})
		}
		last := &attempts[len(attempts)-1]
		last.States = append(last.States, Step{entry.State, entry.At.UTC(), entry.Message})
	}
	for i := range attempts {
		attempts[i].ID = max(0, status.Attempt.ID-int64(len(attempts)-1-i))
	}
	return attempts
}

// redact covers stored messages too, since another operator may have written them.
func (r *Report) redact(redact func(string) string) {
	r.Message = redact(r.Message)
	for _, attempt := range r.Attempts {
		for i := range attempt.States {
			attempt.States[i].Message = redact(attempt.States[i].Message)
		}
	}
	for i := range r.Warnings {
		r.Warnings[i].Message = redact(r.Warnings[i].Message)
	}
	for i := range r.Notes {
		r.Notes[i] = redact(r.Notes[i])
	}
}

// dropRepeats leaves out the warnings whose words the reader has just seen.
func (r *Report) dropRepeats() {
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w Warning) bool { return strings.Contains(r.Message, w.Message) })
}
