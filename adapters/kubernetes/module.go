// Package kubernetes runs the rules against a Kubernetes API server, for every registered kind.
//
// [Module] provides an [Operator] to an fx application. It needs a *rest.Config, a *config.Live,
// a *slog.Logger, a ports.Clock and a [NewReconciler]. Where another module provides a
// map[schema.GroupKind]ports.Quota, that is each kind's Quota.
package kubernetes

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"go.uber.org/fx"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/events"
	"github.com/firesteel-operator/firesteel/adapters/telemetry/metrics"
	"github.com/firesteel-operator/firesteel/adapters/telemetry/version"
	"github.com/firesteel-operator/firesteel/ports"
)

// Module provides the [*Operator].
var Module = fx.Module("kubernetes",
	fx.Provide(fx.Private, newMetrics, newPublisher),
	fx.Provide(connect, serveKinds, newOperator),
)

// Ports are the ports of one kind. It has the first two, the next two, or Schedules.
type Ports struct {
	Kind schema.GroupKind

	ApplicationStore ports.ApplicationStore
	Drivers          ports.Drivers
	ClusterStore     ports.ClusterStore
	Clusters         ports.Clusters
	Schedules        ports.Schedules

	Reporter ports.Reporter
	// Quota is nil if no module provides one.
	Quota ports.Quota
}

// Reconciler is one of package app's loops.
type Reconciler interface {
	Reconcile(context.Context, ports.Key) (wakeAt time.Time, err error)
}

// NewReconciler makes the loop of one kind.
type NewReconciler func(Ports) Reconciler

func newMetrics(live *config.Live) *metrics.Metrics { return metrics.New(live.Current().Metrics) }

func connect(server *rest.Config, meters *metrics.Metrics, log *slog.Logger) (*kube.Connection, error) {
	server = rest.CopyConfig(server)
	server.UserAgent = "firesteel/" + version.Get().Version
	server.Wrap(meters.CountRequests)
	return kube.Connect(server, kube.Options{Requeues: true, Log: log})
}

func serveKinds(conn *kube.Connection, live *config.Live) (all []*kinds.Served, _ error) {
	for _, kind := range registry.Kinds {
		if !kind.ServedWith(live.Current()) {
			continue
		}
		served, err := kinds.Serve(conn, kind, live)
		if err != nil {
			return nil, err
		}
		all = append(all, served)
	}
	return all, nil
}

// newPublisher writes events from the start of the fx application until, at
// its stop, those that wait are written or time is up.
func newPublisher(hooks fx.Lifecycle, conn *kube.Connection, served []*kinds.Served, clock ports.Clock) *events.Publisher {
	publisher := events.NewPublisher(conn.Client, clock, conn.Log, func() bool {
		return slices.ContainsFunc(served, func(kind *kinds.Served) bool { return kind.Depth() > 0 })
	})
	stopping, stop := context.WithCancel(context.Background())
	work, abort := context.WithCancel(context.Background())
	var running sync.WaitGroup
	hooks.Append(fx.StartStopHook(
		func() { running.Go(func() { publisher.Run(stopping, work) }) },
		func() {
			stop()
			defer time.AfterFunc(eventFlushTimeout, abort).Stop()
			running.Wait()
		},
	))
	return publisher
}

// eventFlushTimeout keeps an unreachable server from delaying the exit.
const eventFlushTimeout = 3 * time.Second
