package cases

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
)

// EndsLike returns an error unless both pods go through the same changes from their first exit on,
// apart from times and wording.
func (r Recording) EndsLike(other Recording) error {
	if got, want := r.ending(), other.ending(); !slices.Equal(got, want) {
		return fmt.Errorf("the pod ends\n\t%s\nand not\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
	return nil
}

func (r Recording) ending() []string {
	var lines []string
	for _, version := range r.Versions {
		// A busy kubelet sometimes writes the final phase just before the exit, or before it makes one up for a container that it lost.
		if version.Final() && slices.ContainsFunc(version.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool {
			return c.State.Running != nil || c.State.Waiting != nil && c.LastTerminationState.Terminated != nil
		}) {
			continue
		}
		if version.Ended() || slices.ContainsFunc(version.Status.InitContainerStatuses, r.failedToInitialize) {
			lines = append(lines, version.outline())
		}
	}
	return slices.Compact(lines)
}

func (r Recording) failedToInitialize(status corev1.ContainerStatus) bool {
	sidecar := slices.ContainsFunc(r.Spec.InitContainers, func(c corev1.Container) bool { return c.Name == status.Name && c.RestartPolicy != nil })
	return !sidecar && status.State.Terminated != nil && status.State.Terminated.ExitCode != 0
}

func (v Version) outline() string {
	// A quick exit shows under Pending or Running, as chance has it.
	parts := []string{"no final phase"}
	if v.Final() {
		parts[0] = string(v.Status.Phase)
	}
	if v.Status.Reason != "" {
		parts = append(parts, "reason "+v.Status.Reason)
	}
	if target := v.Condition(corev1.DisruptionTarget); target.Status == corev1.ConditionTrue {
		parts = append(parts, "disrupted by "+target.Reason)
	}
	if v.Condition(corev1.PodReady).Status == corev1.ConditionTrue {
		parts = append(parts, "ready")
	}
	for _, container := range slices.Concat(v.Status.InitContainerStatuses, v.Status.ContainerStatuses) {
		if end := container.State.Terminated; end != nil {
			parts = append(parts, fmt.Sprintf("%s exited %d (%s, message: %t)", container.Name, end.ExitCode, end.Reason, end.Message != ""))
		}
	}
	if v.GracePeriod != nil {
		parts = append(parts, fmt.Sprintf("deleted (for the last time: %t)", *v.GracePeriod == 0))
	}
	return strings.Join(parts, ", ")
}
