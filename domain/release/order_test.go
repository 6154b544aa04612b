package release_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
)

func TestWhichPodsHoldTheQuota(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	overdue := func(by, grace time.Duration) *lifecycle.Deletion {
		return &lifecycle.Deletion{Due: now.Add(-by), Grace: grace}
	}
	const wait plan.Action = ""
	for name, c := range map[string]struct {
		pod  lifecycle.Pod
		want plan.Action
	}{
		"a running pod is deleted":              {lifecycle.Pod{Role: quota.Executor}, plan.DeletePods},
		"an ended driver is deleted":            {lifecycle.Pod{Role: quota.Driver, Phase: lifecycle.PodFailed}, plan.DeletePods},
		"an ended executor goes by itself":      {lifecycle.Pod{Role: quota.Executor, Phase: lifecycle.PodSucceeded}, plan.ReleaseQuota},
		"a terminating pod is awaited":          {lifecycle.Pod{Role: quota.Executor, Deletion: overdue(59*time.Second, time.Second)}, wait},
		"a stuck executor is passed over":       {lifecycle.Pod{Role: quota.Executor, Deletion: overdue(time.Minute, time.Second)}, plan.ReleaseQuota},
		"a driver is not forced before its due": {lifecycle.Pod{Role: quota.Driver, Deletion: overdue(59*time.Second, time.Second)}, wait},
		"a stuck driver is forced":              {lifecycle.Pod{Role: quota.Driver, Deletion: overdue(time.Minute, time.Second)}, plan.ForceDeletePods},
		"a forced driver is passed over":        {lifecycle.Pod{Role: quota.Driver, Deletion: overdue(time.Minute, 0)}, plan.ReleaseQuota},
	} {
		order := release.Order{StuckAfter: time.Minute, Quota: plan.ReleaseQuota}
		step := order.Next(release.Remains{Pods: []lifecycle.Pod{c.pod}}, plan.Results{plan.ConfirmPods: nil}, now)
		if c.want == wait {
			assert.Equal(t, release.Step{Awaited: []lifecycle.Pod{c.pod}, StuckAt: now.Add(time.Second)}, step, name)
		} else if assert.Len(t, step.Stage, 1, name) {
			assert.Equal(t, c.want, step.Stage[0].Action, name)
		}
	}
}

func TestQuotaWaitsForProofThatNothingRuns(t *testing.T) {
	order := release.Order{Stop: plan.DeleteStatefulSets, Quota: plan.ReleaseQuota}
	for name, results := range map[string]plan.Results{
		"the deletion failed":  {plan.DeleteStatefulSets: plan.ErrDenied, plan.ConfirmPods: nil},
		"the live read failed": {plan.DeleteStatefulSets: nil, plan.ConfirmPods: plan.ErrDenied},
	} {
		step := order.Next(release.Remains{}, results, time.Time{})
		assert.ErrorIs(t, step.Err, plan.ErrDenied, name)
		assert.Empty(t, step.Stage, name)
		assert.False(t, step.Freed, name)
	}
	step := order.Next(release.Remains{Controllers: true}, plan.Results{plan.DeleteStatefulSets: nil, plan.ConfirmPods: nil}, time.Time{})
	assert.Zero(t, step, "a StatefulSet that is still there would make new pods")
}
