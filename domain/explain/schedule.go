package explain

import (
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

// overdueAfter is ample for an operator to start a run.
const overdueAfter = time.Minute

// Schedule reports on a schedule from its status, which holds all that the rules have found. It leaves out the kind and the state.
func Schedule(facts Facts, status schedule.Status, generation int64) Report {
	why := plan.Explanation{Reason: status.Ready.Reason, Message: status.Ready.Message}
	var notes []string
	switch why.Reason {
	case "":
		why = facts.unseen()
	case schedule.Suspended:
		why.Next, why.Advice = "Nothing, until it is resumed.", "Set spec.suspend to false."
	case schedule.AwaitingEarlierRun:
		why.Next, why.Advice = "It starts one run, however many times have passed by then.", "Ask explain about the earlier run, or change spec.concurrencyPolicy."
	case schedule.RequestFailed:
		why.Next, why.Advice = triesAgain, failedCallAdvice
	case plan.InvalidSpec:
		why.Next, why.Advice = "It starts no run until that is fixed.", "Fix what the message names."
	default:
		if why.Next, why.NextAt = "It starts a run.", status.Next; status.Next.IsZero() {
			why.Next = "Nothing: it is never due."
		} else if facts.Now.Sub(status.Next) > overdueAfter {
			notes = append(notes, "The operator has yet to start that run. Check that it runs.")
		}
	}
	if status.ObservedGeneration > 0 && status.ObservedGeneration < generation {
		notes = append(notes, specUnseen)
	}
	if status.Last.Name != "" {
		notes = append(notes, "Its last run is "+status.Last.Name+".")
	}
	if len(status.Active) > 0 {
		notes = append(notes, "These runs have not ended: "+strings.Join(status.Active, ", ")+".")
	}
	report := Report{
		Namespace: facts.Namespace, Name: facts.Name, Reason: why.Reason, Message: why.Message, Next: why.Next, NextAt: why.NextAt, Advice: why.Advice,
		Notes: slices.DeleteFunc(append(notes, status.Skipped.Message), func(note string) bool { return note == "" }),
	}
	if facts.Redact != nil {
		report.redact(facts.Redact)
	}
	return report
}
