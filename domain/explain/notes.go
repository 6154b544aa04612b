package explain

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// notes says what the explanation leaves out.
func (v view) notes(why plan.Explanation) []string {
	notes := []string{
		v.pendingEdit(), v.slots(), v.troubledPods(why), v.failedExecutor(why), v.operatorLag(),
		gap("its Workload", v.ClaimErr), gap(v.podsName, v.PodsErr), gap("events", v.EventsErr),
	}
	return slices.Compact(slices.DeleteFunc(notes, func(note string) bool { return note == "" }))
}

func (v view) pendingEdit() string {
	if edit, _ := v.Status.Condition(lifecycle.ConditionUpToDate); !edit.True {
		return edit.Message
	}
	return ""
}

func (v view) slots() string {
	slots := v.Status.Slots
	if slots.SlotCounts == (lifecycle.SlotCounts{}) {
		return ""
	}
	return strings.TrimSpace(fmt.Sprintf("Quota, in pods: %d wanted, %d admitted, %d used. %s", slots.Wanted, slots.Admitted, slots.Used, slots.Message))
}

// troubledPods tells of pods that the state does not wait for. Without
// initExecutors, a job is RunningHealthy although no executor can start.
func (v view) troubledPods(why plan.Explanation) string {
	troubled := v.troubled()
	if len(troubled) == 0 || troubled[0].Trouble.Reason == why.Reason {
		return ""
	}
	first, subject := troubled[0], "Pod "+troubled[0].Name+" is"
	if len(troubled) > 1 {
		subject = fmt.Sprintf("Pod %s and %d more are", first.Name, len(troubled)-1)
	}
	return fmt.Sprintf("%s not running. %s: %s", subject, first.Trouble.Reason, first.Trouble.Message)
}

func (v view) troubled() (troubled []lifecycle.Pod) {
	for _, pod := range v.pods {
		trouble, due := reconcile.TroubleOf(pod)
		// A driver that runs and is not ready has an explanation of its own.
		runs := pod.Trouble.Reason == "" && pod.Phase == lifecycle.PodRunning
		if trouble.Reason != "" && !runs && !v.Now.Before(due) && !pod.Ended() && pod.Deletion == nil {
			pod.Trouble = trouble
			troubled = append(troubled, pod)
		}
	}
	return troubled
}

// failedExecutor tells of the last failure, unless something else does.
func (v view) failedExecutor(why plan.Explanation) string {
	failure := v.executorFailure()
	waits := slices.ContainsFunc(v.troubled(), func(pod lifecycle.Pod) bool { return pod.Name == failure.Pod })
	if failure.Reason == "" || strings.Contains(why.Message, failure.Message) || waits && !failure.OutOfMemory() {
		return ""
	}
	note := failure.Message + separator(failure.Message) + application.ExecutorAdvice(failure, v.fields)
	if failure.Attempt != v.Status.Attempt.ID {
		return fmt.Sprintf("In attempt %d: %s", failure.Attempt, note)
	}
	// Spark gives up on a pod that does not start, and the next may have.
	if application.IsWait(failure) && !slices.ContainsFunc(v.pods, func(pod lifecycle.Pod) bool { return pod.Name == failure.Pod }) {
		return "Earlier, of a pod that is gone: " + note
	}
	return note
}

func (v view) operatorLag() string {
	switch due := v.next.Status.Current().State; {
	case len(v.Status.History) == 0 || v.delegated:
	case v.rerunsOnEdit && v.Status.SpecDigest == "":
		return "Its status is that of Kubeflow's operator. This answer tells what Firesteel does once it serves it."
	case v.spec.Managed && v.Status.Copied(): // Its generation is the copy's.
	case due != v.Status.Current().State:
		return fmt.Sprintf("The operator has yet to move it to %s. If this lasts, check that the operator runs.", due)
	case !v.Status.Ended(v.kind) && v.Status.ObservedGeneration < v.spec.Generation:
		return specUnseen
	}
	return ""
}

// gap tells of something that could not be read.
func gap(what string, err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, plan.ErrDenied):
		return "You may not read " + what + ", so this answer may be incomplete."
	}
	return "This answer may be incomplete: " + err.Error()
}
