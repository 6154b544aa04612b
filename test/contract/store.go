package contract

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

var job = Spec{Name: "job", Workers: 1}

func sampleStatus() lifecycle.Status {
	at := time.Date(2026, time.March, 25, 8, 0, 0, 0, time.UTC)
	return lifecycle.Status{
		History: lifecycle.History{
			{Key: 0, State: lifecycle.Submitted, At: at},
			{Key: 1, State: lifecycle.Suspended, At: at.Add(1500 * time.Millisecond), Message: "Evicted.", SuspendReason: lifecycle.KueueEviction},
		},
		Attempt: lifecycle.Attempt{ID: 2},
		Launch: &lifecycle.Launch{Attempt: 2, SpecDigest: "abc", Placement: quota.Placement{
			{Name: quota.Worker, Count: 3, NodeSelector: map[string]string{PoolLabel: Pool}},
		}},
		Queue: Queue, ObservedGeneration: 1,
		Conditions: []lifecycle.Condition{{Type: lifecycle.ConditionSuspended, True: true, Reason: "KueueEviction", Message: "Evicted.", Since: at}},
	}
}

var storeChecks = []check{
	{"a new resource has an identity and no status", func(x *trial) {
		x.False(x.get(job.Name).found)
		r := x.create(job)
		x.Equal(x.kind, r.Kind)
		x.NotEmpty(r.UID)
		x.NotEmpty(r.Version)
		x.Equal(r.Generation, r.spec.Generation)
		x.Empty(r.Status.History)
		x.False(r.spec.Finalizer || r.spec.Deleting || r.spec.Suspend)
	}},
	{"a saved status is read back whole and leaves the generation alone", func(x *trial) {
		old := x.create(job)
		version, err := x.store().SaveStatus(x.t.Context(), old.Resource, sampleStatus())
		x.NoError(err)
		x.NotEqual(old.Version, version)
		r := x.await(job.Name, "has the new version", func(r stored) bool { return r.Version == version })
		x.Equal(sampleStatus(), r.Status)
		x.Equal(old.Generation, r.Generation)
		x.NoError(x.store().Verify(x.t.Context(), r.Resource))
	}},
	{"a stale reader can change nothing", func(x *trial) {
		old := x.create(job)
		edited := x.suspend(old)
		x.Greater(edited.Generation, old.Generation)
		x.Equal(old.spec.Digest, edited.spec.Digest)
		x.conflicts(old)
		x.NoError(x.store().Verify(x.t.Context(), edited.Resource))
	}},
	{"the finalizer holds a deleted resource until it is dropped", func(x *trial) {
		r := x.create(job)
		_, err := x.store().SetFinalizer(x.t.Context(), r.Resource, true)
		x.NoError(err)
		x.NoError(x.store().Delete(x.t.Context(), r.Resource))
		r = x.await(job.Name, "is being deleted", func(r stored) bool { return r.spec.Deleting && r.spec.Finalizer })
		_, err = x.store().SetFinalizer(x.t.Context(), r.Resource, false)
		x.NoError(err)
		x.await(job.Name, "is gone", func(r stored) bool { return !r.found })
		x.conflicts(r)
		x.NoError(x.store().Delete(x.t.Context(), r.Resource))
	}},
	{"a new resource of the same name is not touched", func(x *trial) {
		old := x.create(job)
		namesake := x.recreate(old)
		x.NotEqual(old.UID, namesake.UID)
		x.conflicts(old)
		x.NoError(x.store().Delete(x.t.Context(), old.Resource))
		x.NoError(x.store().Verify(x.t.Context(), namesake.Resource))
	}},
}

func (x *trial) conflicts(stale stored) {
	ctx := x.t.Context()
	x.ErrorIs(x.store().Verify(ctx, stale.Resource), plan.ErrConflict)
	for _, status := range []lifecycle.Status{sampleStatus(), stale.Status} {
		_, err := x.store().SaveStatus(ctx, stale.Resource, status)
		x.ErrorIs(err, plan.ErrConflict)
	}
	_, err := x.store().SetFinalizer(ctx, stale.Resource, !stale.spec.Finalizer)
	x.ErrorIs(err, plan.ErrConflict)
}
