package apache

import (
	"time"

	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func readUsage(stored *v1.Usage) (usage lifecycle.Usage) {
	if stored == nil {
		return usage
	}
	usage.Requested, usage.Reserved = lifecycle.Amounts(stored.Requested), lifecycle.Amounts(stored.Reserved)
	if current := stored.Current; current != nil {
		usage.Requesting, usage.Reserving, usage.Since = lifecycle.Amounts(current.Requested), lifecycle.Amounts(current.Reserved), ParseTime(current.Since, time.Time{})
	}
	return usage
}

func writeUsage(usage lifecycle.Usage) *v1.Usage {
	if usage == (lifecycle.Usage{}) {
		return nil
	}
	stored := &v1.Usage{Requested: v1.Seconds(usage.Requested), Reserved: v1.Seconds(usage.Reserved)}
	if !usage.Since.IsZero() {
		stored.Current = &v1.CurrentUsage{Since: FormatTime(usage.Since), Requested: v1.Amounts(usage.Requesting), Reserved: v1.Amounts(usage.Reserving)}
	}
	return stored
}

func writeRunTime(status lifecycle.Status, into *v1.Status) {
	if into.RunTimeMillis = status.RunTime.Milliseconds(); into.RunTimeMillis > 0 {
		into.Duration = status.RunTime.Round(time.Second).String()
	}
	if since := status.RunningSince(); !since.IsZero() {
		into.RunningSince = FormatTime(since.Truncate(time.Second))
	}
}
