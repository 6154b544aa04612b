package kueue

import (
	"errors"
	"fmt"

	"go.uber.org/fx"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	kueuev1 "sigs.k8s.io/kueue/apis/kueue/v1beta2"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/ports"
)

// Module provides the [ports.Quota] of each kind, as a map[schema.GroupKind]ports.Quota. Put it beside
// the Kubernetes adapter's module, whose connection it shares. Kueue may be installed later.
var Module = fx.Module("kueue", fx.Provide(func(conn *kube.Connection, served []*kinds.Served, clock ports.Clock, live *config.Live) (quotas, error) {
	queues := kube.Unwatched[*kueuev1.LocalQueue]
	if live.Current().Kueue.DefaultQueue {
		queues = kube.Watch[*kueuev1.LocalQueue]
	}
	return newQuotas(conn, served, clock, kube.Watch[*kueuev1.Workload], queues(conn, localQueues))
}))

// Unwatched stands in for [Module] where nothing is queued. It sends no request until it is asked about
// one claim: to explain it, or to release it after queueing was turned off.
var Unwatched = fx.Module("kueue", fx.Provide(func(conn *kube.Connection, served []*kinds.Served, clock ports.Clock) (quotas, error) {
	return newQuotas(conn, served, clock, kube.Unwatched[*kueuev1.Workload], kube.Unwatched(conn, localQueues))
}))

type (
	quotas   = map[schema.GroupKind]ports.Quota
	newCache = func(*kube.Connection, kube.Source[*kueuev1.Workload]) *kube.Cache[*kueuev1.Workload]
)

func newQuotas(conn *kube.Connection, served []*kinds.Served, clock ports.Clock, cache newCache, queues *kube.Cache[*kueuev1.LocalQueue]) (quotas, error) {
	if err := errors.Join(kueuev1.AddToScheme(conn.Client.Scheme()), schedulingv1.AddToScheme(conn.Client.Scheme())); err != nil {
		return nil, fmt.Errorf("register Kueue's types: %w", err)
	}
	workloads := cache(conn, kube.Source[*kueuev1.Workload]{
		Name:  "workloads",
		Trim:  func(workload *kueuev1.Workload) { trim(workload, served) },
		Group: func(workload *kueuev1.Workload) string { return groupOf(workload, served) },
		Holds: func(workload *kueuev1.Workload) bool { return len(workload.Finalizers) > 0 }, // Those of others are trimmed.
		OnChange: func(change kube.Change[*kueuev1.Workload]) {
			for _, kind := range served {
				if name, ours := madeFor(kind.Kind, change.Object); ours {
					kind.Wake(change.Object.Namespace, name)
				}
			}
		},
	})
	all := quotas{}
	for _, kind := range served {
		all[kind.GroupKind()] = &Quota{kind: kind, client: conn.Client, workloads: workloads, queues: queues, clock: clock}
	}
	return all, nil
}
