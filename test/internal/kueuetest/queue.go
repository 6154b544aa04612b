package kueuetest

import (
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
)

// Flavor is a ResourceFlavor and its quota. All flavors of a queue must cover the same resources.
type Flavor struct {
	Name  string
	Spec  kueue.ResourceFlavorSpec
	Quota corev1.ResourceList
}

// NewQueue creates the flavors, a ClusterQueue named after the namespace in which a higher priority
// preempts a lower one, and a LocalQueue of the given name that points to it.
func (m *Manager) NewQueue(ctx context.Context, namespace, name string, flavors ...Flavor) error {
	group := kueue.ResourceGroup{CoveredResources: slices.Sorted(maps.Keys(flavors[0].Quota))}
	var objects []client.Object
	for _, flavor := range flavors {
		objects = append(objects, &kueue.ResourceFlavor{ObjectMeta: metav1.ObjectMeta{Name: flavor.Name}, Spec: flavor.Spec})
		quotas := kueue.FlavorQuotas{Name: kueue.ResourceFlavorReference(flavor.Name)}
		for _, resource := range group.CoveredResources {
			quotas.Resources = append(quotas.Resources, kueue.ResourceQuota{Name: resource, NominalQuota: flavor.Quota[resource]})
		}
		group.Flavors = append(group.Flavors, quotas)
	}
	objects = append(objects,
		&kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: namespace}, Spec: kueue.ClusterQueueSpec{
			NamespaceSelector: &metav1.LabelSelector{},
			ResourceGroups:    []kueue.ResourceGroup{group},
			Preemption:        &kueue.ClusterQueuePreemption{WithinClusterQueue: kueue.PreemptionPolicyLowerPriority},
		}},
		&kueue.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name},
			Spec:       kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(namespace)},
		})
	for _, object := range objects {
		if err := m.Client.Create(ctx, object); err != nil {
			return fmt.Errorf("create %T %s: %w", object, object.GetName(), err)
		}
	}
	return nil
}

// Reserved returns what Kueue reports as reserved in a ClusterQueue, over all flavors, without zeros.
func (m *Manager) Reserved(ctx context.Context, clusterQueue string) (corev1.ResourceList, error) {
	var queue kueue.ClusterQueue
	if err := m.Client.Get(ctx, client.ObjectKey{Name: clusterQueue}, &queue); err != nil {
		return nil, err
	}
	reserved := corev1.ResourceList{}
	for _, flavor := range queue.Status.FlavorsReservation {
		for _, usage := range flavor.Resources {
			if !usage.Total.IsZero() {
				sum := reserved[usage.Name]
				sum.Add(usage.Total)
				reserved[usage.Name] = sum
			}
		}
	}
	return reserved, nil
}
