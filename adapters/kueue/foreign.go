package kueue

import (
	"slices"

	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/ports"
)

// foreignGroup starts as no name does.
const foreignGroup = "/"

// groupOf groups a resource's extensions by its name, and apart from them what Kueue's own integration has made for it.
func groupOf(workload *kueuev1.Workload, served []*kinds.Served) string {
	if of := markOf(workload).Of; of != "" {
		return of
	}
	for _, kind := range served {
		if owner := controllerOf(kind.Kind, workload); owner != nil && kind.WorkloadPrefix != "" && workload.Name != workloadName(kind.Kind, owner.Name) {
			return foreignGroup + owner.Name
		}
	}
	return ""
}

// foreign reports whether the cache has such a Workload. Kueue suspends a job until that is admitted, which leaves the cache time.
func (q *Quota) foreign(resource ports.Resource) bool {
	if q.kind.WorkloadPrefix == "" {
		return false
	}
	workloads, _ := q.workloads.Group(resource.Key.Namespace, foreignGroup+resource.Key.Name)
	return slices.ContainsFunc(workloads, func(workload *kueuev1.Workload) bool { return isClaimOf(q.kind.Kind, workload, resource) })
}
