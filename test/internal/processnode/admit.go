//go:build cluster

package processnode

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
)

// rejection is why the node does not admit a pod.
type rejection struct{ reason, message string }

// admit checks a pod that may have been bound without the scheduler. It ignores what other pods
// use, since the capacity is imaginary.
func (p *pod) admit(ctx context.Context) (*rejection, error) {
	for _, name := range slices.Sorted(maps.Keys(capacity)) {
		left := capacity[name].DeepCopy()
		for _, c := range p.spec().Containers {
			left.Sub(c.Resources.Requests[name])
		}
		if left.Sign() < 0 {
			return &rejection{"OutOf" + string(name), "Node didn't have enough resource: " + string(name)}, nil
		}
	}
	if len(p.spec().NodeSelector) == 0 {
		return nil, nil
	}
	node, err := p.node.Client.CoreV1().Nodes().Get(ctx, Name, metav1.GetOptions{})
	if err != nil || labels.SelectorFromSet(p.spec().NodeSelector).Matches(labels.Set(node.Labels)) {
		return nil, err
	}
	return &rejection{"NodeAffinity", "Predicate NodeAffinity failed: node(s) didn't match Pod's node affinity/selector"}, nil
}

// checkUser refuses runAsNonRoot for an image whose user is only a name, which may stand for root.
func (c *container) checkUser(image image) error {
	shared := ptr.Deref(c.pod.spec().SecurityContext, corev1.PodSecurityContext{})
	own := ptr.Deref(c.spec.SecurityContext, corev1.SecurityContext{})
	nonRoot := ptr.Deref(own.RunAsNonRoot, ptr.Deref(shared.RunAsNonRoot, false))
	if !nonRoot || image.userName == "" || own.RunAsUser != nil || shared.RunAsUser != nil {
		return nil
	}
	return fmt.Errorf("container has runAsNonRoot and image has non-numeric user (%s), cannot verify user is non-root", image.userName)
}
