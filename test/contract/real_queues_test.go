//go:build cluster

package contract

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func installClassesAndFlavors(t cluster.TB) {
	for name, value := range priorityClasses {
		require.NoError(t, manager.Client.Create(context.Background(), &kueue.WorkloadPriorityClass{ObjectMeta: metav1.ObjectMeta{Name: name}, Value: value}))
	}
	for _, name := range flavorNames {
		require.NoError(t, manager.Client.Create(context.Background(), &kueue.ResourceFlavor{
			ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: kueue.ResourceFlavorSpec{NodeLabels: map[string]string{PoolLabel: name}},
		}))
	}
}

// installQueues gives the real Kueue the queues of the model, under names that no other test uses.
func installQueues(t *testing.T, namespace string, setup queues.Setup) {
	for _, c := range setup.Cohorts {
		require.NoError(t, manager.Client.Create(t.Context(), &kueue.Cohort{
			ObjectMeta: metav1.ObjectMeta{Name: namespace + "-" + c.Name},
			Spec:       kueue.CohortSpec{ParentName: cohortIn(namespace, c.Parent), ResourceGroups: groupsOf(c.ResourceGroups), FairSharing: weightOf(c.Weight)},
		}))
	}
	for _, q := range setup.ClusterQueues {
		name := namespace + "-" + q.Name
		local := &kueue.LocalQueue{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: q.Name}, Spec: kueue.LocalQueueSpec{ClusterQueue: kueue.ClusterQueueReference(name)},
		}
		require.NoError(t, manager.Client.Create(t.Context(), &kueue.ClusterQueue{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: specOf(namespace, q)}))
		require.NoError(t, manager.Client.Create(t.Context(), local))
		cluster.Eventually(t, "queue "+q.Name+" is active", func() error {
			err := manager.Client.Get(t.Context(), client.ObjectKeyFromObject(local), local)
			if err == nil && !meta.IsStatusConditionTrue(local.Status.Conditions, kueue.LocalQueueActive) {
				err = errors.New("it is not")
			}
			return err
		})
	}
}

func specOf(namespace string, q queues.ClusterQueue) kueue.ClusterQueueSpec {
	policy := func(victims queues.Victims) kueue.PreemptionPolicy {
		return cmp.Or(kueue.PreemptionPolicy(victims), kueue.PreemptionPolicyNever)
	}
	spec := kueue.ClusterQueueSpec{
		CohortName: cohortIn(namespace, q.Cohort), ResourceGroups: groupsOf(q.ResourceGroups), FairSharing: weightOf(q.Weight),
		NamespaceSelector: &metav1.LabelSelector{}, FlavorFungibility: &kueue.FlavorFungibility{},
		Preemption: &kueue.ClusterQueuePreemption{WithinClusterQueue: policy(q.Preemption.WithinClusterQueue), ReclaimWithinCohort: policy(q.Preemption.ReclaimWithinCohort)},
	}
	if q.StrictFIFO {
		spec.QueueingStrategy = kueue.StrictFIFO
	}
	if q.AvoidBorrowing {
		spec.FlavorFungibility.WhenCanBorrow = kueue.TryNextFlavor
	}
	if q.PreemptEarly {
		spec.FlavorFungibility.WhenCanPreempt = kueue.MayStopSearch
	}
	if q.Preemption.BorrowWithinCohort {
		spec.Preemption.BorrowWithinCohort = &kueue.BorrowWithinCohort{Policy: kueue.BorrowWithinCohortPolicyLowerPriority, MaxPriorityThreshold: q.Preemption.MaxPriorityThreshold}
	}
	return spec
}

func cohortIn(namespace, name string) kueue.CohortReference {
	if name == "" {
		return ""
	}
	return kueue.CohortReference(namespace + "-" + name)
}

func weightOf(weight *float64) *kueue.FairSharing {
	if weight == nil {
		return nil
	}
	return &kueue.FairSharing{Weight: new(resource.MustParse(fmt.Sprint(*weight)))}
}

func groupsOf(groups []queues.ResourceGroup) []kueue.ResourceGroup {
	if len(groups) == 0 {
		return nil
	}
	cpu := func(amounts map[string]int64) *resource.Quantity {
		if millis, set := amounts["cpu"]; set {
			return resource.NewMilliQuantity(millis, resource.DecimalSI)
		}
		return nil
	}
	group := kueue.ResourceGroup{CoveredResources: []corev1.ResourceName{"cpu", "memory"}}
	for _, f := range groups[0] {
		group.Flavors = append(group.Flavors, kueue.FlavorQuotas{Name: kueue.ResourceFlavorReference(f.Flavor), Resources: []kueue.ResourceQuota{
			{Name: "cpu", NominalQuota: *cpu(f.Nominal), BorrowingLimit: cpu(f.BorrowingLimit), LendingLimit: cpu(f.LendingLimit)},
			{Name: "memory", NominalQuota: *resource.NewQuantity(f.Nominal["memory"], resource.BinarySI)},
		}})
	}
	return []kueue.ResourceGroup{group}
}

func workloadOf(r ports.Resource) *kueue.Workload {
	return &kueue.Workload{ObjectMeta: metav1.ObjectMeta{Namespace: r.Key.Namespace, Name: "sparkapplication-" + r.Key.Name}}
}

func setActive(t *testing.T, r ports.Resource, active bool) {
	patch := fmt.Appendf(nil, `{"spec": {"active": %t}}`, active)
	require.NoError(t, manager.Client.Patch(t.Context(), workloadOf(r), client.RawPatch(types.MergePatchType, patch)))
}
