package app

import (
	"context"
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/cluster"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Clusters reconciles SparkClusters.
type Clusters struct {
	store    ports.ClusterStore
	clusters ports.Clusters
	env      Environment
	sweeper  sweeper
}

// NewClusters returns a reconciler on the given ports.
func NewClusters(store ports.ClusterStore, clusters ports.Clusters, env Environment) *Clusters {
	env = env.withDefaults()
	return &Clusters{store: store, clusters: clusters, env: env, sweeper: newSweeper(lifecycle.Cluster, store, nil, env)}
}

// Reconcile is as Applications.Reconcile.
func (c *Clusters) Reconcile(ctx context.Context, key ports.Key) (time.Time, error) {
	resource, policy, found, err := c.store.Get(ctx, key)
	if err != nil {
		return time.Time{}, opened(key, found, err)
	}
	swept := c.sweeper.sweep(ctx, key, bearer(resource, policy.Spec))
	var last plan.Plan
	if found {
		last, err = c.visit(ctx, resource, policy)
	}
	return nextReconcile(swept, last, err)
}

func (c *Clusters) visit(ctx context.Context, resource ports.Resource, policy cluster.Policy) (plan.Plan, error) {
	policy.Name, policy.UID, policy.Settings = resource.Key.Name, resource.UID, c.env.settingsFor(c.store)
	r := reconcile{Environment: c.env, store: c.store, resource: resource}
	var observed cluster.Observed
	return r.run(ctx, kind{
		decide: func() plan.Plan {
			observed.HasDefaultQueue = r.hasDefaultQueue
			observed.Results, observed.Claim, observed.Placement = r.results, r.claim, r.placement
			return cluster.Decide(policy, r.resource.Status, observed, r.Clock.Now())
		},
		actOnPods: func(ctx context.Context, effect plan.Effect) error {
			return c.act(ctx, r.resource, effect.Action, &observed)
		},
	})
}

var deletedParts = map[plan.Action]ports.Part{
	plan.DeleteStatefulSets:     ports.StatefulSets,
	plan.DeleteServices:         ports.Services,
	plan.DeleteNetworkPolicy:    ports.NetworkPolicy,
	plan.DeleteAutoscaler:       ports.Autoscaler,
	plan.DeleteDisruptionBudget: ports.DisruptionBudget,
}

func (c *Clusters) act(ctx context.Context, resource ports.Resource, action plan.Action, observed *cluster.Observed) error {
	if part, deletes := deletedParts[action]; deletes {
		return c.clusters.Delete(ctx, resource, part)
	}
	switch action {
	case plan.LookAtPods, plan.ConfirmPods:
		objects, err := c.clusters.Objects(ctx, resource, ports.Freshness(action == plan.ConfirmPods))
		if err == nil {
			observed.Objects = objects
		}
		return err
	case plan.ApplyCluster:
		return c.clusters.Apply(ctx, resource)
	}
	return fmt.Errorf("%s does not apply to a cluster", action)
}
