package cluster_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

func TestALateMasterDoesNotHideAnEditFromTheQueue(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	workers := func(count int32) quota.Demand {
		return quota.Demand{Queue: "team", PodSets: []quota.PodSet{{Name: quota.Master, Count: 1}, {Name: quota.Worker, Count: count}}}
	}
	for asked, want := range map[int32]lifecycle.State{2: lifecycle.RunningHealthy, 3: lifecycle.Suspended} {
		policy := cluster.Policy{Spec: plan.Spec{Finalizer: true, Digest: "now", Demand: workers(asked)}, Settings: plan.DefaultSettings()}
		policy.Settings.Queueing = true
		status := lifecycle.Status{History: lifecycle.History{{State: lifecycle.Submitted, At: now}}, Queue: "team"}
		seen := cluster.Observed{
			Objects: cluster.Objects{Master: true}, Claim: quota.Claim{Exists: true, Reserved: true, Admitted: true, Demand: workers(2)},
			Results: plan.Results{plan.ConfirmPods: nil, plan.ConfirmClaim: nil, plan.ReadPlacement: nil},
		}
		status = cluster.Decide(policy, status, seen, now).Status
		assert.NotEmpty(t, status.Launch.SpecDigest, "the redactor tells an edit by it")
		seen.Results[plan.ApplyCluster] = nil
		for range 2 {
			status = cluster.Decide(policy, status, seen, now).Status
		}
		assert.Equal(t, want, status.Current().State, "%d workers", asked)
	}
}
