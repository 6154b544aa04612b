package application

import (
	"cmp"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// A server has no work to finish, and so no outcome to show that it is broken. The condition Stalled does, until it is ready again.

// settledAfter is how long a server must have run for its exit to be no sign of a crash loop.
const settledAfter = 10 * time.Minute

const crashLoop = "CrashLoopBackOff"

// unstartable lists the reasons for which a kubelet waits until somebody mends something.
var unstartable = []string{
	"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull", "CreateContainerConfigError", "CreateContainerError", "RunContainerError",
}

// ServerPolicy returns the policy of Kubeflow's SparkConnect.
func ServerPolicy() Policy {
	policy := KubeflowPolicy()
	policy.Server, policy.Restart.When, policy.Restart.Endless = true, restart.Always, true
	fields := &policy.Fields
	fields.DriverMemory, fields.ExecutorMemory = "the memory limit in spec.server.template", "spec.executor.memory, or spark.executor.memoryOverhead in spec.sparkConf"
	fields.DriverInitContainers, fields.ExecutorContainers = "spec.server.template", "spec.executor.template"
	fields.DeleteExecutors = plan.Fields{}.OrSpark().DeleteExecutors
	return policy
}

// tendServer says whether a server that has a pod is broken.
func (d *decision) tendServer(driver lifecycle.Pod) {
	switch trouble := driver.Trouble; {
	case !d.policy.Server:
	case d.Ready:
		d.Status.DropCondition(lifecycle.ConditionStalled)
	case slices.Contains(unstartable, trouble.Reason):
		d.Set(lifecycle.ConditionStalled, true, trouble.Reason, trouble.After("Pod "+driver.Name+" cannot start."))
	}
}

// judgeServerExit takes the cause as it was seen. One that is read back cannot tell a deletion from a crash.
func (d *decision) judgeServerExit(cause *lifecycle.Cause) {
	fromOutside := []lifecycle.CauseKind{lifecycle.CauseDeleted, lifecycle.CauseRemoved, lifecycle.CauseEvicted}
	if cause != nil && !slices.Contains(fromOutside, cause.Kind) && restart.RunTime(d.Status.History) < settledAfter {
		d.stall()
	}
}

// stall marks a server as broken, for the outcome that its attempt has.
func (d *decision) stall() {
	if d.policy.Server {
		d.Set(lifecycle.ConditionStalled, true, cmp.Or(d.Status.Reason(), "Exited"), d.Status.Current().Message)
	}
}

// unstall gives a server a fresh start.
func (d *decision) unstall() {
	if d.policy.Server {
		d.Status.DropCondition(lifecycle.ConditionStalled)
	}
}

// recovers reports whether the kubelet has restarted a server in its pod, as under Kubeflow's operator, and has not given up on it.
func (d *decision) recovers(driver lifecycle.Pod, cause lifecycle.Cause) bool {
	return d.policy.Server && cause.Kind == lifecycle.CauseContainerRestarted && driver.Trouble.Reason != crashLoop
}

// census describes a server's pods as they are now.
func (d *decision) census(driver lifecycle.Pod) (census lifecycle.Census) {
	if !d.policy.Server {
		return census
	}
	census.DriverIP = driver.IP
	for _, pod := range d.Remains.Pods {
		if pod.Role == quota.Executor && pod.Attempt == d.Status.Attempt.ID {
			*census.Count(pod.Phase)++
		}
	}
	return census
}
