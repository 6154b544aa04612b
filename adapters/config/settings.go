// Package config reads the operator's settings from Java properties.
//
// Call [Load] once at start-up and hand the result to [NewLive]. Readers take
// [Live.Current] whenever they need a value, so that they see reloads.
package config

import (
	"log/slog"
	"math"
	"regexp"
	"slices"
	"time"
)

// allNamespaces is the value of watchedNamespaces that watches the whole cluster.
const allNamespaces = "*"

// Settings is one consistent set of values. Treat its slices as read-only.
// docs/settings.md describes the key behind each field.
type Settings struct {
	// Name is the value of the spark.operator/name label.
	Name string
	// Namespace holds the lease and the dynamic configuration.
	Namespace string
	// WatchedNamespaces is sorted and distinct, or holds only "*".
	WatchedNamespaces []string
	// NamespaceSelector is valid, and adds namespaces by label. Empty adds none.
	NamespaceSelector string
	// SparkDefaults is the spec of the defaults for every application, not yet parsed.
	SparkDefaults string
	// ClusterDomain is the cluster's DNS domain.
	ClusterDomain string
	// ReadableFolders are the only folders whose files a resource may name.
	ReadableFolders []string
	// KueueEnabled is false when Kueue must not be contacted at all.
	KueueEnabled bool
	Kueue        Kueue
	Kubeflow     Kubeflow

	// LiveURL and HistoryURL are the templates of status.uiURL.
	LiveURL, HistoryURL string

	Reconciler     Reconciler
	Informer       Informer
	Events         Events
	DynamicConfig  DynamicConfig
	LeaderElection LeaderElection
	Health         Health
	Metrics        Metrics
	Logging        Logging

	values map[string]string
}

// Reconciler tunes the reconciles of resources.
type Reconciler struct {
	// LabelSelector is valid, and filters the custom resources only, never pods.
	LabelSelector string
	// Workers is always positive.
	Workers int

	Interval                     time.Duration
	SuspendHoldInterval          time.Duration
	MissingDriverGracePeriod     time.Duration
	MissingDriverRequeueInterval time.Duration
	TerminationTimeout           time.Duration
	TrimHistory                  bool
	StoreOutput                  bool
	CountExecutors               bool

	RetryInitial    time.Duration
	RetryMultiplier float64
	RetryMax        time.Duration
}

// RetryDelay is the pause after a number of failed reconciles in a row, counted from 1.
func (r Reconciler) RetryDelay(failures int) time.Duration {
	limit := r.RetryMax
	if limit <= 0 {
		limit = r.Interval
	}
	delay := float64(r.RetryInitial) * math.Pow(r.RetryMultiplier, float64(max(failures-1, 0)))
	return time.Duration(min(delay, float64(limit)))
}

// Informer says how long start-up waits for the watches, and what follows when one fails.
type Informer struct {
	CacheSyncTimeout   time.Duration
	TerminateOnFailure bool
}

// Events says which Kubernetes events are published.
type Events struct {
	Enabled bool
	// MinInterval is the time within which a repeat is dropped; 0 drops none.
	MinInterval time.Duration

	excluded []*regexp.Regexp
}

// Publishes reports whether events with this reason are wanted.
func (e Events) Publishes(reason string) bool {
	return e.Enabled && !slices.ContainsFunc(e.excluded, func(r *regexp.Regexp) bool { return r.MatchString(reason) })
}

// DynamicConfig says where overrides of reloadable settings come from.
type DynamicConfig struct {
	Enabled bool
	// FromFile is true for the file source and false for ConfigMaps.
	FromFile       bool
	Selector       string
	FilePath       string
	ReloadInterval time.Duration
}

// LeaderElection describes the Lease in Settings.Namespace.
type LeaderElection struct {
	Enabled       bool
	LeaseName     string
	LeaseDuration time.Duration
	RenewDeadline time.Duration
	RetryPeriod   time.Duration
}

// Health configures the probes.
type Health struct {
	// Address is where the probes listen; empty is off.
	Address       string
	SentinelDelay time.Duration
}

// Metrics configures the Prometheus endpoint.
type Metrics struct {
	// Address is where the endpoint listens; empty is off.
	Address              string
	Path                 string
	Client               bool
	ClientByResponseCode bool
	// ProfileAddress is where Go's profiles are served; empty is off.
	ProfileAddress string
}

// Logging configures the log.
type Logging struct {
	Level slog.Level
	JSON  bool
	// LogSettings asks for every setting to be logged at start-up.
	LogSettings bool
	// Redaction matches the keys whose values must not be shown.
	Redaction *regexp.Regexp
}

// LogValue lists the keys that have an effect, with their values. It does not redact them; the logger does.
func (s Settings) LogValue() slog.Value {
	var attrs []slog.Attr
	for _, k := range keys {
		// Only whoever parses the defaults knows their secrets.
		if k.parse != nil && k.name != keyDefaults {
			attrs = append(attrs, slog.String(k.name, k.valueIn(s.values)))
		}
	}
	return slog.GroupValue(attrs...)
}

// Kueue holds the settings that count while KueueEnabled is set.
type Kueue struct {
	DefaultQueue, DefaultPriorityClass bool
	WorkerStopTimeout                  time.Duration
	// Gating holds queued pods to their reservation, and Growth makes that elastic.
	Gating, Growth bool
}
