package application

import (
	"cmp"

	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// trouble returns what is wrong with the pods that the state waits for, or that there are no executors at all.
func (d *decision) trouble(driver lifecycle.Pod) lifecycle.Trouble {
	switch d.State() {
	case lifecycle.DriverRequested, lifecycle.DriverStarted:
		return d.Trouble(driver)
	case lifecycle.RunningHealthy, lifecycle.RunningWithPartialCapacity:
		return cmp.Or(d.Starvation(), d.absentExecutors())
	}
	return cmp.Or(d.Starvation(), d.FirstTrouble(d.Remains.Pods, d.isExecutor), d.absentExecutors())
}

// lastTrouble is trouble at a timeout, when no start is ordinary any more and the pods are about to go.
func (d *decision) lastTrouble(driver lifecycle.Pod) lifecycle.Trouble {
	if trouble, _ := reconcile.TroubleOf(driver); d.State() == lifecycle.DriverRequested || d.State() == lifecycle.DriverStarted {
		return trouble
	}
	var remembered lifecycle.Trouble
	if failure := d.Status.ExecutorFailure; failure.Attempt == d.Status.Attempt.ID {
		remembered = lifecycle.Trouble{Reason: failure.Reason, Message: failure.Message}
	}
	return cmp.Or(d.Starvation(), d.FirstTrouble(d.Remains.Pods, d.isExecutor), remembered, d.absentExecutors())
}

// ExecutorAdvice says what a user can do about an executor's failure.
func ExecutorAdvice(failure lifecycle.ExecutorFailure, fields plan.Fields) string {
	advice, _ := reconcile.AdviceOn(failure.Reason, fields)
	return advice
}

// Applying says what makes an edit of the spec take effect.
func Applying(policy Policy, status lifecycle.Status) string {
	state := status.Current().State
	switch _, restarts := policy.Restart.Next(status); {
	case policy.RerunsOnEdit:
		return "An edit of the spec runs it again at once."
	case state.Running():
		return "An edit applies from the next attempt: to start that now, set spec.suspend to true, and to false once it is Suspended."
	case state.Terminal() || status.Outcome != "" || state.Stopping() && !restarts:
		return "To run it again, delete it and create it anew."
	}
	return "An edit applies from the next attempt."
}

// progress explains a running state.
func (d *decision) progress(trouble lifecycle.Trouble) plan.Explanation {
	current, limit := d.Status.Current(), d.timeLimit()
	why := plan.Explanation{Reason: string(current.State), Message: capacityMessages[current.State], Next: "It runs until the driver ends."}
	if limit.state != "" {
		why.Message, why.Next = "Waiting for "+limit.awaited+".", "It waits with no time limit."
	}
	if !limit.at.IsZero() {
		why.Next, why.NextAt = "If nothing changes, the attempt ends in "+string(limit.state)+".", limit.at
	}
	if trouble.Reason != "" {
		advice, edits := reconcile.AdviceOn(trouble.Reason, d.policy.Fields)
		if why.Reason, why.Advice = trouble.Reason, advice; edits {
			why.Advice += " " + Applying(d.policy, d.Status)
		}
		why.Message += " " + trouble.Message
	}
	return why
}

// unready explains an application that is up, but for its driver.
func unready(driver lifecycle.Pod, why plan.Explanation) plan.Explanation {
	why.Reason, why.Message = "DriverNotReady", driver.Trouble.After("Driver pod "+driver.Name+" is not ready.")
	why.Advice = "Check the pod's node and its readiness probe."
	return why
}

// stopped explains an attempt's outcome, and what follows it.
func (d *decision) stopped() plan.Explanation {
	stop, found := d.Status.History.Stop()
	if !found {
		stop = d.Status.Current()
	}
	why := plan.Explanation{Reason: cmp.Or(stop.Reason, string(stop.State)), Message: stop.Message, Next: "Nothing: it has ended."}
	if last := d.Status.Current(); (last.State == lifecycle.ResourceReleased || last.State.Terminal() && d.policy.Retention.When == RetainLast) && last.Message != "" {
		why.Next += " " + last.Message
	}
	if !d.State().Terminal() {
		why.Next = "Then it ends."
		if _, restarts := d.nextAttempt(); restarts {
			why.Next = "Then it restarts."
		}
	}
	var cause lifecycle.Cause
	if stop.Cause != nil {
		cause = *stop.Cause
	}
	if cause.OutOfMemory() {
		why.Reason = lifecycle.OOMKilled
	}
	switch {
	case stop.Reason == lifecycle.Killed:
	case stop.Reason == lifecycle.DeadlineExceeded:
		why.Advice = "Run it again with a larger " + d.policy.Fields.OrSpark().Deadline + "."
	case stop.State == lifecycle.DriverEvicted && d.policy.Restart.Linear:
		why.Advice = "To have such a job retried, set spec.restartPolicy.type to OnFailure, and raise onFailureRetries."
	case stop.State == lifecycle.DriverEvicted:
		why.Advice = evictionAdvice(d.policy.Restart, d.Status)
	case stop.State.Failure():
		why.Advice = d.failureAdvice(stop.State, cause) + " " + Applying(d.policy, d.Status)
	}
	return why
}

func (d *decision) failureAdvice(state lifecycle.State, cause lifecycle.Cause) string {
	switch _, hasPod := d.driver(); {
	case cause.OutOfMemory() && cause.Kind == lifecycle.CauseInitContainerFailed:
		return "Raise resources.limits.memory of init container " + cause.Container + " in " + d.policy.Fields.OrSpark().DriverInitContainers + "."
	case cause.OutOfMemory():
		return "Raise " + d.policy.Fields.OrSpark().DriverMemory + "."
	case cause.Kind == lifecycle.CauseDeadline:
		return "Raise or remove activeDeadlineSeconds in the driver's pod template."
	case state == lifecycle.SchedulingFailure || state == lifecycle.Failed && cause.Kind == "" && !hasPod:
		return "Fix what the message names."
	case state != lifecycle.Failed && d.policy.Restart.Linear:
		return "Fix the cause."
	case state != lifecycle.Failed:
		return "Fix the cause, or raise the limit in spec.applicationTolerations.applicationTimeoutConfig."
	case cause.Kind == lifecycle.CauseDeleted || cause.Kind == lifecycle.CauseRemoved:
		return "Find out who deleted the pod: the cluster's audit log says."
	}
	return d.logAdvice(cause)
}

// logAdvice says how to get at a failed driver's log.
func (d *decision) logAdvice(cause lifecycle.Cause) string {
	driver, found := d.driver()
	unknown := d.Results[plan.LookAtPods] != nil
	keeps := d.policy.Retention.When == RetainAlways || d.policy.Retention.When == RetainOnFailure
	switch when := d.policy.Restart.When; {
	case d.policy.Retention.When == RetainLast && (found && driver.Deletion == nil || unknown):
		return readLog(cmp.Or(driver.Name, d.Status.Driver.Name), cause)
	case d.policy.Restart.Linear:
	case when != restart.Never && when != "":
		return "Fix the cause. To keep the pod and its whole log, set restartPolicy: Never together with resourceRetainPolicy: OnFailure."
	case !keeps:
		return "Fix the cause. To keep the pod and its whole log, set spec.applicationTolerations.resourceRetainPolicy: OnFailure."
	case d.State() != lifecycle.ResourceReleased && (found && driver.Deletion == nil || unknown):
		return readLog(cmp.Or(driver.Name, d.Status.Driver.Name), cause)
	case d.State() == lifecycle.ResourceReleased && d.policy.Retention.Pods != nil:
		return "Fix the cause. Its pod is gone: to keep it for longer, raise resourceRetainDurationMillis."
	}
	return "Fix the cause. Its pod is gone, and its log with it."
}

func readLog(pod string, cause lifecycle.Cause) string {
	command := "kubectl logs " + pod
	if cause.Container != "" {
		command += " -c " + cause.Container
	}
	return "Read the whole log: " + command + "."
}

// evictionAdvice asks the restart counter what kept an evicted application from running again.
func evictionAdvice(policy restart.Policy, status lifecycle.Status) string {
	if _, restarts := policy.Next(status); restarts {
		return ""
	}
	const again = "To run it again, delete it and create it anew. "
	status.Outcome = ""
	if _, covered := (restart.Policy{When: policy.When, MaxAttempts: status.Attempt.Restarts + 1}).Next(status); covered {
		return again + "It had no restarts left: raise maxRestartAttempts, and maxRestartOnFailure if that is set."
	}
	return again + "Only restartPolicy OnFailure or Always restarts after an eviction; OnInfrastructureFailure does not."
}
