package contract

import (
	"maps"

	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

var clusterChecks = []check{
	{"applying twice runs a master and the workers, and deleting removes them", func(x *trial) {
		r := marked(x.create(Spec{Name: "shared", Workers: 2}), 0)
		x.False(x.objects(r, ports.Live).Master)
		x.NoError(x.Clusters.Apply(x.t.Context(), r.Resource))
		x.NoError(x.Clusters.Apply(x.t.Context(), r.Resource))
		x.awaitObjects(r, "all pods are ready", func(o cluster.Objects) bool {
			ready := map[string]int{}
			for _, pod := range o.Pods {
				if pod.Serving() {
					ready[pod.Role]++
				}
			}
			return o.Master && o.Worker && o.InShape && o.WantedWorkers == 2 && maps.Equal(ready, map[string]int{quota.Master: 1, quota.Worker: 2})
		})
		for range 2 {
			for _, part := range []ports.Part{ports.StatefulSets, ports.Services, ports.NetworkPolicy, ports.Autoscaler, ports.DisruptionBudget} {
				x.NoError(x.Clusters.Delete(x.t.Context(), r.Resource, part))
			}
		}
		left := x.objects(r, ports.Live)
		x.False(left.Master || left.Worker || left.InShape)
		x.awaitObjects(r, "the pods are gone", func(o cluster.Objects) bool { return len(o.Pods) == 0 })
	}},
	{"pods are listed after their StatefulSets have gone", func(x *trial) {
		r := marked(x.create(Spec{Name: "shared", Workers: 1, Lingers: true}), 0)
		x.NoError(x.Clusters.Apply(x.t.Context(), r.Resource))
		x.awaitObjects(r, "both pods are ready", func(o cluster.Objects) bool { return len(o.Pods) == 2 && o.Pods[0].Serving() && o.Pods[1].Serving() })
		x.NoError(x.Clusters.Delete(x.t.Context(), r.Resource, ports.StatefulSets))
		x.awaitObjects(r, "both pods terminate", func(o cluster.Objects) bool {
			return !o.Master && len(o.Pods) == 2 && o.Pods[0].Deletion != nil && o.Pods[1].Deletion != nil
		})
		x.Len(x.objects(r, ports.Live).Pods, 2)
	}},
	{"a missing part is noticed and restored", func(x *trial) {
		r := marked(x.create(job), 0)
		for range 2 {
			x.NoError(x.Clusters.Apply(x.t.Context(), r.Resource))
			x.awaitObjects(r, "it is in shape", func(o cluster.Objects) bool { return o.InShape })
			x.NoError(x.Clusters.Delete(x.t.Context(), r.Resource, ports.Services))
			x.awaitObjects(r, "it is out of shape", func(o cluster.Objects) bool { return !o.InShape && o.Master })
		}
	}},
	{"an edited spec is not applied by a stale reader", func(x *trial) {
		old := marked(x.create(job), 0)
		x.suspend(old)
		x.ErrorIs(x.Clusters.Apply(x.t.Context(), old.Resource), plan.ErrConflict)
		x.False(x.objects(old, ports.Live).Master)
	}},
}

func (x *trial) objects(r stored, freshness ports.Freshness) cluster.Objects {
	objects, err := x.Clusters.Objects(x.t.Context(), r.Resource, freshness)
	x.NoError(err)
	return objects
}

func (x *trial) awaitObjects(r stored, what string, done func(cluster.Objects) bool) {
	x.Await(what, func() bool { return done(x.objects(r, ports.Cached)) })
}
