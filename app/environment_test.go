package app_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
	"github.com/firesteel-operator/firesteel/app"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/schedule"
)

var job, shared = memory.Application("jobs", "job"), memory.Cluster("jobs", "shared")

// reconcileBoth reconciles an application and a cluster whose queue admits nothing.
func reconcileBoth(t *testing.T, environment func(*memory.World) app.Environment) *memory.World {
	w := memory.New(memory.Options{Manual: true, Queues: &queues.Setup{}})
	policy := application.DefaultPolicy()
	policy.Demand = quota.Demand{Queue: "team", PodSets: []quota.PodSet{{Name: quota.Driver, Count: 1}}}
	w.CreateApplication(job.Key, policy, memory.Script{})
	policy.Demand.PodSets = []quota.PodSet{{Name: quota.Master, Count: 1}}
	w.CreateCluster(shared.Key, cluster.Policy{Spec: policy.Spec}, memory.Script{})
	_, err := app.NewApplications(w.ApplicationStore(), w.Drivers(), environment(w)).Reconcile(t.Context(), job.Key)
	require.NoError(t, err)
	_, err = app.NewClusters(w.ClusterStore(), w.Clusters(), environment(w)).Reconcile(t.Context(), shared.Key)
	require.NoError(t, err)
	w.RunFor(time.Second)
	return w
}

func TestAnEmptyEnvironmentRunsOnTheSystemsClock(t *testing.T) {
	before := time.Now().Truncate(time.Second)
	w := reconcileBoth(t, func(*memory.World) app.Environment { return app.Environment{} })
	for _, ref := range []memory.Ref{job, shared} {
		assert.NotEmpty(t, w.Inspect(ref).Pods)
		assert.WithinRange(t, w.Inspect(ref).Resource.Status.Current().At, before, time.Now())
	}
	_, err := app.Explainer{}.Application(t.Context(), w.ApplicationStore(), w.Drivers(), job.Key)
	require.NoError(t, err)

	nightly := memory.Application("jobs", "nightly").Key
	w.CreateSchedule(nightly, schedule.Policy{Invalid: "it has no times"}, memory.Template{})
	_, err = app.NewSchedules(w.Schedules(), app.Environment{}).Reconcile(t.Context(), nightly)
	require.NoError(t, err)
	assert.NotZero(t, w.ScheduleStatus(nightly))
}

func TestQueueingFollowsQuota(t *testing.T) {
	for name, settings := range map[string]func() plan.Settings{
		"none": nil, "the defaults": plan.DefaultSettings, "empty": func() plan.Settings { return plan.Settings{} },
		"release only": func() plan.Settings { return plan.Settings{Queueing: true, ReleaseOnly: true} },
	} {
		w := reconcileBoth(t, func(w *memory.World) app.Environment { return app.Environment{Quota: w.Quota(), Settings: settings} })
		for _, ref := range []memory.Ref{job, shared} {
			assert.Equal(t, name != "release only", w.Inspect(ref).Claim.Exists, name)
			assert.Equal(t, name == "release only", len(w.Inspect(ref).Pods) > 0, name)
		}
	}
}
