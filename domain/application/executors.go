package application

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/firesteel-operator/firesteel/domain/excerpt"
	"github.com/firesteel-operator/firesteel/domain/internal/reconcile"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	// failurePeriod is the least time between two writes for executors' failures.
	failurePeriod = 30 * time.Second
	// schedulingPatience gives an autoscaler time to add a node.
	schedulingPatience = 2 * time.Minute
	// absencePatience is how long a driver may be without executors before that is said.
	absencePatience = 45 * time.Second
	// firstAllocation is how long dynamic allocation cannot yet have given its first executors back.
	firstAllocation = 90 * time.Second
	// outOfHeapCode is Spark's exit code for an OutOfMemoryError.
	outOfHeapCode = 52
)

// ExecutorFailure returns how an executor died, or why it cannot start. One that Spark has let go is no failure.
func ExecutorFailure(pod lifecycle.Pod, now time.Time) (lifecycle.ExecutorFailure, bool) {
	quiet := pod.Ready || pod.Trouble.Reason == "" && len(pod.Containers) == 0
	if pod.Role != quota.Executor || quiet && !pod.OutOfMemory && pod.Disruption == nil {
		return lifecycle.ExecutorFailure{}, false
	}
	failure := lifecycle.ExecutorFailure{Attempt: pod.Attempt, Pod: pod.Name, At: pod.CreatedAt}
	subject := "executor " + pod.Name
	at := slices.IndexFunc(pod.Containers, func(c lifecycle.Container) bool {
		// A deletion signals the containers.
		return !c.Sidecar && c.Exit != nil && c.Exit.Code != 0 &&
			(pod.Deletion == nil || !killed(*c.Exit) || c.Exit.Reason == lifecycle.OOMKilled)
	})
	if at >= 0 {
		failure.At = cmp.Or(pod.Containers[at].Exit.At, failure.At)
	}
	switch waits := pod.Phase == lifecycle.PodPending && pod.Deletion == nil; {
	case pod.Disruption != nil && (pod.Deletion != nil || pod.Phase == lifecycle.PodFailed):
		failure.Reason, failure.At = lifecycle.Evicted, cmp.Or(pod.Disruption.At, failure.At)
		failure.Message = cmp.Or(pod.Halt, pod.Disruption.Trouble).After("Executor " + pod.Name + " was evicted.")
	case pod.Halt.Reason != "" && pod.Phase == lifecycle.PodFailed:
		failure.Reason, failure.Message = pod.Halt.Reason, pod.Halt.After("The kubelet stopped "+subject+".")
	case at >= 0:
		failure.Reason, failure.Message = executorExit(pod, pod.Containers[at])
	case pod.OutOfMemory && pod.Deletion == nil:
		failure.Reason, failure.Message = lifecycle.OOMKilled, "Executor "+pod.Name+" ran out of memory (OOMKilled)."
	case !waits || pod.Disruption != nil || pod.Trouble.Reason == reconcile.SchedulingGated:
	case pod.Trouble.Reason != reconcile.Unschedulable || now.Sub(pod.CreatedAt) >= schedulingPatience:
		failure.Reason, failure.Message = pod.Trouble.Reason, pod.Trouble.After("Executor "+pod.Name+" cannot start.")
	}
	return failure, failure.Reason != ""
}

func executorExit(pod lifecycle.Pod, container lifecycle.Container) (reason, message string) {
	cause := failure(lifecycle.CauseContainerFailed, container)
	if container.Init {
		cause.Kind = lifecycle.CauseInitContainerFailed
	}
	// The log of an executor is full of its tasks' exceptions, so only an init container's is searched.
	if cause.Exit.Message = excerpt.Tail(wholeLines(cause.Exit)); container.Init {
		cause.Exception = excerpt.Exception(container.Exit.Message)
	}
	sparks := !container.Init && (container.Name == pod.SparkContainer || pod.SparkContainer == "")
	switch {
	case cause.OutOfMemory() && sparks:
		return lifecycle.OOMKilled, "Executor " + pod.Name + " ran out of memory (OOMKilled)."
	case cause.Exit.Code == outOfHeapCode && sparks:
		return lifecycle.OutOfHeap, "Executor " + pod.Name + " ran out of memory (OutOfMemoryError, exit code 52)."
	case cause.OutOfMemory():
		return lifecycle.ContainerOOMKilled, cause.ExitMessage("executor " + pod.Name)
	}
	return string(cause.Kind), cause.ExitMessage("executor " + pod.Name)
}

// sightedExecutors returns the own ones among the failed executors that the adapter remembers.
func sightedExecutors(app ownership.Application, status *lifecycle.Status, observed *Observed) []lifecycle.Pod {
	if len(observed.Sightings.Failed) == 0 {
		return nil
	}
	drivers := slices.DeleteFunc(slices.Clone(observed.Pods), func(pod lifecycle.Pod) bool { return pod.Role != quota.Driver })
	own, _ := app.Pods(*status, append(drivers, observed.Sightings.Failed...))
	return own
}

// StandingFailure returns the failure, or none if it was a wait and its pod has since started.
func StandingFailure(failure lifecycle.ExecutorFailure, pods []lifecycle.Pod) lifecycle.ExecutorFailure {
	if IsWait(failure) && slices.ContainsFunc(pods, func(pod lifecycle.Pod) bool {
		return pod.Name == failure.Pod && pod.Attempt == failure.Attempt && (pod.Ready || pod.Phase == lifecycle.PodSucceeded)
	}) {
		return lifecycle.ExecutorFailure{}
	}
	return failure
}

// IsWait reports whether a failure has the cluster's own reason, such as for an image or a node, and is no death.
func IsWait(failure lifecycle.ExecutorFailure) bool {
	switch failure.Reason {
	case "", lifecycle.OOMKilled, lifecycle.OutOfHeap, lifecycle.ContainerOOMKilled, lifecycle.Evicted, deadlineExceeded,
		string(lifecycle.CauseContainerFailed), string(lifecycle.CauseInitContainerFailed):
		return false
	}
	return true
}

// newExecutorFailure returns this attempt's latest, unless stored is that or a later one.
func (d *decision) newExecutorFailure(stored lifecycle.ExecutorFailure) (latest lifecycle.ExecutorFailure, found bool) {
	consider := func(next lifecycle.ExecutorFailure) {
		if next.Reason != "" && next.Attempt == d.Status.Attempt.ID && !d.followsDriver(next) && (!found || next.At.After(latest.At)) {
			latest, found = next, true
		}
	}
	for _, pod := range d.Remains.Pods {
		next, _ := ExecutorFailure(pod, d.Now)
		consider(next)
	}
	for _, pod := range d.sighted {
		next, _ := ExecutorFailure(pod, d.Now)
		consider(StandingFailure(next, d.Remains.Pods))
	}
	return latest, found && (stored.Reason == "" || stored.Attempt != latest.Attempt || latest.At.Truncate(time.Second).After(stored.At))
}

// followsDriver reports whether an executor only left because its driver had.
func (d *decision) followsDriver(failure lifecycle.ExecutorFailure) bool {
	driver, _ := d.driver()
	return failure.Reason == string(lifecycle.CauseContainerFailed) && exitedBefore(driver, failure.At.Add(time.Second))
}

// rememberExecutorFailure stores the latest failure, and drops a wait that is over.
// A job whose executors die all the time costs one write in a period.
func (d *decision) rememberExecutorFailure(savesAnyway bool) {
	standing := StandingFailure(d.Status.ExecutorFailure, d.Remains.Pods)
	if latest, found := d.newExecutorFailure(standing); found {
		standing = latest.Recorded(d.Now)
	}
	if standing == d.Status.ExecutorFailure {
		return
	}
	// The stored time is rounded down.
	if due := d.Status.ExecutorFailure.RecordedAt.Add(failurePeriod + time.Second); !savesAnyway && d.Now.Before(due) {
		d.WakeBy(due)
		return
	}
	d.Status.ExecutorFailure = standing
}

// absentExecutors tells of a driver that has had no executor pod but failed ones for a while, although it should ask for some.
func (d *decision) absentExecutors() lifecycle.Trouble {
	history := d.Status.History.Attempt()
	ready := slices.IndexFunc(history, func(entry lifecycle.Entry) bool { return entry.State == lifecycle.DriverReady })
	// One that has succeeded was let go by its driver.
	if ready < 0 || slices.ContainsFunc(d.Remains.Pods, func(pod lifecycle.Pod) bool { return d.isExecutor(pod) && pod.Phase != lifecycle.PodFailed }) {
		return lifecycle.Trouble{}
	}
	lack, last := "No executor pod exists", d.lastSighting
	for _, pod := range d.Remains.Pods {
		if d.isExecutor(pod) {
			failure, _ := ExecutorFailure(pod, d.Now)
			lack, last = "Only failed executor pods exist", slices.MaxFunc([]time.Time{last, pod.CreatedAt, failure.At}, time.Time.Compare)
		}
	}
	since, wanted := history[ready].At, d.policy.Executors.Requested
	stored, _ := d.Stored.Condition(lifecycle.ConditionReady)
	said, seen := stored.Reason == plan.NoExecutors, last.After(since)
	if seen || !said && d.Now.Sub(since) >= firstAllocation {
		wanted = d.policy.Executors.Kept
	}
	if seen {
		since = last
	}
	asked := d.askedFor(wanted, said)
	if asked == "" {
		return lifecycle.Trouble{}
	}
	if due := since.Add(absencePatience); d.Now.Before(due) {
		d.WakeBy(due)
		return lifecycle.Trouble{}
	}
	return lifecycle.Trouble{
		Reason:  plan.NoExecutors,
		Message: fmt.Sprintf("%s, although its settings ask for %s. The log of %s says why.", lack, asked, d.Status.Driver.Name),
	}
}

// askedFor words how many executors the running driver asks for, or returns "" for none. wanted is the spec's count.
func (d *decision) askedFor(wanted int32, said bool) string {
	dynamic := d.policy.Executors.Dynamic
	// An edit does not reach the driver, so the spec counts only where the status from before it agrees.
	if launched := d.Status.Executors.Wanted; d.Edited() {
		switch {
		case !said && (wanted <= 0 || launched <= 0):
			return ""
		case dynamic || launched <= 0:
			return "some"
		}
		wanted = launched
	}
	if wanted <= 0 {
		return ""
	}
	if granted, placed := d.Status.Launch.Placement.For(quota.Executor); placed && granted.Count > 0 && !dynamic {
		wanted = min(wanted, granted.Count)
	}
	return strconv.Itoa(int(wanted))
}

func (d *decision) isExecutor(pod lifecycle.Pod) bool {
	return pod.Role == quota.Executor && pod.Attempt == d.Status.Attempt.ID
}
