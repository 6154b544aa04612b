package reconcile

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// The scheduler's words.
const (
	Unschedulable   = "Unschedulable"
	SchedulingGated = "SchedulingGated"
)

// The reasons for a start that is slow, although the cluster reports nothing wrong.
const (
	initializing = "InitContainerRunning"
	creating     = "ContainerCreating"
	unready      = "ContainerNotReady"
)

// StartPatience is how long a pod may take to start before what it waits for is said. An ordinary start costs no write.
const StartPatience = 30 * time.Second

// TroubleOf returns what keeps a pod from running. Until due, that is still an ordinary start.
func TroubleOf(pod lifecycle.Pod) (_ lifecycle.Trouble, due time.Time) {
	if pod.Trouble.Reason != "" || pod.Ready || pod.Ended() || pod.Deletion != nil {
		return pod.Trouble, time.Time{}
	}
	due = pod.CreatedAt.Add(StartPatience)
	blocking := slices.IndexFunc(pod.Containers, func(c lifecycle.Container) bool { return c.Initializing })
	waiting := slices.IndexFunc(pod.Containers, func(c lifecycle.Container) bool { return !c.Ready && (!c.Init || c.Sidecar) })
	switch {
	case blocking >= 0 && pod.Phase == lifecycle.PodPending:
		return lifecycle.Trouble{Reason: initializing, Message: "Pod " + pod.Name + " waits for its init container " + pod.Containers[blocking].Name + ", which still runs."}, due
	case waiting >= 0 && pod.Phase == lifecycle.PodPending:
		return lifecycle.Trouble{Reason: creating, Message: "The node of pod " + pod.Name + " still pulls an image, mounts a volume or sets up the network."}, due
	case waiting >= 0 && pod.Role == quota.Driver:
		return lifecycle.Trouble{Reason: unready, Message: "Container " + pod.Containers[waiting].Name + " of pod " + pod.Name + " is not ready."}, due
	}
	return lifecycle.Trouble{}, time.Time{}
}

// Trouble returns a pod's trouble once that is due, and has the resource looked at then.
func (r *Round) Trouble(pod lifecycle.Pod) lifecycle.Trouble {
	trouble, due := TroubleOf(pod)
	if r.Now.Before(due) {
		r.WakeBy(due)
		return lifecycle.Trouble{}
	}
	return trouble
}

// FirstTrouble returns the trouble of the first matching pod by name, so that
// an unchanged problem gives unchanged text.
func (r *Round) FirstTrouble(pods []lifecycle.Pod, matches func(lifecycle.Pod) bool) (first lifecycle.Trouble) {
	var name string
	for _, pod := range pods {
		if pod.Ended() || pod.Deletion != nil || !matches(pod) || name != "" && pod.Name > name {
			continue
		}
		if trouble := r.Trouble(pod); trouble.Reason != "" {
			first, name = trouble, pod.Name
		}
	}
	return first
}

// AdviceOn says what a user can do about a pod's trouble or an executor's failure. With edits, that may change the spec.
func AdviceOn(reason string, fields plan.Fields) (advice string, edits bool) {
	fields = fields.OrSpark()
	switch reason {
	case Unschedulable:
		return "Ask for less, relax the node selector, create a missing volume claim, or add nodes.", true
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull":
		return "Check the image's name and the pull secrets. Spark's own image is " + fields.Image + ".", true
	case "CreateContainerConfigError":
		return "Create the Secret or ConfigMap that the pod refers to, or fix what else the message names.", false
	case initializing:
		return "Read that container's log with kubectl logs POD -c CONTAINER.", false
	case unready:
		return "Check that container's readiness probe, and its log.", false
	case plan.KueueQuotaExceeded:
		return "Make the spec ask for what the executors really request.", true
	case plan.NoExecutors:
		return "Read the driver's log. Look for a full ResourceQuota, an admission policy, or a service account that may not create pods.", false
	case lifecycle.OOMKilled:
		return "Raise " + fields.ExecutorMemory + ".", true
	case lifecycle.OutOfHeap:
		return "Raise " + fields.ExecutorHeap + ", or use more partitions.", true
	case lifecycle.ContainerOOMKilled:
		return "Raise that container's resources.limits.memory in " + fields.ExecutorContainers + ".", true
	case string(lifecycle.CauseInitContainerFailed), string(lifecycle.CauseContainerFailed):
		return "Fix what the message names. With " + fields.DeleteExecutors + " false, such a pod and its log stay while the driver does.", true
	case lifecycle.Evicted:
		return "If it keeps happening, ask for what the node ran short of, or use other nodes.", true
	}
	return "Run kubectl describe on the pod.", false
}
