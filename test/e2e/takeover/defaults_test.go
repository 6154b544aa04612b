//go:build cluster

package takeover_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestATakenOverClusterKeepsItsPodsAndClientsUnderTheSafeDefaults(t *testing.T) {
	t.Parallel()
	for _, states := range [][]string{{"Submitted"}, {"Submitted", "RunningHealthy"}} {
		t.Run(nameOf(states), func(t *testing.T) {
			t.Parallel()
			ns := plane.Namespace(t)
			storeCluster(t, ns, states...)
			ns.Patch(t, cluster.SparkCluster, "old", `{"spec":{"sparkConf":{"spark.authenticate.secret":"hunter2"}}}`)
			pods, before := podsByName(t, ns, ""), revisions(t, ns, "old")
			plane.Kubectl(t, "label", "namespace", ns.Name, "pod-security.kubernetes.io/enforce=restricted")

			startFiresteel(t, plane, ns)
			ns.WaitForCondition(t, cluster.SparkCluster, "old", "Ready", metav1.ConditionTrue)
			ns.WaitFor(t, "old-worker-pdb", &policyv1.PodDisruptionBudget{}, nil) // It is made last.
			assert.Equal(t, before, revisions(t, ns, "old"))
			assert.Equal(t, pods, podsByName(t, ns, ""))
			assert.True(t, apierrors.IsNotFound(ns.Get("old-master", &networkingv1.NetworkPolicy{})))
		})
	}
}
