//go:build cluster

package processnode

import corev1 "k8s.io/api/core/v1"

// Stop is a reason for which a kubelet ends a pod that nobody deleted.
type Stop struct {
	Reason, Message string
	// Disruption says that the node is the cause, and not a limit of the pod's own.
	Disruption bool
	// Collects says that the kubelet, short of disk, removes the containers before it has read their exits.
	Collects bool
}

// The stops, in a kubelet's words.
var (
	Shutdown = Stop{"Terminated", "Pod was terminated in response to imminent node shutdown.", true, false}
	Pressure = Stop{"Evicted", "The node was low on resource: ephemeral-storage.", true, true}
	Critical = Stop{"Preempting", "Preempted in order to admit critical pod", true, false}
	Deadline = Stop{"DeadlineExceeded", "Pod was active on the node longer than the specified deadline", false, false}
)

// Mark adds the stop to a status whose phase follows from its containers' exits. After a
// disruption, a pod whose containers exit 0 stays Succeeded and gets no reason.
func (s Stop) Mark(status *corev1.PodStatus) {
	if s.Collects {
		for i := range status.ContainerStatuses {
			status.ContainerStatuses[i].State = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}}
		}
		status.Phase = corev1.PodFailed
		Abandon(status)
	}
	if s.Disruption {
		SetCondition(status, corev1.DisruptionTarget, true, corev1.PodReasonTerminationByKubelet, s.Message)
		if status.Phase == corev1.PodSucceeded {
			return
		}
	}
	status.Phase, status.Reason, status.Message = corev1.PodFailed, s.Reason, s.Message
}

// Reject makes a status that of a pod which the kubelet did not admit.
func Reject(status *corev1.PodStatus, reason, message string) {
	*status = corev1.PodStatus{
		Phase: corev1.PodFailed, Reason: reason, Message: "Pod was rejected: " + message,
		QOSClass: status.QOSClass, StartTime: status.StartTime,
	}
}

// Abandon ends the containers of a deleted pod that never started. The kubelet makes up an exit for
// them, which has no time.
func Abandon(status *corev1.PodStatus) {
	for i := range status.ContainerStatuses {
		if c := &status.ContainerStatuses[i]; c.State.Waiting != nil && c.LastTerminationState.Terminated == nil {
			c.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{
				ExitCode: 137, Reason: "ContainerStatusUnknown", Message: "The container could not be located when the pod was terminated",
			}}
		}
	}
}
