package contract

import (
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/orphan"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// is reports whether the adapter of a port has an extension.
func is[Extension, Port any](adapter Port) bool {
	_, has := any(adapter).(Extension)
	return has
}

var finderChecks = []check{
	{"a name leads to the resource that has it now", func(x *trial) {
		liveUID := func() string {
			uid, err := x.ApplicationStore.(ports.Finder).LiveUID(x.t.Context(), ports.Key{Namespace: x.Namespace, Name: job.Name})
			x.NoError(err)
			return uid
		}
		r := x.create(job)
		x.Equal(r.UID, liveUID())
		x.Delete(r.Resource)
		x.Empty(liveUID())
	}},
}

var recorderChecks = []check{
	{"an end is recorded with a version check", func(x *trial) {
		recorder, stale := x.ApplicationStore.(ports.EndRecorder), x.create(job)
		r := x.suspend(stale)
		_, err := recorder.RecordEnd(x.t.Context(), stale.Resource, lifecycle.Succeeded)
		x.ErrorIs(err, plan.ErrConflict)
		version, err := recorder.RecordEnd(x.t.Context(), r.Resource, lifecycle.Succeeded)
		x.NoError(err)
		x.await(job.Name, "has the new version", func(r stored) bool { return r.Version == version })
		_, policy, _, err := x.ApplicationStore.Get(x.t.Context(), r.Key)
		x.NoError(err)
		x.True(policy.EndRecorded)
		x.False(policy.FailureRecorded)
	}},
	{"a recorded failure is no success", func(x *trial) {
		version, err := x.ApplicationStore.(ports.EndRecorder).RecordEnd(x.t.Context(), x.create(job).Resource, lifecycle.Failed)
		x.NoError(err)
		r := x.await(job.Name, "has the new version", func(r stored) bool { return r.Version == version })
		_, policy, _, err := x.ApplicationStore.Get(x.t.Context(), r.Key)
		x.NoError(err)
		x.True(policy.EndRecorded)
		x.True(policy.FailureRecorded)
	}},
}

var custodianChecks = []check{
	{"the finalizer keeps a deleted driver and its exit", func(x *trial) {
		r := marked(x.create(Spec{Name: "job", Workers: 1, Fails: true}), 0)
		x.launch(r)
		pods := []lifecycle.Pod{x.awaitDriver(r, "has ended", lifecycle.Pod.Ended)}
		x.Equal(r.spec.Digest, pods[0].Metadata.SpecDigest)
		x.NoError(x.Drivers.DeletePods(x.t.Context(), r.Resource, pods, false))
		kept := x.drivers(r, ports.Live)
		x.Len(kept, 1)
		x.True(kept[0].Guarded())
		x.Zero(kept[0].Deletion.Grace)
		x.EqualValues(FailureCode, kept[0].Containers[0].Exit.Code)
		for range 2 {
			x.NoError(x.Drivers.(ports.Custodian).DropFinalizers(x.t.Context(), ports.Resource{Kind: r.Kind, Key: r.Key}, pods))
			x.Empty(x.drivers(r, ports.Live))
		}
	}},
	{"an orphaned driver is listed, and a namesake can adopt it", func(x *trial) {
		custodian, old := x.Drivers.(ports.Custodian), marked(x.create(job), 1)
		driver := x.launch(old)
		x.NoError(custodian.DropFinalizers(x.t.Context(), old.Resource, []lifecycle.Pod{x.awaitDriver(old, "is ready", lifecycle.Pod.Serving)}))
		x.orphan(old)
		r := x.create(job)
		x.Empty(x.drivers(r, ports.Live))
		listed, err := x.Drivers.Pods(x.t.Context(), r.Resource, ports.Live)
		x.NoError(err)
		x.Equal(driver.UID, listed[0].UID)
		x.Empty(listed[0].Metadata.Owners)
		x.False(listed[0].Guarded())

		x.NoError(custodian.Adopt(x.t.Context(), r.Resource, listed[0]))
		adopted := x.drivers(r, ports.Live)
		x.Len(adopted, 1)
		x.True(adopted[0].Guarded())
		x.EqualValues(1, adopted[0].Attempt)
		x.ErrorIs(custodian.Adopt(x.t.Context(), old.Resource, listed[0]), plan.ErrConflict)
	}},
}

var orphanChecks = []check{
	{"an orphaned claim is found by name, and released only for its claimant", func(x *trial) {
		orphans, r := x.Quota.(ports.Orphans), marked(x.create(Spec{Name: "job", Workers: 1, Queue: Queue}), 0)
		awaitClaimant := func(want orphan.Claimant) {
			x.Await("the claimant is as expected", func() bool {
				got, err := orphans.Claimant(x.t.Context(), r.Kind, r.Key)
				return err == nil && got == want
			})
		}
		x.NoError(x.Quota.Request(x.t.Context(), r.Resource, r.spec.Demand))
		awaitClaimant(orphan.Claimant{Exists: true, UID: r.UID})
		driver := x.launch(r)
		x.orphan(r)
		disowned := orphan.Claimant{Exists: true, UID: r.UID, Disowned: true}
		awaitClaimant(disowned)
		pods, err := orphans.NamedPods(x.t.Context(), r.Kind, r.Key)
		x.NoError(err)
		x.Equal(driver.UID, pods[0].UID)

		x.NoError(orphans.ReleaseOrphan(x.t.Context(), r.Kind, r.Key, orphan.Claimant{Exists: true, UID: "another", Disowned: true}))
		awaitClaimant(disowned)
		x.Await("it is released", func() bool { return orphans.ReleaseOrphan(x.t.Context(), r.Kind, r.Key, disowned) == nil })
		awaitClaimant(orphan.Claimant{})
	}},
}

func (x *trial) orphan(r stored) {
	x.Orphan(r.Resource)
	x.await(r.Key.Name, "is gone", func(r stored) bool { return !r.found })
}
