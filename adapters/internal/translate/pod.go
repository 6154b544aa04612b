package translate

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	maxPodMessageBytes   = 512
	maxLastWordsBytes    = 1 << 10
	maxDriverStatusBytes = 4 << 10
)

// startingUp lists the reasons for which every container waits at first.
var startingUp = []string{"", "ContainerCreating", "PodInitializing"}

// Pod returns what the rules need of a pod of either kind, apart from its metadata.
func Pod(pod *corev1.Pod) lifecycle.Pod {
	result := lifecycle.Pod{
		Name: pod.Name, UID: string(pod.UID), Role: pod.Labels[v1.LabelRole], CreatedAt: pod.CreationTimestamp.UTC(),
		Phase: lifecycle.Phase(cmp.Or(pod.Status.Phase, corev1.PodPending)),
		Ready: pod.Status.Phase == corev1.PodRunning && podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue,
	}
	if pod.DeletionTimestamp != nil {
		grace := time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second
		result.Deletion = &lifecycle.Deletion{Due: pod.DeletionTimestamp.UTC(), Grace: grace}
	}
	halt, disruption := trouble(pod.Status.Reason, pod.Status.Message), disruptionOf(pod)
	if result.Trouble = halt; halt.Reason == "" && disruption != nil {
		result.Trouble = disruption.Trouble
	} else if halt.Reason == "" {
		result.Trouble = startTrouble(pod)
	}

	if result.Role == quota.Driver {
		result.Halt, result.Disruption = halt, disruption
		result.Containers, result.Status = containers(pod), driverStatus(&pod.Status)
		result.SparkContainer = sparkContainer(pod)
	}
	return result
}

// sparkContainer asks the pod, since the application may have been edited. It is
// created last in the list, but a webhook may add others after it.
func sparkContainer(driver *corev1.Pod) (name string) {
	for _, container := range slices.Backward(driver.Spec.Containers) {
		if slices.ContainsFunc(container.Env, func(env corev1.EnvVar) bool { return env.Name == "SPARK_DRIVER_BIND_ADDRESS" }) {
			return container.Name
		}
		name = cmp.Or(name, container.Name)
	}
	return name
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func trouble(reason, message string) lifecycle.Trouble {
	if reason == "" {
		return lifecycle.Trouble{}
	}
	return lifecycle.Trouble{Reason: reason, Message: podMessage(message)}
}

func disruptionOf(pod *corev1.Pod) *lifecycle.Disruption {
	target := podCondition(pod, corev1.DisruptionTarget)
	if target.Status != corev1.ConditionTrue {
		return nil
	}
	return &lifecycle.Disruption{Trouble: trouble(cmp.Or(target.Reason, string(target.Type)), target.Message), At: target.LastTransitionTime.UTC()}
}

func startTrouble(pod *corev1.Pod) lifecycle.Trouble {
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return trouble(scheduled.Reason, scheduled.Message)
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && !slices.Contains(startingUp, waiting.Reason) {
			return trouble(waiting.Reason, waiting.Message)
		}
	}
	return lifecycle.Trouble{}
}

func containers(pod *corev1.Pod) []lifecycle.Container {
	all := each(pod.Status.InitContainerStatuses, func(status corev1.ContainerStatus) lifecycle.Container {
		result := container(status)
		result.Init = true
		result.Sidecar = slices.ContainsFunc(pod.Spec.InitContainers, func(spec corev1.Container) bool {
			return spec.Name == status.Name && ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
		})
		return result
	})
	return append(all, each(pod.Status.ContainerStatuses, container)...)
}

func container(status corev1.ContainerStatus) lifecycle.Container {
	result := lifecycle.Container{Name: status.Name, Ready: status.Ready, Restarts: status.RestartCount}
	if end := status.State.Terminated; end != nil {
		result.Exit = &lifecycle.Exit{Code: end.ExitCode, Reason: end.Reason, Message: terminationMessage(end.Message), At: end.FinishedAt.UTC()}
	}
	return result
}

// driverStatus returns as much of a PodStatus as explains an ending and fits a history.
func driverStatus(status *corev1.PodStatus) string {
	brief := corev1.PodStatus{Phase: status.Phase, Reason: status.Reason, Message: podMessage(status.Message), StartTime: status.StartTime}
	full := brief
	full.HostIP, full.PodIP = status.HostIP, status.PodIP
	full.InitContainerStatuses = each(status.InitContainerStatuses, briefContainer)
	full.ContainerStatuses = each(status.ContainerStatuses, briefContainer)
	full.Conditions = each(status.Conditions, func(c corev1.PodCondition) corev1.PodCondition {
		c.Message = podMessage(c.Message)
		return c
	})
	for _, candidate := range []*corev1.PodStatus{&full, &brief} {
		if text, err := json.Marshal(candidate); err == nil && len(text) < maxDriverStatusBytes {
			return string(text)
		}
	}
	return ""
}

func briefContainer(status corev1.ContainerStatus) corev1.ContainerStatus {
	state := *status.State.DeepCopy()
	if state.Waiting != nil {
		state.Waiting.Message = podMessage(state.Waiting.Message)
	}
	if state.Terminated != nil {
		state.Terminated.Message, state.Terminated.ContainerID = terminationMessage(state.Terminated.Message), ""
	}
	return corev1.ContainerStatus{Name: status.Name, Image: status.Image, Ready: status.Ready, RestartCount: status.RestartCount, State: state}
}

// podMessage makes a message safe to store.
func podMessage(text string) string {
	if text == "" {
		return ""
	}
	return problem.Shorten(problem.RedactText(text), maxPodMessageBytes)
}

// terminationMessage makes what a container wrote safe to store. It may be the end of a log, where the last words count most.
func terminationMessage(text string) string {
	const ellipsis = "..."
	if text == "" {
		return ""
	}
	if text = problem.RedactText(text); len(text) > maxLastWordsBytes {
		text = ellipsis + strings.ToValidUTF8(text[len(text)-maxLastWordsBytes+len(ellipsis):], "")
	}
	return text
}
