package config

import (
	"regexp"
	"slices"
	"time"
)

// Prefix starts nearly every key.
const Prefix = "spark.kubernetes.operator."

const (
	keyName          = Prefix + "name"
	keyWatched       = Prefix + "watchedNamespaces"
	keyDefaults      = Prefix + "sparkDefaults"
	keyKueue         = Prefix + "kueue.enabled"
	keySelector      = Prefix + "dynamicConfig.selector"
	keyLeaseDuration = Prefix + "leaderElection.leaseDurationSeconds"
	keyRenewDeadline = Prefix + "leaderElection.renewDeadlineSeconds"
	keyRetryPeriod   = Prefix + "leaderElection.retryPeriodSeconds"
	keyLogLevel      = Prefix + "logging.level"

	reloadable = true
	fixed      = false
)

// A key is one property. Without a parser it is accepted and ignored, and doc gives the reason.
type key struct {
	name       string
	fallback   string
	reloadable bool
	parse      parser
	doc        string
}

func (k key) valueIn(values map[string]string) string {
	if v := values[k.name]; v != "" {
		return v
	}
	return k.fallback
}

func ignored(name, reason string) key { return key{name: Prefix + name, doc: reason} }

const (
	noJVM            = "There is no JVM."
	noInlineRetry    = "A worker never waits to retry a request. The reconcile is queued again, as `reconciler.retry.*` says."
	noRateLimit      = "Changes to one resource are merged in the work queue, and a settled resource causes no requests."
	noExecutorStatus = "The status of Apache's kind does not list executors, which would cost a write for each change."
	oneFormat        = "Metrics are always served in the Prometheus format, under fixed names."
)

var keys = slices.Concat(generalKeys, kubeflowKeys)

var generalKeys = []key{
	{keyName, "spark-kubernetes-operator", fixed, into(labelValue, func(s *Settings) *string { return &s.Name }),
		"Value of the `spark.operator/name` label. Pods with another value are not seen."},
	{Prefix + "namespace", "default", fixed, into(namespace, func(s *Settings) *string { return &s.Namespace }),
		"Namespace of the lease and the dynamic configuration."},
	{keyWatched, "default", reloadable, into(namespaces, func(s *Settings) *[]string { return &s.WatchedNamespaces }),
		"Comma-separated namespaces to serve, or `*` for all. A change to or from `*` needs a restart."},
	{Prefix + "watchedNamespaceSelector", "", fixed, into(selector, func(s *Settings) *string { return &s.NamespaceSelector }),
		"Also serve the namespaces that match this label selector, [as they come and go](tenants.md#namespaces-by-label)."},
	{keyDefaults, "", fixed, into(text, func(s *Settings) *string { return &s.SparkDefaults }),
		"The spec of [defaults](defaults.md) for every application, as one line of JSON. The chart's value `sparkDefaults` sets it."},
	{Prefix + "clusterDomain", "cluster.local", fixed, into(dnsName, func(s *Settings) *string { return &s.ClusterDomain }),
		"DNS domain of the Kubernetes cluster."},
	{Prefix + "readableFolders", "", fixed, into(folders, func(s *Settings) *[]string { return &s.ReadableFolders }),
		"Comma-separated absolute folders from which an application may name pod template and credential files. Everyone who can create an application can read them."},
	{Prefix + "ui.liveUrl", "", reloadable, into(urlTemplate, func(s *Settings) *string { return &s.LiveURL }),
		"`status.uiURL` while the driver runs. `{{NAMESPACE}}`, `{{NAME}}`, `{{APP_ID}}` and `{{DRIVER_POD}}` are filled in."},
	{Prefix + "ui.historyUrl", "", reloadable, into(urlTemplate, func(s *Settings) *string { return &s.HistoryURL }),
		"The same afterwards, such as `https://history.example.com/history/{{APP_ID}}/jobs/`."},
	{Prefix + "reconciler.executorCountsEnabled", "true", reloadable, into(boolean, func(s *Settings) *bool { return &s.Reconciler.CountExecutors }),
		"Count an application's executors in its status."},
	{keyKueue, "false", fixed, into(boolean, func(s *Settings) *bool { return &s.KueueEnabled }),
		"Queue resources that have the `kueue.x-k8s.io/queue-name` label."},
	{Prefix + "kueue.defaultQueue.enabled", "true", fixed, into(boolean, func(s *Settings) *bool { return &s.Kueue.DefaultQueue }),
		"Put a resource without that label in the [LocalQueue named `default`](kueue.md#the-default-queue), if its namespace has one."},
	{Prefix + "kueue.defaultPriorityClass.enabled", "true", fixed, into(boolean, func(s *Settings) *bool { return &s.Kueue.DefaultPriorityClass }),
		"Give a queued resource without a priority label the WorkloadPriorityClass named `default`, if there is one."},
	{Prefix + "kueue.multiKueue.stopTimeoutSeconds", "600", reloadable, into(seconds, func(s *Settings) *time.Duration { return &s.Kueue.WorkerStopTimeout }),
		"How long a [MultiKueue](multikueue.md#never-twice-at-once) manager waits for a worker's report that a job's pods are gone. The job runs elsewhere after a further two minutes, or after this time again if that is shorter."},
	{Prefix + "kueue.gating.enabled", "true", fixed, into(boolean, func(s *Settings) *bool { return &s.Kueue.Gating }),
		"Let each queued executor [wait for a slot](elastic-quota.md#no-job-outgrows-its-reservation) of its reservation. Off also turns elastic quota off. Counts from the next attempt."},
	{Prefix + "kueue.elasticQuota.enabled", "true", fixed, into(boolean, func(s *Settings) *bool { return &s.Kueue.Growth }),
		"Let [quota follow](elastic-quota.md) dynamic allocation and autoscaling. Off reserves the maximum. Counts from the next attempt."},

	{Prefix + "reconciler.labelSelector", "", fixed, into(selector, func(s *Settings) *string { return &s.Reconciler.LabelSelector }),
		"Serve only the applications, clusters and schedules that match. Pods need not match."},
	{Prefix + "reconciler.parallelism", "50", fixed, into(workers, func(s *Settings) *int { return &s.Reconciler.Workers }),
		"Reconciles that run at once, for each kind. Half are kept for resources that run, and [namespaces share them](limits.md#workers). 0 or less means 1000."},
	{Prefix + "reconciler.intervalSeconds", "120", reloadable, into(seconds, func(s *Settings) *time.Duration { return &s.Reconciler.Interval }),
		"Time between reconciles of an active resource when nothing changes."},
	{Prefix + "reconciler.suspendHoldRequeueIntervalSeconds", "1800", reloadable, into(seconds, func(s *Settings) *time.Duration { return &s.Reconciler.SuspendHoldInterval }),
		"The same for a held or suspended resource."},
	{Prefix + "reconciler.missingDriverGracePeriodSeconds", "60", reloadable, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Reconciler.MissingDriverGracePeriod }),
		"How long a requested driver may stay unseen before it counts as lost."},
	{Prefix + "reconciler.missingDriverRequeueIntervalSeconds", "15", reloadable, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Reconciler.MissingDriverRequeueInterval }),
		"Time between looks for an unseen driver."},
	{Prefix + "reconciler.trimStateTransitionHistoryEnabled", "true", reloadable, into(boolean, func(s *Settings) *bool { return &s.Reconciler.TrimHistory }),
		"Start each attempt with an empty state history."},
	{Prefix + "reconciler.storeFailureOutputEnabled", "true", reloadable, into(boolean, func(s *Settings) *bool { return &s.Reconciler.StoreOutput }),
		"Quote a failed container's [exception or last output](sparkapplication.md#why-it-failed) in the status and in events. When off, no log is read."},
	{Prefix + "reconciler.terminationTimeoutSeconds", "30", fixed, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Reconciler.TerminationTimeout }),
		"How long shutdown waits for running reconciles."},
	{Prefix + "reconciler.retry.initialIntervalSeconds", "5", fixed, into(seconds, func(s *Settings) *time.Duration { return &s.Reconciler.RetryInitial }),
		"Pause after a failed reconcile. Failed reconciles are retried without limit."},
	{Prefix + "reconciler.retry.intervalMultiplier", "1.5", fixed, into(multiplier, func(s *Settings) *float64 { return &s.Reconciler.RetryMultiplier }),
		"Growth of that pause with each further failure."},
	{Prefix + "reconciler.retry.maxIntervalSeconds", "-1", fixed, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Reconciler.RetryMax }),
		"Longest such pause. 0 or less means `reconciler.intervalSeconds`."},

	{Prefix + "informer.cacheSyncTimeoutSeconds", "30", fixed, into(seconds, func(s *Settings) *time.Duration { return &s.Informer.CacheSyncTimeout }),
		"How long start-up waits for a namespace to load before it goes on without it."},
	{Prefix + "informer.terminateOnInformerFailureEnabled", "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Informer.TerminateOnFailure }),
		"Stop start-up instead."},

	{Prefix + "events.enabled", "true", reloadable, into(boolean, func(s *Settings) *bool { return &s.Events.Enabled }),
		"Publish Kubernetes events."},
	{Prefix + "events.excludedReasons", "", reloadable, into(reasons, func(s *Settings) *[]*regexp.Regexp { return &s.Events.excluded }),
		"Comma-separated regular expressions. An event whose whole reason matches one is not published."},
	{Prefix + "events.minIntervalSeconds", "300", reloadable, into(secondsOrZero, func(s *Settings) *time.Duration { return &s.Events.MinInterval }),
		"Drop repeats of an event within this time. 0 or less drops none."},

	{Prefix + "dynamicConfig.enabled", "false", fixed, into(boolean, func(s *Settings) *bool { return &s.DynamicConfig.Enabled }),
		"Reload reloadable settings while running."},
	{Prefix + "dynamicConfig.source", "configMap", fixed, into(either("configMap", "file"), func(s *Settings) *bool { return &s.DynamicConfig.FromFile }),
		"`configMap` or `file`."},
	{keySelector, "", fixed, into(selector, func(s *Settings) *string { return &s.DynamicConfig.Selector }),
		"Selects the ConfigMaps. Empty means `app.kubernetes.io/name=<name>," + overridesLabel + "`."},
	{Prefix + "dynamicConfig.filePath", "/opt/spark-operator/dynamic-conf/spark-operator-dynamic.properties", fixed, into(text, func(s *Settings) *string { return &s.DynamicConfig.FilePath }),
		"The file of overrides. A missing file means none."},
	{Prefix + "dynamicConfig.reloadIntervalSeconds", "60", fixed, into(seconds, func(s *Settings) *time.Duration { return &s.DynamicConfig.ReloadInterval }),
		"Time between reads of that file."},

	{Prefix + "leaderElection.enabled", "false", fixed, into(boolean, func(s *Settings) *bool { return &s.LeaderElection.Enabled }),
		"Act only while holding the lease."},
	{Prefix + "leaderElection.leaseName", "spark-operator-lease", fixed, into(dnsName, func(s *Settings) *string { return &s.LeaderElection.LeaseName }),
		"Name of the Lease."},
	{keyLeaseDuration, "180", fixed, into(seconds, func(s *Settings) *time.Duration { return &s.LeaderElection.LeaseDuration }),
		"How long a standby waits for a silent leader."},
	{keyRenewDeadline, "120", fixed, into(seconds, func(s *Settings) *time.Duration { return &s.LeaderElection.RenewDeadline }),
		"How long a leader may write after it sent its last successful renewal. Then it stops."},
	{keyRetryPeriod, "5", fixed, into(seconds, func(s *Settings) *time.Duration { return &s.LeaderElection.RetryPeriod }),
		"Time between renewals of the lease."},

	{Prefix + "health.probePort", "19091", fixed, into(port, func(s *Settings) *string { return &s.Health.Address }),
		"Port of `/healthz` and `/readyz`. `--health-probe-bind-address` overrides it."},
	{Prefix + "health.sentinelResourceReconciliationDelaySeconds", "60", reloadable, into(seconds, func(s *Settings) *time.Duration { return &s.Health.SentinelDelay }),
		"Time within which a change to a sentinel must be seen."},

	{Prefix + "metrics.port", "19090", fixed, into(port, func(s *Settings) *string { return &s.Metrics.Address }),
		"Port of the metrics. `--metrics-bind-address` overrides it."},
	{Prefix + "metrics.path", "/prometheus", fixed, into(urlPath, func(s *Settings) *string { return &s.Metrics.Path }),
		"Path of the metrics. `/metrics` always serves them too."},
	{Prefix + "pprof.bindAddress", "", fixed, into(listenAddress, func(s *Settings) *string { return &s.Metrics.ProfileAddress }),
		"`HOST:PORT` of Go's profiles, under `/debug/pprof/`. They have no authentication, so use `127.0.0.1:PORT` and `kubectl port-forward`."},
	{Prefix + "metrics.clientMetricsEnabled", "true", fixed, into(boolean, func(s *Settings) *bool { return &s.Metrics.Client }),
		"Count and time requests to the API server."},
	{Prefix + "metrics.clientMetricsGroupByResponseCodeEnabled", "true", fixed, into(boolean, func(s *Settings) *bool { return &s.Metrics.ClientByResponseCode }),
		"Label those requests with the exact response code, such as `404`, rather than its class, `4xx`."},

	{keyLogLevel, "info", reloadable, parseLogLevel,
		"`debug`, `info`, `warn` or `error`. When unset, `rootLogger.level` in a `log4j2.properties` beside the settings file applies."},
	{Prefix + "logging.format", "json", fixed, into(either("text", "json"), func(s *Settings) *bool { return &s.Logging.JSON }),
		"`json` or `text`."},
	{"spark.logConf", "false", fixed, into(boolean, func(s *Settings) *bool { return &s.Logging.LogSettings }),
		"Log every setting at start-up."},
	{"spark.redaction.regex", "(?i)secret|password|token|access[.]?key|credential", fixed, into(pattern, func(s *Settings) **regexp.Regexp { return &s.Logging.Redaction }),
		"Values whose key matches are [hidden](operate.md#secrets-in-messages) in statuses, events and logs. The usual secret words always count. The syntax is Go's RE2."},

	ignored("api.retryMaxAttempts", "Failed reconciles are retried without limit."),
	ignored("api.retryAttemptAfterSeconds", noInlineRetry),
	ignored("api.statusPatchMaxAttempts", noInlineRetry),
	ignored("api.secondaryResourceCreateMaxAttempts", noInlineRetry),
	ignored("api.secondaryResourceCreateInitialBackoffMillis", noInlineRetry),
	ignored("api.secondaryResourceCreateMaxBackoffMillis", noInlineRetry),
	ignored("api.secondaryResourceCreateBackoffMultiplier", noInlineRetry),
	ignored("api.secondaryResourceCreateBackoffJitterMillis", noInlineRetry),
	ignored("reconciler.foregroundRequestTimeoutSeconds", "A worker never waits for a deletion. The pod watch reports it."),
	ignored("reconciler.rateLimiter.refreshPeriodSeconds", noRateLimit),
	ignored("reconciler.rateLimiter.maxLoopForPeriod", noRateLimit),
	ignored("reconciler.executorStateEnabled", noExecutorStatus),
	ignored("reconciler.maxTrackedExecutorPerApp", noExecutorStatus),
	ignored("reconciler.appStatusListenerClassNames", noJVM),
	ignored("reconciler.clusterStatusListenerClassNames", noJVM),
	ignored("dynamicConfig.reconcilerParallelism", noJVM),
	ignored("health.sentinelExecutorPoolSize", noJVM),
	ignored("periodicGC.intervalSeconds", noJVM),
	ignored("basePropertyFileName", "Use `--config`."),
	ignored("metrics.josdkMetricsEnabled", noJVM),
	ignored("metrics.propertyFileName", oneFormat),
	ignored("metrics.prometheusTextBasedFormatEnabled", oneFormat),
	ignored("metrics.sanitizePrometheusMetricsNameEnabled", oneFormat),
}

// sinkPrefix starts the keys of Spark's metric sinks, which are ignored as a family.
const sinkPrefix = "spark.metrics.conf."

const overridesLabel = "app.kubernetes.io/component=operator-dynamic-config-overrides"

func lookup(name string) (key, bool) {
	for _, k := range keys {
		if k.name == name {
			return k, true
		}
	}
	return key{}, false
}
