package kubernetes

import (
	"context"
	"fmt"

	"go.uber.org/fx"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/clusters"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/crds"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/defaults"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/drivers"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/events"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/process"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/stores"
	"github.com/firesteel-operator/firesteel/adapters/telemetry/metrics"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

// Operator serves every registered kind. [Module] provides it.
type Operator struct {
	process process.Process
}

type operatorParts struct {
	fx.In

	Connection    *kube.Connection
	Served        []*kinds.Served
	Settings      *config.Live
	Metrics       *metrics.Metrics
	Publisher     *events.Publisher
	Clock         ports.Clock
	NewReconciler NewReconciler
	Quotas        map[schema.GroupKind]ports.Quota `optional:"true"`
}

func newOperator(parts operatorParts) (*Operator, error) {
	conn := parts.Connection
	server, err := discovery.NewDiscoveryClientForConfigAndClient(conn.Config, conn.HTTP)
	if err != nil {
		return nil, fmt.Errorf("make a discovery client: %w", err)
	}
	running := process.Process{Connection: conn, Settings: parts.Settings, Metrics: parts.Metrics}
	inherited := defaults.Watch(conn, parts.Settings)
	for _, kind := range parts.Served {
		kind.Options.Defaults = inherited
		store := stores.New(conn, kind, parts.Settings.Current().Logging.Redaction)
		own := Ports{
			Kind: kind.GroupKind(), Quota: parts.Quotas[kind.GroupKind()],
			Reporter: store.Reporter(events.NewReporter(parts.Publisher, kind.GroupVersionKind, parts.Settings)),
		}
		if kind.Rules() == lifecycle.Cluster {
			own.ClusterStore, own.Clusters = stores.Clusters{Store: store}, clusters.New(conn, kind, parts.Settings)
		} else {
			own.ApplicationStore = stores.Applications{Store: store, Defaults: inherited}
			if own.Drivers, err = drivers.New(conn, kind); err != nil {
				return nil, err
			}
		}
		reconcile := guard(parts.NewReconciler(own).Reconcile, store.Begin, parts.Clock, conn.Log.With("kind", kind.Title()))
		running.Controllers = append(running.Controllers, process.Controller{Served: kind, Reconcile: reconcile})
	}
	if err := serveSchedules(parts, &running); err != nil {
		return nil, err
	}
	inherited.Observe(running.WakeNamespace)
	running.Preflight = checkCRDs(parts, server.RESTClient())
	return &Operator{process: running}, nil
}

// checkCRDs returns the check at start-up. With Kubeflow's kinds on, any kind may be missing then, and is checked when it comes.
func checkCRDs(parts operatorParts, server rest.Interface) func(context.Context) error {
	groups := crds.Groups{Server: server, Log: parts.Connection.Log}
	for _, kind := range parts.Served {
		groups.Kinds = append(groups.Kinds, kind.Kind)
	}
	if parts.Settings.Current().Kubeflow.Enabled {
		groups.Kinds = append(groups.Kinds, kubeflow.Schedules.Kind)
		parts.Connection.Fits = groups.Fits
		return groups.Check
	}
	return func(ctx context.Context) error {
		for _, kind := range groups.Kinds {
			if err := crds.Check(ctx, server, kind); err != nil {
				return err
			}
		}
		return nil
	}
}

// Run serves until ctx ends, and then returns nil once the running reconciles have
// finished. It returns an error if it cannot start, or if it loses the lease.
// Call it once, between the start and the stop of the fx application.
func (o *Operator) Run(ctx context.Context) error {
	return redact.New(nil).Error(process.Run(ctx, o.process))
}
