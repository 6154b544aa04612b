package restart_test

import (
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// The restart counter: two hours on hold earn no fresh retries, while an hour
// of running does.
func ExamplePolicy_Next() {
	policy := restart.Policy{When: restart.OnFailure, MaxAttempts: 1, ResetAfter: new(time.Hour)}
	scheduled := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	launched := scheduled.Add(2 * time.Hour)

	for _, ran := range []time.Duration{time.Second, time.Hour} {
		_, restarts := policy.Next(lifecycle.Status{
			Attempt: lifecycle.Attempt{ID: 1, Restarts: 1, Failures: 1},
			History: lifecycle.History{
				{Key: 3, State: lifecycle.ScheduledToRestart, At: scheduled},
				{Key: 4, State: lifecycle.DriverRequested, At: launched},
				{Key: 5, State: lifecycle.Failed, At: launched.Add(ran)},
			},
		})
		fmt.Println("ran for", ran, "restarts:", restarts)
	}
	// Output:
	// ran for 1s restarts: false
	// ran for 1h0m0s restarts: true
}
