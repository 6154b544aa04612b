package contract

import (
	"slices"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

var driverChecks = []check{
	{"launching twice gives one driver, which becomes ready", func(x *trial) {
		r := marked(x.create(job), 0)
		x.Empty(x.drivers(r, ports.Live))
		driver := x.launch(r)
		x.Equal(driver, x.launch(r))
		x.NoError(x.Drivers.FinishLaunch(x.t.Context(), r.Resource, driver))
		x.Len(x.drivers(r, ports.Live), 1)
		pod := x.awaitDriver(r, "is ready", lifecycle.Pod.Serving)
		x.Equal(driver, lifecycle.Driver{Name: pod.Name, UID: pod.UID})
		x.Equal(lifecycle.PodRunning, pod.Phase)
	}},
	{"each attempt has its own driver", func(x *trial) {
		r := x.create(job)
		want := map[string]int64{x.launch(marked(r, 0)).UID: 0, x.launch(marked(r, 1)).UID: 1}
		got := map[string]int64{}
		for _, pod := range x.drivers(r, ports.Live) {
			got[pod.UID] = pod.Attempt
		}
		x.Len(got, 2)
		x.Equal(want, got)
	}},
	{"an edited spec is not launched by a stale reader", func(x *trial) {
		old := marked(x.create(job), 0)
		x.suspend(old)
		_, err := x.Drivers.Launch(x.t.Context(), old.Resource)
		x.ErrorIs(err, plan.ErrConflict)
		x.Empty(x.drivers(old, ports.Live))
	}},
	{"a failed driver shows its exit code and goes at once when deleted", func(x *trial) {
		r := marked(x.create(Spec{Name: "job", Workers: 1, Fails: true}), 0)
		x.launch(r)
		pod := x.awaitDriver(r, "has ended", lifecycle.Pod.Ended)
		x.Equal(lifecycle.PodFailed, pod.Phase)
		x.EqualValues(FailureCode, pod.Containers[0].Exit.Code)
		x.remove(r, []lifecycle.Pod{pod}, false)
		x.Empty(x.drivers(r, ports.Live))
	}},
	{"a terminating driver is listed until it is forced", func(x *trial) {
		r := marked(x.create(Spec{Name: "job", Workers: 1, Lingers: true}), 0)
		x.launch(r)
		pods := []lifecycle.Pod{x.awaitDriver(r, "is ready", lifecycle.Pod.Serving)}
		x.NoError(x.Drivers.DeletePods(x.t.Context(), r.Resource, pods, false))
		x.Positive(x.awaitDriver(r, "terminates", func(p lifecycle.Pod) bool { return p.Deletion != nil }).Deletion.Grace)
		for range 2 {
			x.remove(r, pods, true)
			x.Empty(x.drivers(r, ports.Live))
		}
	}},
	{"only the pod with the given UID is deleted, and finishing a launch makes none", func(x *trial) {
		r := marked(x.create(job), 0)
		first := x.launch(r)
		old := x.drivers(r, ports.Live)
		x.remove(r, old, true)
		x.NotErrorIs(x.Drivers.FinishLaunch(x.t.Context(), r.Resource, first), plan.ErrRejected)
		x.Empty(x.drivers(r, ports.Live))
		var second lifecycle.Driver
		x.Await("the attempt can be launched again", func() bool {
			var err error
			second, err = x.Drivers.Launch(x.t.Context(), r.Resource)
			return err == nil
		})
		x.remove(r, old, true)
		x.Len(x.drivers(r, ports.Live), 1)
		x.NotEqual(first.UID, second.UID)
	}},
	{"a namesake's driver is not taken for its own", func(x *trial) {
		old := marked(x.create(Spec{Name: "job", Workers: 1, Lingers: true}), 0)
		x.launch(old)
		x.awaitDriver(old, "is ready", lifecycle.Pod.Serving)
		r := marked(x.recreate(old), 0)
		_, err := x.Drivers.Launch(x.t.Context(), r.Resource)
		x.Error(err)
		x.NotErrorIs(err, plan.ErrRejected)
		x.Empty(x.drivers(r, ports.Live))
	}},
}

// marked returns the resource with a launch marker, as the loop passes it after saving one.
func marked(r stored, attempt int64) stored {
	r.Status.Attempt.ID = attempt
	r.Status.Launch = &lifecycle.Launch{Attempt: attempt, SpecDigest: r.spec.Digest}
	return r
}

func (x *trial) launch(r stored) lifecycle.Driver {
	driver, err := x.Drivers.Launch(x.t.Context(), r.Resource)
	x.NoError(err)
	x.NotEmpty(driver.UID)
	return driver
}

func (x *trial) drivers(r stored, freshness ports.Freshness) []lifecycle.Pod {
	pods, err := x.Drivers.Pods(x.t.Context(), r.Resource, freshness)
	x.NoError(err)
	pods, _ = ownership.Application{Name: r.Key.Name, UID: r.UID}.Pods(r.Status, pods)
	return slices.DeleteFunc(slices.Clone(pods), func(p lifecycle.Pod) bool { return p.Role != quota.Driver })
}

func (x *trial) awaitDriver(r stored, what string, done func(lifecycle.Pod) bool) lifecycle.Pod {
	var pods []lifecycle.Pod
	x.Await("the cached driver "+what, func() bool {
		pods = x.drivers(r, ports.Cached)
		return len(pods) == 1 && done(pods[0])
	})
	return pods[0]
}

// remove deletes drivers and takes our finalizer off them, if they have one.
func (x *trial) remove(r stored, pods []lifecycle.Pod, force bool) {
	x.NoError(x.Drivers.DeletePods(x.t.Context(), r.Resource, pods, force))
	if custodian, is := x.Drivers.(ports.Custodian); is {
		x.NoError(custodian.DropFinalizers(x.t.Context(), r.Resource, pods))
	}
}
