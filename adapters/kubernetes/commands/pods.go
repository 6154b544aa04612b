package commands

import (
	"cmp"
	"context"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podfacts"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// labelExecutorID is Spark's.
const labelExecutorID = "spark-exec-id"

// roles returns the role of the object's one leading pod, and that of the many.
func (o *Object) roles() (leader, follower string) {
	if o.Type.Class == Clusters {
		return quota.Master, quota.Worker
	}
	return quota.Driver, quota.Executor
}

// selector finds the pods that carry the object's name. No pod can carry a name that fits no label.
func (o *Object) selector(role string) (_ string, possible bool) {
	set := labels.Set{o.Type.kind.NameLabel: o.GetName()}
	if role == quota.Driver && o.Type.Class == Servers {
		role = wellknown.RoleConnectServer
	}
	if role != "" {
		set[wellknown.LabelRole] = role
	}
	return set.String(), len(validation.IsValidLabelValue(o.GetName())) == 0
}

// pods returns the object's own pods of a role, the oldest first.
func (c *Client) pods(ctx context.Context, o *Object, role string) ([]*corev1.Pod, error) {
	asked := role
	if role == quota.Executor {
		asked = "" // They are traced through their drivers.
	}
	selector, possible := o.selector(asked)
	if !possible {
		return nil, nil
	}
	list, err := c.requests.core.Pods(o.GetNamespace()).List(ctx, metav1.ListOptions{LabelSelector: selector})
	if err != nil {
		return nil, failed(ctx, err, "list the pods of %s", o)
	}
	var pods []*corev1.Pod
	for i := range list.Items {
		pods = append(pods, &list.Items[i])
	}
	if o.Type.Class != Clusters {
		own, _ := ownership.Application{Name: o.GetName(), UID: string(o.GetUID())}.Pods(o.status, podfacts.ApplicationPods(pods, nil))
		pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool {
			return podfacts.Role(pod) != role || !slices.ContainsFunc(own, func(p lifecycle.Pod) bool { return p.UID == string(pod.UID) })
		})
	}
	slices.SortStableFunc(pods, func(a, b *corev1.Pod) int { return a.CreationTimestamp.Compare(b.CreationTimestamp.Time) })
	return pods, nil
}

// idOf is an executor's ID, or the number that ends a worker's name.
func idOf(pod *corev1.Pod) string {
	return cmp.Or(pod.Labels[labelExecutorID], pod.Name[strings.LastIndexByte(pod.Name, '-')+1:])
}

// The names of the ports of Spark's web pages.
const (
	driverUIPort = "spark-ui"
	daemonUIPort = "web"
)

func (o *Object) sparkContainer(pod *corev1.Pod) string {
	if o.Type.Class != Clusters {
		return podfacts.Pod(&corev1.Pod{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec}, nil).SparkContainer
	}
	name, _ := portNamed(pod, daemonUIPort)
	return cmp.Or(name, pod.Spec.Containers[0].Name)
}

func portNamed(pod *corev1.Pod, name string) (container string, number int32) {
	for _, container := range pod.Spec.Containers {
		for _, port := range container.Ports {
			if port.Name == name {
				return container.Name, port.ContainerPort
			}
		}
	}
	return "", 0
}

// progress says whether a container has a log, and whether that is complete.
func progress(pod *corev1.Pod, container string) (started, ended bool) {
	ended = pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if status.Name == container {
			exited := status.State.Terminated != nil
			restarts := pod.Spec.RestartPolicy == corev1.RestartPolicyAlways
			return exited || status.State.Running != nil || status.LastTerminationState.Terminated != nil, ended || exited && !restarts
		}
	}
	return false, ended
}
