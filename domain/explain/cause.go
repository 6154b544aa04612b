package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

const (
	executorOOMKilled = "ExecutorOOMKilled"
	// blamePeriod is how long before its driver's failure an executor's can still be the cause.
	blamePeriod = 5 * time.Minute

	triesAgain       = "The operator tries again."
	failedCallAdvice = "Fix what the message names. A missing permission is the operator's, not yours."
	specUnseen       = "The operator has yet to see the latest spec. If this lasts, check that the operator runs."
)

// failedCalls are the reasons that the rules give when a call fails.
var failedCalls = []string{
	plan.ReconcileError, plan.CleanupError, plan.SuspendCheckFailed, plan.SuspendReleaseFailed,
	plan.ClusterRequestFailed, plan.ClusterReleaseFailed, plan.KueueAdmissionRequestFailed, plan.KueueResourceFlavorReadFailed,
}

// lostExecutorsExplain lists the states that the death of executors can lead to.
var lostExecutorsExplain = []lifecycle.State{
	lifecycle.DriverReady, lifecycle.InitializedBelowThresholdExecutors, lifecycle.RunningWithPartialCapacity,
	lifecycle.RunningWithBelowThresholdExecutors, lifecycle.ExecutorsStartTimedOut, lifecycle.Failed,
}

// cause is the preview's explanation, except where the preview cannot know:
// whether an operator runs, what becomes of its calls, and what we may not read.
func (v view) cause() plan.Explanation {
	why, stored := v.next.Why, v.stored()
	switch failure := v.executorFailure(); {
	case why.Reason == plan.Sentinel || v.delegated:
	case len(v.Status.History) == 0:
		return v.unseen()
	case slices.Contains(failedCalls, stored.Reason):
		stored.Next, stored.Advice = triesAgain, failedCallAdvice
		return stored
	case slices.Contains(failedCalls, why.Reason):
		// A preview makes no call but our own reads.
		return stored
	case v.foreignQueue != "" && v.spec.Suspend && (v.Status.Current().State.Waiting() || v.Status.Current().State == lifecycle.Suspended):
		why.Next = "If Kueue's own integration queues it, that sets spec.suspend to false once queue " + v.foreignQueue + " admits it."
		why.Advice = "Read the conditions of its Workload: kubectl get workloads -l kueue.x-k8s.io/job-uid=" + v.UID + " -o yaml. If it has none, set spec.suspend to false."
	case v.blames(failure, lifecycle.State(why.Reason)):
		if why.Advice = application.ExecutorAdvice(failure, v.fields) + " " + v.applying; failure.OutOfMemory() {
			why.Reason = executorOOMKilled
		}
		if !strings.Contains(why.Message, failure.Message) {
			why.Message += separator(why.Message) + failure.Message
		}
	}
	// The Java operator stores some states without a message.
	why.Message = cmp.Or(why.Message, stored.Message)
	return why
}

func (f Facts) unseen() plan.Explanation {
	return plan.Explanation{
		Reason: "Unseen", Message: "No operator has stored a status for it.", Next: "A running operator does that within seconds.",
		Advice: "Check that the operator runs, that it watches namespace " + f.Namespace + ", and that its label selector matches.",
	}
}

// stored is the operator's last word.
func (v view) stored() plan.Explanation {
	if ready, _ := v.Status.Condition(lifecycle.ConditionReady); ready.Message != "" {
		return plan.Explanation{Reason: ready.Reason, Message: ready.Message}
	}
	entry := v.Status.Current()
	if stop, found := v.Status.History.Stop(); found {
		entry = stop
	}
	return plan.Explanation{Reason: string(entry.State), Message: cmp.Or(entry.Message, "Its state is "+string(v.Status.Current().State)+".")}
}

// blames reports whether an executor's failure is the likely cause of a state.
func (v view) blames(failure lifecycle.ExecutorFailure, state lifecycle.State) bool {
	if failure.Reason == "" || failure.Attempt != v.Status.Attempt.ID || !slices.Contains(lostExecutorsExplain, state) {
		return false
	}
	// Spark survives the loss of executors, so a driver may well have failed for a reason of its own.
	stop, _ := v.Status.History.Stop()
	return state != lifecycle.Failed || failure.OutOfMemory() && (stop.At.IsZero() || stop.At.Sub(failure.At) < blamePeriod)
}

// executorFailure returns the latest that the operator has stored, or would store now.
func (v view) executorFailure() lifecycle.ExecutorFailure {
	latest, alike := application.StandingFailure(v.Status.ExecutorFailure, v.pods), map[string]int{}
	for _, pod := range v.pods {
		failure, failed := application.ExecutorFailure(pod, v.Now)
		if !failed || pod.Attempt != v.Status.Attempt.ID {
			continue
		}
		// An ended attempt's executors fail for want of their driver.
		runs := v.Status.Current().State.Running()
		if alike[failure.Reason]++; (runs || failure.OutOfMemory()) && (latest.Reason == "" || latest.Attempt != failure.Attempt || failure.At.After(latest.At)) {
			latest = failure
		}
	}
	if more := alike[latest.Reason] - 1; more > 0 && latest.OutOfMemory() {
		latest.Message += fmt.Sprintf(" So did %d more.", more)
	}
	return latest
}

// separator keeps a sentence off the last line of a quoted trace.
func separator(message string) string {
	if strings.Contains(message, "\n") {
		return "\n"
	}
	return " "
}
