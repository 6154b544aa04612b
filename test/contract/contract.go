// Package contract is the test suite that every implementation of the ports must pass.
//
// The fake cluster and the Kubernetes and Kueue adapters all pass it, which is why what holds on the
// first can be trusted on the others. To check an adapter of your own, call Run from a test.
package contract

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// What the suite expects of the queue behind Subject.Quota.
const (
	// Queue is the name of a queue with QueueCPUs of quota, in which a higher priority preempts a lower.
	Queue     = "team"
	QueueCPUs = 4
	// Urgent is a priority class above the default.
	Urgent = "urgent"
	// PoolLabel is a node label of the queue's one flavor, and Pool its value.
	PoolLabel = "pool"
	Pool      = "standard"
)

// FailureCode is the exit code of a driver whose Spec has Fails set.
const FailureCode = 3

// Spec describes a resource for Subject.Create. Each of its pods requests one CPU.
type Spec struct {
	Kind lifecycle.Kind
	Name string
	// Workers counts executors or workers. Partial lets the queue grant as few as one executor.
	Workers int32
	Partial bool
	// Queue and PriorityClass may be empty.
	Queue, PriorityClass string
	// Pods become ready by themselves. With Fails the driver then exits with FailureCode, and with
	// Lingers it stays terminating until it is forced.
	Fails, Lingers bool
}

// Subject is an empty system with no operator running, and the means to act on it as its users do.
// The tests of a port that is nil are skipped, and say so. A test ends through its own *testing.T if
// one of the functions fails.
type Subject struct {
	// ApplicationStore is required.
	ApplicationStore ports.ApplicationStore
	ClusterStore     ports.ClusterStore
	Drivers          ports.Drivers
	Clusters         ports.Clusters
	Quota            ports.Quota

	// Namespace holds the resources that Create makes.
	Namespace string
	Create    func(Spec)
	// Suspend sets spec.suspend, and Delete deletes the resource.
	Suspend, Delete func(ports.Resource)
	// Orphan deletes a resource and leaves what it owns. It is needed only with ports.Custodian or ports.Orphans.
	Orphan func(ports.Resource)
	// SetActive and DeleteClaim act on a resource's claim. They are needed only with Quota.
	SetActive   func(resource ports.Resource, active bool)
	DeleteClaim func(ports.Resource)
	// Await returns once done is true. It lets time pass, so that caches, pods and the queue catch up.
	Await func(what string, done func() bool)
}

// Run runs the suite. It calls open for a new Subject in each test, and runs the tests in parallel.
func Run(t *testing.T, open func(*testing.T) Subject) {
	group := func(name string, kind lifecycle.Kind, has func(Subject) bool, checks []check) {
		for _, c := range checks {
			t.Run(name+"/"+c.name, func(t *testing.T) {
				t.Parallel()
				subject := open(t)
				if !has(subject) {
					t.Skipf("the subject has no %s", name)
				}
				c.run(&trial{Assertions: require.New(t), Subject: subject, t: t, kind: kind})
			})
		}
	}
	group("ApplicationStore", lifecycle.Application, func(Subject) bool { return true }, storeChecks)
	group("ClusterStore", lifecycle.Cluster, func(s Subject) bool { return s.ClusterStore != nil }, storeChecks)
	group("Drivers", lifecycle.Application, func(s Subject) bool { return s.Drivers != nil }, driverChecks)
	group("Clusters", lifecycle.Cluster, func(s Subject) bool { return s.Clusters != nil }, clusterChecks)
	group("Quota", lifecycle.Application, func(s Subject) bool { return s.Quota != nil }, quotaChecks)
	group("Finder", lifecycle.Application, func(s Subject) bool { return is[ports.Finder](s.ApplicationStore) }, finderChecks)
	group("EndRecorder", lifecycle.Application, func(s Subject) bool { return is[ports.EndRecorder](s.ApplicationStore) }, recorderChecks)
	group("Custodian", lifecycle.Application, func(s Subject) bool { return is[ports.Custodian](s.Drivers) }, custodianChecks)
	group("Orphans", lifecycle.Application, func(s Subject) bool { return is[ports.Orphans](s.Quota) }, orphanChecks)
}

type check struct {
	name string
	run  func(*trial)
}

// A trial is one test's use of a Subject.
type trial struct {
	*require.Assertions
	Subject
	t    *testing.T
	kind lifecycle.Kind
}

// stored is a resource as a store returned it.
type stored struct {
	ports.Resource
	spec  plan.Spec
	found bool
}

func (x *trial) store() ports.Store {
	if x.kind == lifecycle.Cluster {
		return x.ClusterStore
	}
	return x.ApplicationStore
}

func (x *trial) get(name string) stored {
	key := ports.Key{Namespace: x.Namespace, Name: name}
	if x.kind == lifecycle.Cluster {
		resource, policy, found, err := x.ClusterStore.Get(x.t.Context(), key)
		x.NoError(err)
		return stored{resource, policy.Spec, found}
	}
	resource, policy, found, err := x.ApplicationStore.Get(x.t.Context(), key)
	x.NoError(err)
	return stored{resource, policy.Spec, found}
}

func (x *trial) await(name, what string, done func(stored) bool) (r stored) {
	x.Await(name+" "+what, func() bool {
		r = x.get(name)
		return done(r)
	})
	return r
}

func (x *trial) create(spec Spec) stored {
	spec.Kind = x.kind
	x.Create(spec)
	r := x.await(spec.Name, "exists", func(r stored) bool { return r.found })
	x.Empty(r.spec.Invalid)
	return r
}

func (x *trial) suspend(old stored) stored {
	x.Suspend(old.Resource)
	return x.await(old.Key.Name, "is suspended", func(r stored) bool { return r.spec.Suspend })
}

func (x *trial) recreate(old stored) stored {
	x.Delete(old.Resource)
	x.await(old.Key.Name, "is gone", func(r stored) bool { return !r.found })
	return x.create(Spec{Name: old.Key.Name, Workers: 1})
}
