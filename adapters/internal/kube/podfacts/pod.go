// Package podfacts reports pods and their owners in the domain's words. It decides nothing.
package podfacts

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

const (
	maxPodMessageBytes   = 512
	maxLastWordsBytes    = 1 << 10
	maxDriverStatusBytes = 4 << 10
	// maxKubeletWordsBytes is the most that a kubelet reports of a termination message.
	maxKubeletWordsBytes = 4 << 10
	maxExceptionBytes    = 32 << 10
	// A kubelet takes at most 80 lines and 2,048 bytes of a log. A cut character can make that a little less.
	logTailLines, logTailBytes = 80, 2040
)

// exceptionAnnotation is where a driver of Spark 4.1 or later leaves the exception that ends it.
const exceptionAnnotation = "spark.exit-exception"

// startingUp lists the reasons for which every container waits at first.
var startingUp = []string{"", "ContainerCreating", "PodInitializing"}

// Pod returns what the rules need of a pod of either kind, apart from its metadata.
// Every text passes through the redactor of the pod's resource before it is shortened.
func Pod(pod *corev1.Pod, r *redact.Redactor) lifecycle.Pod {
	result := lifecycle.Pod{
		Name: pod.Name, UID: string(pod.UID), Role: Role(pod), CreatedAt: pod.CreationTimestamp.UTC(),
		Phase: lifecycle.Phase(cmp.Or(pod.Status.Phase, corev1.PodPending)),
		Ready: pod.Status.Phase == corev1.PodRunning && podCondition(pod, corev1.PodReady).Status == corev1.ConditionTrue,

		Quota: podQuota(pod),
		OutOfMemory: slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
			// Under Spark's StatefulSet and Deployment allocators, the container restarts in its pod.
			return killedForMemory(status.State) || killedForMemory(status.LastTerminationState)
		}),
	}
	if pod.DeletionTimestamp != nil {
		grace := time.Duration(ptr.Deref(pod.DeletionGracePeriodSeconds, 0)) * time.Second
		result.Deletion = &lifecycle.Deletion{Due: pod.DeletionTimestamp.UTC(), Grace: grace}
	}
	halt, disruption := trouble(pod.Status.Reason, pod.Status.Message, r), disruptionOf(pod, r)
	if result.Trouble = halt; halt.Reason == "" && disruption != nil {
		result.Trouble = disruption.Trouble
	} else if halt.Reason == "" && !gated(pod) {
		result.Trouble = startTrouble(pod, r)
	}

	result.Halt, result.Disruption = halt, disruption
	if result.Role == quota.Driver || !result.Ready {
		result.Containers, result.SparkContainer = containers(pod, r), sparkContainer(pod)
	}
	if result.Role == quota.Driver {
		result.IP, result.Exception = pod.Status.PodIP, r.Output(pod.Annotations[exceptionAnnotation])
		result.Status = driverStatus(&pod.Status, r, true)
		if slices.ContainsFunc(result.Containers, func(c lifecycle.Container) bool { return c.Exit != nil && c.Exit.Message != "" }) {
			result.StatusWithoutOutput = driverStatus(&pod.Status, r, false)
		}
	}
	return result
}

// Role returns the name of the pod set that a pod belongs to.
func Role(pod *corev1.Pod) string {
	if role := pod.Labels[wellknown.LabelRole]; role != wellknown.RoleConnectServer {
		return role
	}
	return quota.Driver
}

func killedForMemory(state corev1.ContainerState) bool {
	return state.Terminated != nil && state.Terminated.Reason == lifecycle.OOMKilled
}

// sparkContainer asks the pod, since the application may have been edited. It is
// created last in the list, but a webhook may add others after it.
func sparkContainer(pod *corev1.Pod) (name string) {
	if pod.Labels[wellknown.LabelRole] == wellknown.RoleConnectServer {
		return serverContainer(pod.Spec.Containers)
	}
	for _, container := range slices.Backward(pod.Spec.Containers) {
		if slices.ContainsFunc(container.Env, func(env corev1.EnvVar) bool {
			return env.Name == "SPARK_DRIVER_BIND_ADDRESS" || env.Name == "SPARK_EXECUTOR_ID"
		}) {
			return container.Name
		}
		name = cmp.Or(name, container.Name)
	}
	return name
}

// serverContainer is the one of Spark's name, or else the first that runs a daemon of Spark's. A sidecar may run one too.
func serverContainer(containers []corev1.Container) (name string) {
	var daemon string
	for _, container := range containers {
		if container.Name == "spark-kubernetes-driver" {
			return container.Name
		}
		if slices.ContainsFunc(container.Env, func(env corev1.EnvVar) bool { return env.Name == "SPARK_NO_DAEMONIZE" }) {
			daemon = cmp.Or(daemon, container.Name)
		}
		name = cmp.Or(name, container.Name)
	}
	return cmp.Or(daemon, name)
}

func podCondition(pod *corev1.Pod, kind corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == kind {
			return condition
		}
	}
	return corev1.PodCondition{}
}

func trouble(reason, message string, r *redact.Redactor) lifecycle.Trouble {
	if reason == "" {
		return lifecycle.Trouble{}
	}
	return lifecycle.Trouble{Reason: reason, Message: podMessage(message, r)}
}

func disruptionOf(pod *corev1.Pod, r *redact.Redactor) *lifecycle.Disruption {
	target := podCondition(pod, corev1.DisruptionTarget)
	if target.Status != corev1.ConditionTrue {
		return nil
	}
	return &lifecycle.Disruption{Trouble: trouble(cmp.Or(target.Reason, string(target.Type)), target.Message, r), At: target.LastTransitionTime.UTC()}
}

func startTrouble(pod *corev1.Pod, r *redact.Redactor) lifecycle.Trouble {
	if scheduled := podCondition(pod, corev1.PodScheduled); scheduled.Status == corev1.ConditionFalse {
		return trouble(scheduled.Reason, scheduled.Message, r)
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil && !slices.Contains(startingUp, waiting.Reason) {
			if role := pod.Labels[wellknown.LabelRole]; role == quota.Master || role == quota.Worker {
				return trouble(waiting.Reason, waiting.Message, r) // An edit replaces these pods.
			}
			return lifecycle.Trouble{Reason: waiting.Reason, Message: waitingMessage(waiting.Message, r)}
		}
	}
	return lifecycle.Trouble{}
}

func containers(pod *corev1.Pod, r *redact.Redactor) []lifecycle.Container {
	all := each(pod.Status.InitContainerStatuses, func(status corev1.ContainerStatus) lifecycle.Container {
		result := container(status, pod.Spec.InitContainers, r)
		result.Init = true
		result.Sidecar = slices.ContainsFunc(pod.Spec.InitContainers, func(spec corev1.Container) bool {
			return spec.Name == status.Name && ptr.Deref(spec.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways
		})
		result.Initializing = status.State.Running != nil && (!result.Sidecar || !ptr.Deref(status.Started, false))
		return result
	})
	return append(all, each(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) lifecycle.Container {
		return container(status, pod.Spec.Containers, r)
	})...)
}

func container(status corev1.ContainerStatus, specs []corev1.Container, r *redact.Redactor) lifecycle.Container {
	result := lifecycle.Container{Name: status.Name, Ready: status.Ready, Restarts: status.RestartCount}
	if end := status.State.Terminated; end != nil {
		result.Exit = &lifecycle.Exit{Code: end.ExitCode, Reason: end.Reason, Message: r.Output(tail(end.Message, maxKubeletWordsBytes)), At: end.FinishedAt.UTC()}
		// A template that says File keeps the log private.
		fromLog := slices.ContainsFunc(specs, func(spec corev1.Container) bool {
			return spec.Name == status.Name && spec.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError
		})
		result.Exit.Partial = fromLog && (len(end.Message) >= logTailBytes || strings.Count(end.Message, "\n") >= logTailLines-1)
	}
	return result
}

// driverStatus returns as much of a PodStatus as explains an ending and fits a history.
func driverStatus(status *corev1.PodStatus, r *redact.Redactor, withOutput bool) string {
	briefContainer := func(status corev1.ContainerStatus) corev1.ContainerStatus {
		if status = redactedContainer(status, r); !withOutput && status.State.Terminated != nil {
			status.State.Terminated.Message = ""
		}
		return status
	}
	brief := corev1.PodStatus{Phase: status.Phase, Reason: status.Reason, Message: podMessage(status.Message, r), StartTime: status.StartTime}
	full := brief
	full.HostIP, full.PodIP = status.HostIP, status.PodIP
	full.InitContainerStatuses = each(status.InitContainerStatuses, briefContainer)
	full.ContainerStatuses = each(status.ContainerStatuses, briefContainer)
	full.Conditions = each(status.Conditions, func(c corev1.PodCondition) corev1.PodCondition {
		c.Message = podMessage(c.Message, r)
		return c
	})
	exits := brief
	exits.InitContainerStatuses, exits.ContainerStatuses = exitsOnly(status.InitContainerStatuses), exitsOnly(status.ContainerStatuses)
	for _, candidate := range []*corev1.PodStatus{&full, &exits, &brief} {
		if text, err := json.Marshal(candidate); err == nil && len(text) < maxDriverStatusBytes {
			return string(text)
		}
	}
	return ""
}

// exitsOnly keeps what [StoredDriver] needs.
func exitsOnly(statuses []corev1.ContainerStatus) (exits []corev1.ContainerStatus) {
	for _, status := range statuses {
		if end := status.State.Terminated; end != nil {
			state := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: end.ExitCode, Reason: end.Reason}}
			exits = append(exits, corev1.ContainerStatus{Name: status.Name, State: state})
		}
	}
	return exits
}

// StoredDriver reads a driver's exits back from a stored PodStatus, whichever operator stored it.
// It leaves out all free text, which may not have been redacted.
func StoredDriver(stored string) lifecycle.Pod {
	var status corev1.PodStatus
	if json.Unmarshal([]byte(stored), &status) != nil {
		return lifecycle.Pod{}
	}
	pod := corev1.Pod{Status: corev1.PodStatus{InitContainerStatuses: exitsOnly(status.InitContainerStatuses), ContainerStatuses: exitsOnly(status.ContainerStatuses)}}
	return lifecycle.Pod{Halt: lifecycle.Trouble{Reason: status.Reason}, Containers: containers(&pod, nil)}
}

func redactedContainer(status corev1.ContainerStatus, r *redact.Redactor) corev1.ContainerStatus {
	status = trimmedContainer(status)
	status.Image, status.Started = r.Text(status.Image), nil
	if waiting := status.State.Waiting; waiting != nil {
		waiting.Message = waitingMessage(waiting.Message, r)
	}
	if end := status.State.Terminated; end != nil {
		end.Message = terminationMessage(end.Message, r)
	}
	return status
}

// podMessage makes a message safe to store.
func podMessage(text string, r *redact.Redactor) string {
	return problem.Shorten(r.Text(text), maxPodMessageBytes)
}

// waitingMessage is podMessage for why a container does not start, which may quote its command, variables or paths.
func waitingMessage(text string, r *redact.Redactor) string {
	return problem.Shorten(r.Output(text), maxPodMessageBytes)
}

// terminationMessage makes what a container wrote safe to store.
func terminationMessage(text string, r *redact.Redactor) string {
	return tail(r.Output(tail(text, maxKubeletWordsBytes)), maxLastWordsBytes)
}

// tail keeps the end of a text. It may be a log, where the last words count most.
func tail(text string, limit int) string {
	const ellipsis = "..."
	if len(text) <= limit {
		return text
	}
	return ellipsis + strings.ToValidUTF8(text[len(text)-limit+len(ellipsis):], "")
}

func each[From, To any](list []From, convert func(From) To) []To {
	var converted []To
	for _, item := range list {
		converted = append(converted, convert(item))
	}
	return converted
}
