//go:build cluster

package hardening_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestAMasterIsClosedBeforeItStartsAndAfterASuspension(t *testing.T) {
	s := newSite(t, "baseline")
	s.run(t, "")
	writes := plane.Requests(t, s.operator.Identity).Writes()
	creation := func(resource string) int {
		return slices.IndexFunc(writes, func(r cluster.Request) bool { return r.Resource == resource && r.Name == "etl-master" })
	}
	require.Positive(t, creation("networkpolicies"))
	assert.Less(t, creation("networkpolicies"), creation("statefulsets"))

	s.Patch(t, kind, "etl", `{"spec":{"suspend":true}}`)
	s.WaitForPods(t, "", 0)
	s.Patch(t, kind, "etl", `{"spec":{"suspend":false}}`)
	s.WaitForPods(t, "", 2)
	policy := &networkingv1.NetworkPolicy{}
	require.NoError(t, s.Get("etl-master", policy))
	assert.Len(t, policy.Spec.Ingress, 3)

	s.Patch(t, kind, "etl", `{"spec":{"masterSpec":{"networkPolicy":{"enabled":false}}}}`)
	s.WaitUntilGone(t, "etl-master", policy)
}

func TestAPolicyThatCannotBeAppliedInFullStartsNoPod(t *testing.T) {
	t.Parallel()
	for named, rule := range map[string]string{"form": "{form: [{podSelector: {}}]}", "cidr": "{from: [{ipBlock: {cidr: office}}]}"} {
		t.Run(named, func(t *testing.T) {
			s := newSite(t, "baseline")
			s.submit(t, "masterSpec: {networkPolicy: {ingress: ["+rule+"]}}")
			assert.Contains(t, s.WaitForCurrentState(t, kind, "etl", "ResourceReleased").History[1].Message, named)
			assert.Empty(t, s.requests(t, "statefulsets").Writes())
		})
	}
}

func TestAMisspeltEditLeavesThePolicyAsItWas(t *testing.T) {
	s := newSite(t, "baseline")
	s.run(t, "")
	s.submit(t, "masterSpec: {networkPolicy: {ingress: [{form: [{podSelector: {}}]}]}}")
	s.WaitForCondition(t, kind, "etl", "UpToDate", metav1.ConditionFalse)
	var policy networkingv1.NetworkPolicy
	require.NoError(t, s.Get("etl-master", &policy))
	assert.EqualValues(t, 1, policy.Generation)
}
