//go:build cluster

package cluster

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/test/internal/processnode"
)

// Step edits a pod's status, and may set its node name to have it bound. Applying a step twice
// must change nothing more. Any such function will do beside those here.
type Step func(pod *corev1.Pod)

// Steps joins steps into one.
func Steps(steps ...Step) Step {
	return func(pod *corev1.Pod) {
		for _, step := range steps {
			step(pod)
		}
	}
}

// Unschedulable leaves the pod unbound, with the scheduler's explanation.
func Unschedulable(message string) Step {
	return func(pod *corev1.Pod) {
		processnode.SetCondition(&pod.Status, corev1.PodScheduled, false, corev1.PodReasonUnschedulable, message)
	}
}

// Waiting binds the pod and keeps it pending for a reason such as ImagePullBackOff.
func Waiting(reason, message string) Step {
	return func(pod *corev1.Pod) {
		place(pod, corev1.PodPending, false)
		for i := range pod.Status.ContainerStatuses {
			pod.Status.ContainerStatuses[i].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
		}
	}
}

// Running starts all containers and leaves them not ready.
func Running(pod *corev1.Pod) { run(pod, false) }

// Ready starts all containers and makes them ready.
func Ready(pod *corev1.Pod) { run(pod, true) }

// Succeed ends all containers with status 0.
func Succeed(pod *corev1.Pod) { Exit(0)(pod) }

// Fail ends all containers with status 1.
func Fail(pod *corev1.Pod) { Exit(1)(pod) }

// Exit ends all containers that have not ended, and with them the pod.
func Exit(code int32) Step { return exitAll(code, "") }

func exitAll(code int32, reason string) Step {
	return func(pod *corev1.Pod) {
		place(pod, corev1.PodSucceeded, false)
		for i := range pod.Status.ContainerStatuses {
			status := &pod.Status.ContainerStatuses[i]
			terminate(status, code, reason)
			if status.State.Terminated.ExitCode != 0 {
				pod.Status.Phase = corev1.PodFailed
			}
		}
	}
}

// ExitContainer ends one container, for a reason such as OOMKilled or "" for the usual one.
// The pod runs on while it has others.
func ExitContainer(name string, code int32, reason string) Step {
	return func(pod *corev1.Pod) {
		run(pod, false)
		othersRun := false
		for i := range pod.Status.ContainerStatuses {
			status := &pod.Status.ContainerStatuses[i]
			if status.Name == name {
				terminate(status, code, reason)
			}
			status.Ready = status.State.Running != nil
			othersRun = othersRun || status.Ready
		}
		if !othersRun {
			Exit(code)(pod)
		}
	}
}

// TerminationMessage gives a message to the containers that an earlier step has ended.
func TerminationMessage(message string) Step {
	return func(pod *corev1.Pod) {
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if end := status.State.Terminated; end != nil {
				end.Message = message
			}
		}
	}
}

// StartError ends the pod as one whose command cannot be run.
func StartError(message string) Step {
	return Steps(exitAll(128, "StartError"), TerminationMessage(message))
}

// InitFails ends the pod with a failure of its first init container.
func InitFails(code int32) Step {
	return func(pod *corev1.Pod) {
		Waiting("PodInitializing", "")(pod)
		if len(pod.Status.InitContainerStatuses) == 0 {
			pod.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: pod.Spec.InitContainers[0].Name}}
		}
		terminate(&pod.Status.InitContainerStatuses[0], code, "")
		pod.Status.Phase = corev1.PodFailed
		processnode.SetCondition(&pod.Status, corev1.PodInitialized, false, "", "")
	}
}

// Evicted ends the pod as one that is over its own storage limit: with no DisruptionTarget.
func Evicted(message string) Step {
	return stop(processnode.Stop{Reason: "Evicted", Message: message}, 137)
}

// NodeShutdown stops the pod as a node that powers off does. Its containers exit with that code;
// with 0, the pod is Succeeded and only its DisruptionTarget tells of the stop.
func NodeShutdown(code int32) Step { return stop(processnode.Shutdown, code) }

// NodePressure is NodeShutdown for a node that is short of disk, where the exit is lost.
func NodePressure(code int32) Step { return stop(processnode.Pressure, code) }

// CriticalPod is NodeShutdown for a node that makes room for a critical pod.
func CriticalPod(code int32) Step { return stop(processnode.Critical, code) }

// DeadlineExceeded stops the pod for its activeDeadlineSeconds. It is Failed whatever the code.
func DeadlineExceeded(code int32) Step { return stop(processnode.Deadline, code) }

// Rejected binds the pod and refuses it, for a reason such as OutOfcpu, NodeAffinity, NodeShutdown
// or Evicted. It leaves no container status, also when a restarted kubelet refuses a running pod.
func Rejected(reason, message string) Step {
	return func(pod *corev1.Pod) {
		place(pod, corev1.PodFailed, false)
		processnode.Reject(&pod.Status, reason, message)
	}
}

// Rebooted ends the pod as a kubelet finds it after its node was reset.
func Rebooted(pod *corev1.Pod) { exitAll(255, "Unknown")(pod) }

// NodeLost makes a pod not ready as the control plane does when its node falls silent: the
// containers still look ready. Ready brings it back.
func NodeLost(pod *corev1.Pod) { processnode.SetCondition(&pod.Status, corev1.PodReady, false, "", "") }

func abandon(pod *corev1.Pod) { processnode.Abandon(&pod.Status) }

func stop(why processnode.Stop, code int32) Step {
	return func(pod *corev1.Pod) {
		Exit(code)(pod)
		why.Mark(&pod.Status)
	}
}

func run(pod *corev1.Pod, ready bool) {
	place(pod, corev1.PodRunning, ready)
	for i := range pod.Status.ContainerStatuses {
		status := &pod.Status.ContainerStatuses[i]
		if status.State.Running == nil && status.State.Terminated == nil {
			status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: processnode.Now()}}
		}
		status.Started = ptr.To(status.State.Running != nil)
		status.Ready = ready && *status.Started
	}
}

func place(pod *corev1.Pod, phase corev1.PodPhase, ready bool) {
	pod.Spec.NodeName = cmp.Or(pod.Spec.NodeName, FakeNode)
	pod.Status.Phase = phase
	if pod.Status.StartTime == nil {
		pod.Status.StartTime = ptr.To(processnode.Now())
	}
	if len(pod.Status.ContainerStatuses) == 0 {
		for _, container := range pod.Spec.Containers {
			pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses, corev1.ContainerStatus{Name: container.Name, Image: container.Image})
		}
	}
	processnode.SetCondition(&pod.Status, corev1.PodScheduled, true, "", "")
	processnode.SetCondition(&pod.Status, corev1.PodInitialized, true, "", "")
	processnode.SetCondition(&pod.Status, corev1.ContainersReady, ready, "", "")
	processnode.SetCondition(&pod.Status, corev1.PodReady, ready, "", "")
}

func terminate(status *corev1.ContainerStatus, code int32, reason string) {
	if status.State.Terminated != nil {
		return
	}
	end := &corev1.ContainerStateTerminated{ExitCode: code, Reason: cmp.Or(reason, "Error"), StartedAt: processnode.Now(), FinishedAt: processnode.Now()}
	if code == 0 {
		end.Reason = cmp.Or(reason, "Completed")
	}
	if status.State.Running != nil {
		end.StartedAt = status.State.Running.StartedAt
	}
	status.State, status.Ready, status.Started = corev1.ContainerState{Terminated: end}, false, ptr.To(false)
}
