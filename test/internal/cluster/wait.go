//go:build cluster

package cluster

import (
	"errors"
	"time"
)

// Patience bounds every wait. It is generous because a passing test never uses it up.
const Patience = 150 * time.Second

type finalError struct{ error }

// GiveUp wraps an error to make Eventually fail at once.
func GiveUp(err error) error { return finalError{err} }

// Eventually calls check until it returns nil, and fails the test with its last error otherwise.
func Eventually(t TB, what string, check func() error) {
	t.Helper()
	EventuallyWithin(t, Patience, what, check)
}

// EventuallyWithin is Eventually for waits that need another bound.
func EventuallyWithin(t TB, limit time.Duration, what string, check func() error) {
	t.Helper()
	start := time.Now()
	for pause := 20 * time.Millisecond; ; pause = min(pause*3/2, 500*time.Millisecond) {
		err := check()
		if err == nil {
			return
		}
		if errors.As(err, &finalError{}) || time.Since(start) > limit {
			t.Fatalf("waited %s for %s: %v", time.Since(start).Round(time.Second), what, err)
		}
		time.Sleep(pause)
	}
}

// Consistently fails the test if check returns an error at any time during the period.
func Consistently(t TB, period time.Duration, what string, check func() error) {
	t.Helper()
	for end := time.Now().Add(period); ; time.Sleep(200 * time.Millisecond) {
		last := time.Now().After(end)
		must(t, check(), "expected "+what)
		if last {
			return
		}
	}
}
