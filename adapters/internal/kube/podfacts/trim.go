package podfacts

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// TrimApplicationPod drops all that [ApplicationPods] does not read, for a cache to hold less.
func TrimApplicationPod(pod *corev1.Pod, nameLabel string) {
	pod.Labels = only(pod.Labels, nameLabel, wellknown.LabelRole, wellknown.LabelAppID, wellknown.LabelSubmissionID)
	pod.Annotations = only(pod.Annotations, wellknown.AnnotationAttempt, wellknown.AnnotationSpecDigest, wellknown.AnnotationWorkload, exceptionAnnotation)
	if trace := pod.Annotations[exceptionAnnotation]; len(trace) > maxExceptionBytes {
		pod.Annotations[exceptionAnnotation] = problem.Shorten(trace, maxExceptionBytes)
	}
	pod.Spec = trimmedSpec(pod)
	status := &pod.Status
	pod.Status = corev1.PodStatus{
		Phase: status.Phase, Reason: status.Reason, Message: status.Message, StartTime: status.StartTime,
		HostIP: status.HostIP, PodIP: status.PodIP, Conditions: status.Conditions,
		InitContainerStatuses: each(status.InitContainerStatuses, trimmedContainer),
		ContainerStatuses:     each(status.ContainerStatuses, trimmedContainer),
	}
}

// TrimClusterPod is [TrimApplicationPod] for a master or a worker.
func TrimClusterPod(pod *corev1.Pod) {
	pod.Annotations, pod.Spec = only(pod.Annotations, wellknown.AnnotationWorkload), trimmedSpec(pod)
}

// trimmedSpec returns as much of a spec as [Pod] reads. Its one container has the requests of the whole pod.
func trimmedSpec(pod *corev1.Pod) corev1.PodSpec {
	main := corev1.Container{Name: sparkContainer(pod), Resources: corev1.ResourceRequirements{Requests: podspec.Requests(podspec.Footprint(&pod.Spec))}}
	for _, c := range pod.Spec.Containers {
		if c.Name == main.Name {
			main.TerminationMessagePolicy = c.TerminationMessagePolicy
		}
	}
	return corev1.PodSpec{
		SchedulingGates: pod.Spec.SchedulingGates, Containers: []corev1.Container{main},
		InitContainers: each(pod.Spec.InitContainers, func(c corev1.Container) corev1.Container {
			return corev1.Container{Name: c.Name, RestartPolicy: c.RestartPolicy, TerminationMessagePolicy: c.TerminationMessagePolicy}
		}),
	}
}

// trimmedContainer returns a copy. It leaves whole what a kubelet can write: the cache does
// not know the secrets, and one that is cut is harder to find.
func trimmedContainer(status corev1.ContainerStatus) corev1.ContainerStatus {
	state := *status.State.DeepCopy()
	if waiting := state.Waiting; waiting != nil {
		waiting.Message = problem.Shorten(waiting.Message, maxKubeletWordsBytes)
	}
	if end := state.Terminated; end != nil {
		end.Message, end.ContainerID = tail(end.Message, maxKubeletWordsBytes), ""
	}
	trimmed := corev1.ContainerStatus{Name: status.Name, Image: status.Image, Ready: status.Ready, Started: status.Started, RestartCount: status.RestartCount, State: state}
	if last := status.LastTerminationState.Terminated; last != nil {
		trimmed.LastTerminationState.Terminated = &corev1.ContainerStateTerminated{ExitCode: last.ExitCode, Reason: last.Reason}
	}
	return trimmed
}

func only(all map[string]string, keys ...string) map[string]string {
	maps.DeleteFunc(all, func(key, _ string) bool { return !slices.Contains(keys, key) })
	if len(all) == 0 {
		return nil
	}
	// A map keeps the room of what was deleted from it.
	return maps.Collect(maps.All(all))
}
