//go:build cluster

package processnode

import (
	"context"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// update makes a change to the pod's state and has it reported.
func (p *pod) update(change func()) {
	p.mutex.Lock()
	change()
	starting := slices.ContainsFunc(p.containers, func(c *container) bool {
		return c.status.State.Waiting != nil && c.status.LastTerminationState.Terminated == nil
	})
	if p.phase == corev1.PodPending && !starting {
		p.phase = corev1.PodRunning
	}
	p.mutex.Unlock()
	select {
	case p.changed <- struct{}{}:
	default:
	}
}

// report writes the status after each change, until it has written the final one.
func (p *pod) report(ctx context.Context) {
	for {
		select {
		case <-p.changed:
		case <-ctx.Done():
			return
		}
		p.mutex.Lock()
		final, stopping := p.final, p.wanted.Err() != nil || p.rejected != nil
		p.mutex.Unlock()
		// A pod that ends by itself shows its exits before its final phase. One that is stopped
		// shows nothing until it can show both, and why.
		if stopping {
			p.node.publishNames()
		} else {
			p.publish(ctx)
		}
		if final != "" {
			p.update(func() { p.phase = final })
			p.publish(ctx)
			return
		}
	}
}

func (p *pod) publish(ctx context.Context) {
	// Names come first, so that whoever sees a ready pod can reach it.
	p.node.publishNames()
	persist(ctx, func() error { return p.writeStatus(ctx) })
}

func (p *pod) writeStatus(ctx context.Context) error {
	pods := p.node.Client.CoreV1().Pods(p.namespace)
	object, err := pods.Get(ctx, p.name, metav1.GetOptions{})
	if err != nil || object.UID != p.uid {
		return client.IgnoreNotFound(err)
	}
	before := object.Status.DeepCopy()
	p.describe(&object.Status)
	if equality.Semantic.DeepEqual(before, &object.Status) {
		return nil
	}
	_, err = pods.UpdateStatus(ctx, object, metav1.UpdateOptions{})
	return client.IgnoreNotFound(err)
}

func (p *pod) describe(status *corev1.PodStatus) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	ended := p.phase == p.final
	if p.wanted.Err() != nil && !ended {
		return // the stop began after report had looked
	}
	status.Phase, status.StartTime = p.phase, ptr.To(p.startTime.Rfc3339Copy())
	if p.rejected != nil {
		Reject(status, p.rejected.reason, p.rejected.message)
		return
	}
	status.HostIP, status.HostIPs = hostIP, []corev1.HostIP{{IP: hostIP}}
	status.PodIP, status.PodIPs = p.ip, []corev1.PodIP{{IP: p.ip}}
	status.InitContainerStatuses, status.ContainerStatuses = statuses(p.initContainers), statuses(p.containers)
	SetCondition(status, corev1.PodInitialized, p.initialized, "", "")
	SetCondition(status, corev1.ContainersReady, p.readyLocked(), "", "")
	SetCondition(status, corev1.PodReady, p.readyLocked(), "", "")
	if p.wanted.Err() != nil {
		Abandon(status)
	}
	if p.stopped != nil {
		p.stopped.Mark(status)
	}
}

func statuses(containers []*container) []corev1.ContainerStatus {
	var all []corev1.ContainerStatus
	for _, c := range containers {
		all = append(all, *c.status.DeepCopy())
	}
	return all
}

// Now is the time as a pod's status holds it: cut to whole seconds.
func Now() metav1.Time { return metav1.Now().Rfc3339Copy() }

// SetCondition sets a pod's condition as a kubelet does: its time moves only when its truth does.
func SetCondition(status *corev1.PodStatus, kind corev1.PodConditionType, holds bool, reason, message string) {
	next := corev1.PodCondition{Type: kind, Status: corev1.ConditionFalse, Reason: reason, Message: message, LastTransitionTime: Now()}
	if holds {
		next.Status = corev1.ConditionTrue
	}
	i := slices.IndexFunc(status.Conditions, func(c corev1.PodCondition) bool { return c.Type == kind })
	if i < 0 {
		status.Conditions = append(status.Conditions, next)
		return
	}
	if old := status.Conditions[i]; old.Status == next.Status {
		next.LastTransitionTime = old.LastTransitionTime
	}
	status.Conditions[i] = next
}

func (p *pod) ready() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.readyLocked()
}

func (p *pod) readyLocked() bool {
	return !slices.ContainsFunc(p.allContainers(), func(c *container) bool { return !c.status.Ready })
}

func (p *pod) ended() bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.phase == corev1.PodSucceeded || p.phase == corev1.PodFailed
}
