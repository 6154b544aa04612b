package application

import (
	"cmp"
	"slices"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/excerpt"
	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// A failed driver's pod is deleted at once, so what it says of its failure goes into the status.

// withoutOutput returns the pods without what their containers wrote.
func withoutOutput(pods []lifecycle.Pod) []lifecycle.Pod {
	pods = slices.Clone(pods)
	for i := range pods {
		pod := &pods[i]
		pod.Exception, pod.Status, pod.Containers = "", cmp.Or(pod.StatusWithoutOutput, pod.Status), slices.Clone(pod.Containers)
		for j, container := range pod.Containers {
			if container.Exit != nil {
				pod.Containers[j].Exit = &lifecycle.Exit{Code: container.Exit.Code, Reason: container.Exit.Reason, At: container.Exit.At}
			}
		}
	}
	return pods
}

// quote leaves of a failed container's output what says why it failed.
func quote(cause lifecycle.Cause, driver lifecycle.Pod, log string) lifecycle.Cause {
	exit := &cause.Exit
	if cause.Kind == lifecycle.CauseContainerFailed {
		cause.Exception = excerpt.Thrown(driver.Exception)
	}
	// What was killed did not die of an exception that it had printed before.
	if cause.Exception == "" && !killed(*exit) {
		cause.Exception = cmp.Or(excerpt.Exception(log), excerpt.Exception(exit.Message))
	}
	exit.Message = excerpt.Tail(cmp.Or(log, wholeLines(*exit)))
	return cause
}

// readLog looks up the log of a driver whose pod does not show why it failed. That comes before
// the outcome is saved, which lets the pod go. Whatever comes of it, the outcome is the same.
func (d *decision) readLog(driver lifecycle.Pod, entry lifecycle.Entry) (reconcile.Next, bool) {
	if err := d.Results[plan.ReadLog]; err != nil {
		d.Publish(plan.Event{Warning: true, Reason: plan.DriverLogUnread, Message: "The status may lack the driver's exception: " + err.Error()})
	}
	cause := entry.Cause
	if cause == nil || !cause.Exit.Partial || cause.Exception != "" || killed(cause.Exit) ||
		!d.Settings.ReadLogs || d.Results.Tried(plan.ReadLog) {
		return reconcile.Next{}, true
	}
	return d.Give(plan.Plan{Status: d.Stored, Stage: plan.Stage{{Action: plan.ReadLog, Pods: []lifecycle.Pod{driver}, Container: cause.Container}}}), false
}

// wholeLines drops the line in which the kubelet has cut a log.
func wholeLines(exit lifecycle.Exit) string {
	if _, rest, _ := strings.Cut(exit.Message, "\n"); exit.Partial && rest != "" {
		return rest
	}
	return exit.Message
}
