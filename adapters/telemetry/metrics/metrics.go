// Package metrics serves the operator's Prometheus metrics and its probes.
package metrics

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/telemetry/version"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

var (
	// From 5 ms to 82 s.
	requestBuckets = prometheus.ExponentialBuckets(0.005, 4, 8)
	waitBuckets    = []float64{0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120, 300, 900, 1800, 3600, 3 * 3600, 12 * 3600, 48 * 3600}
)

// Metrics holds the operator's Prometheus metrics. No label holds the name of a resource.
type Metrics struct {
	settings config.Metrics
	registry *prometheus.Registry
	leading  atomic.Bool

	leader, refusedOverrides prometheus.Gauge

	transitions, restarts, releaseFailures, reconciles, requests, requested, reserved *prometheus.CounterVec

	stateTime, discovery, queueWait, launch, reconcileTime, requestTime *prometheus.HistogramVec
}

// New returns metrics with a registry of their own.
func New(settings config.Metrics) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return add.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	add.NewGauge(prometheus.GaugeOpts{
		Name: "firesteel_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version.Get().Version},
	}).Set(1)

	return &Metrics{
		settings: settings,
		registry: registry,

		leader:           add.NewGauge(prometheus.GaugeOpts{Name: "firesteel_leader", Help: "1 while this replica acts, 0 on a standby."}),
		refusedOverrides: add.NewGauge(prometheus.GaugeOpts{Name: "firesteel_refused_overrides", Help: "Overrides that the last reload refused."}),

		transitions:     counter("firesteel_transitions_total", "States entered.", "kind", "namespace", "state"),
		restarts:        counter("firesteel_restarts_total", "Restarts scheduled, by the state that ended the attempt.", "namespace", "cause"),
		requested:       counter("firesteel_requested_seconds_total", "Seconds of cores, GiB and GPUs that pods have requested.", "namespace", "queue", "resource"),
		reserved:        counter("firesteel_reserved_seconds_total", "Seconds of cores, GiB and GPUs that queues have reserved.", "namespace", "queue", "resource"),
		releaseFailures: counter("firesteel_release_failures_total", "Failed tries to delete pods or other objects, or to give quota back.", "kind", "namespace"),
		reconciles:      counter("firesteel_passes_total", "Reconciles of resources, by result: ok or error.", "kind", "result"),
		requests:        counter("firesteel_api_requests_total", "Requests to the API server. The code is none without a response.", "method", "resource", "code"),

		stateTime:     histogram("firesteel_state_duration_seconds", "Time spent in a state, recorded when it is left.", waitBuckets, "kind", "state"),
		discovery:     histogram("firesteel_discovery_latency_seconds", "Time from creation to the first status.", waitBuckets, "kind"),
		queueWait:     histogram("firesteel_queue_wait_seconds", "Time spent waiting for Kueue's admission.", waitBuckets, "kind", "namespace"),
		launch:        histogram("firesteel_launch_latency_seconds", "Time from being submitted, unsuspended and admitted to having been launched.", waitBuckets, "kind"),
		reconcileTime: histogram("firesteel_pass_duration_seconds", "Time that a reconcile takes.", requestBuckets, "kind"),
		requestTime:   histogram("firesteel_api_request_duration_seconds", "Time until the API server answers, watches excepted.", requestBuckets, "method"),
	}
}

func (m *Metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// SetLeading records whether this replica acts.
func (m *Metrics) SetLeading(leading bool) {
	m.leading.Store(leading)
	m.leader.Set(oneIf(leading))
}

// SetRefusedOverrides records how many overrides the last reload refused.
func (m *Metrics) SetRefusedOverrides(count int) { m.refusedOverrides.Set(float64(count)) }

// TimeReconciles counts and times the reconciles of one kind.
func (m *Metrics) TimeReconciles(kind string, reconcile kube.Reconcile) kube.Reconcile {
	ok, failed := m.reconciles.WithLabelValues(kind, "ok"), m.reconciles.WithLabelValues(kind, "error")
	return func(ctx context.Context, key client.ObjectKey) (time.Duration, error) {
		defer prometheus.NewTimer(m.reconcileTime.WithLabelValues(kind)).ObserveDuration()
		after, err := reconcile(ctx, key)
		if err != nil {
			failed.Inc()
		} else {
			ok.Inc()
		}
		if errors.Is(err, plan.ErrUnreleased) {
			m.releaseFailures.WithLabelValues(kind, key.Namespace).Inc()
		}
		return after, err
	}
}

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
