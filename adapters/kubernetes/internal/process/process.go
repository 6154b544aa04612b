// Package process runs the operator as a long-lived process. It puts probes,
// metrics, reloading, leader election and an orderly stop around the reconciles.
package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/telemetry/metrics"
	"github.com/firesteel-operator/firesteel/adapters/telemetry/version"
)

// Process is what [Run] needs.
type Process struct {
	// Connection has all its caches, and its informers have not started.
	Connection  *kube.Connection
	Settings    *config.Live
	Metrics     *metrics.Metrics
	Controllers []Controller
	Schedules   []Schedules
	// WakeNamespace wakes all in a namespace that is not dormant.
	WakeNamespace func(namespace string)
	// Preflight may refuse the start. It runs once the probes answer. Optional.
	Preflight func(context.Context) error
}

// Controller is a kind and what reconciles one of its resources.
type Controller struct {
	*kinds.Served
	Reconcile kube.Reconcile
}

// Schedules is the queue of a kind of schedule, and what serves it.
type Schedules struct {
	Title     string
	Queue     *kube.Queue
	Reconcile kube.Reconcile
}

type process struct {
	Process
	log *slog.Logger
	// sentinels has an entry for each controller.
	sentinels  []*sentinels
	namespaces *namespaces
	started    atomic.Bool
}

// Run serves until ctx ends, and then returns nil once the running reconciles have
// finished. It returns an error if it cannot start, or if it loses the lease.
func Run(ctx context.Context, parts Process) error {
	p := &process{Process: parts, log: parts.Connection.Log}
	settings := p.Settings.Current()
	p.log.Info("starting", "version", version.Get().Version, "server", p.Connection.Config.Host)
	if settings.Logging.LogSettings {
		p.log.Info("settings", "settings", settings)
	}

	p.Metrics.ObserveWatches(&p.Connection.Informers)
	for _, controller := range p.Controllers {
		p.Metrics.Observe(controller.Served)
		p.sentinels = append(p.sentinels, newSentinels(p.Connection, controller.Served))
	}
	closeServers, err := metrics.Serve(settings, p.Metrics, metrics.Probes{Ready: p.ready, Healthy: p.healthy})
	if err != nil {
		return err
	}
	defer closeServers()

	err = p.run(ctx, settings)
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		err = nil
	}
	if err == nil {
		p.log.Info("stopped")
	}
	return err
}

func (p *process) run(ctx context.Context, settings config.Settings) error {
	held := newTenure(settings.LeaderElection.RenewDeadline)
	if settings.LeaderElection.Enabled {
		// Every client but the lease's shares this one, and none has sent a request yet.
		p.Connection.HTTP.Transport = fencedTransport{held, p.Connection.HTTP.Transport}
	}
	if p.Preflight != nil {
		if err := p.Preflight(ctx); err != nil {
			return err
		}
	}
	// Overrides come first, or a namespace that they drop would be served for a moment.
	reloading, stopReloading := context.WithCancel(ctx)
	defer stopReloading()
	if err := startReloading(reloading, p.Connection, p.Settings, p.Metrics); err != nil {
		return err
	}
	// The caches fill from now on, so that a standby can serve as soon as it has the lease.
	if settings.LeaderElection.Enabled {
		p.Connection.Informers.Mute()
	}
	var stopFollowing func()
	p.namespaces, stopFollowing = p.followNamespaces(ctx)
	defer stopFollowing()
	if !settings.LeaderElection.Enabled {
		return p.lead(ctx, context.WithoutCancel(ctx))
	}
	lock, err := leaseLock(p.Connection.Config, settings)
	if err != nil {
		return err
	}
	return election{lock: lock, times: settings.LeaderElection, tenure: held, log: p.log, onStandby: func() { p.standBy(reloading) }}.run(ctx, p.lead)
}

// standBy reports ready once the caches have loaded, so that a rolling update keeps the leader until then.
func (p *process) standBy(ctx context.Context) {
	select {
	case <-p.namespaces.known:
	case <-time.After(p.Settings.Current().Informer.CacheSyncTimeout):
	case <-ctx.Done():
	}
	if err := p.awaitWatches(ctx); err != nil && ctx.Err() == nil {
		p.log.Warn("standing by without some watches, which will be retried", "error", err)
	}
	p.started.Store(true)
}

// lead serves until stop or term ends. Running reconciles may outlast stop, but never term.
// The caches may be behind the last leader's writes, as they may be behind anyone's.
func (p *process) lead(stop, term context.Context) error {
	stop, cancelStop := context.WithCancel(stop)
	defer cancelStop()
	defer context.AfterFunc(term, cancelStop)()
	work, cancelWork := context.WithCancel(term)
	defer cancelWork()
	reconciler := p.Settings.Current().Reconciler
	context.AfterFunc(stop, func() {
		p.log.Info("stopping")
		time.AfterFunc(reconciler.TerminationTimeout, cancelWork)
	})

	p.Metrics.SetLeading(true)
	defer p.Metrics.SetLeading(false)
	p.namespaces.lead()
	p.Connection.Informers.Unmute()

	if p.Settings.Current().Informer.TerminateOnFailure {
		if err := p.awaitWatches(stop); err != nil {
			return fmt.Errorf("%w (%sinformer.terminateOnInformerFailureEnabled is true)", err, config.Prefix)
		}
	}
	var running sync.WaitGroup
	for i, controller := range p.Controllers {
		reconcile := p.Metrics.TimeReconciles(controller.Title(), p.sentinels[i].intercept(controller.Reconcile))
		running.Go(func() { controller.Run(stop, work, reconciler.Workers, reconcile) })
		running.Go(func() { p.sentinels[i].run(stop, p.Settings) })
	}
	for _, kind := range p.Schedules {
		running.Go(func() {
			kind.Queue.Run(stop, work, reconciler.Workers, p.Metrics.TimeReconciles(kind.Title, kind.Reconcile))
		})
	}
	if err := p.awaitWatches(stop); err != nil && stop.Err() == nil {
		p.log.Warn("going on without some watches, which will be retried", "error", err)
	}
	p.started.Store(true)
	p.log.Info("serving", "namespaces", p.Settings.Current().WatchedNamespaces)
	running.Wait()
	return nil
}

// awaitWatches names the watches that have not loaded in time.
func (p *process) awaitWatches(ctx context.Context) error {
	limited, cancel := context.WithTimeout(ctx, p.Settings.Current().Informer.CacheSyncTimeout)
	defer cancel()
	late := p.Connection.Informers.AwaitWatches(limited)
	var problems []error
	for _, watch := range p.Connection.Informers.Watches() {
		if !watch.Synced {
			problems = append(problems, fmt.Errorf("watch %s in namespace %q: %w", watch.Kind, watch.Namespace, cmp.Or(watch.Err, late, errNotLoaded)))
		}
	}
	return errors.Join(problems...)
}

var errNotLoaded = errors.New("it has not loaded")

func (p *process) ready() error {
	if !p.started.Load() {
		return errors.New("starting")
	}
	return nil
}

// healthy ignores failing watches: a restart would not fix them, and would stop the other namespaces too.
func (p *process) healthy() error {
	err := p.ready()
	for _, sentinels := range p.sentinels {
		err = errors.Join(err, sentinels.check())
	}
	return err
}
