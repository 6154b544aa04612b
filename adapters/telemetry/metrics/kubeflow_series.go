package metrics

import (
	"strings"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/config"
)

// maxLabelSets bounds the series of one namespace, whose tenant chooses the labels' values.
const maxLabelSets = 1000

// kubeflowMetrics are those that Kubeflow's operator exports, under its names.
type kubeflowMetrics struct {
	labels    []string
	newSeries func(values []string) *kubeflowSeries

	mu sync.Mutex
	// series is keyed by the namespace, and then by the labels' values.
	series map[string]map[string]*kubeflowSeries
}

// kubeflowSeries has one series of each metric.
type kubeflowSeries struct {
	created, submitted, submissionsFailed, executorsSucceeded, executorsFailed prometheus.Counter

	running, executorsRunning   prometheus.Gauge
	succeeded, failed           outcome
	submitLatency, startLatency latency
}

type outcome struct {
	total         prometheus.Counter
	executionTime prometheus.Observer
}

type latency struct{ summary, histogram prometheus.Observer }

func (l latency) observe(seconds float64) {
	l.summary.Observe(seconds)
	l.histogram.Observe(seconds)
}

func newKubeflowMetrics(registry prometheus.Registerer, settings config.KubeflowMetrics) *kubeflowMetrics {
	add := promauto.With(prometheus.WrapRegistererWithPrefix(settings.Prefix+"spark_", registry))
	names := settings.Labels
	counter := func(name, help string) func(...string) prometheus.Counter {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, names).WithLabelValues
	}
	gauge := func(name, help string) func(...string) prometheus.Gauge {
		return add.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, names).WithLabelValues
	}
	summary := func(name, help string) func(...string) prometheus.Observer {
		return add.NewSummaryVec(prometheus.SummaryOpts{Name: name, Help: help}, names).WithLabelValues
	}
	latencies := func(name, help string, buckets []float64) func(...string) latency {
		sums, histogram := summary(name, help), add.NewHistogramVec(prometheus.HistogramOpts{Name: name + "_histogram", Help: help, Buckets: buckets}, names)
		return func(values ...string) latency { return latency{sums(values...), histogram.WithLabelValues(values...)} }
	}
	var (
		created            = counter("application_count", "Applications that have got their first status.")
		submitted          = counter("application_submit_count", "Drivers created.")
		submissionsFailed  = counter("application_failed_submission_count", "Submissions that created no driver.")
		succeeded          = counter("application_success_count", "Applications that have become COMPLETED.")
		failed             = counter("application_failure_count", "Applications that have become FAILED.")
		running            = gauge("application_running_count", "Applications that are RUNNING.")
		successTime        = summary("application_success_execution_time_seconds", "Time from the last submission to a success.")
		failureTime        = summary("application_failure_execution_time_seconds", "Time from the last submission to a final failure.")
		submitLatency      = latencies("application_submit_latency_seconds", "Time from creation to the first submission.", settings.SubmitLatencyBuckets)
		startLatency       = latencies("application_start_latency_seconds", "Time from creation until the first driver runs.", settings.StartLatencyBuckets)
		executorsSucceeded = counter("executor_success_count", "Executors that have become COMPLETED.")
		executorsFailed    = counter("executor_failure_count", "Executors that have become FAILED.")
		executorsRunning   = gauge("executor_running_count", "Executors that are RUNNING.")
	)
	return &kubeflowMetrics{labels: settings.Labels, series: map[string]map[string]*kubeflowSeries{}, newSeries: func(v []string) *kubeflowSeries {
		return &kubeflowSeries{
			created: created(v...), submitted: submitted(v...), submissionsFailed: submissionsFailed(v...), running: running(v...),
			succeeded: outcome{succeeded(v...), successTime(v...)}, failed: outcome{failed(v...), failureTime(v...)},
			submitLatency: submitLatency(v...), startLatency: startLatency(v...),
			executorsSucceeded: executorsSucceeded(v...), executorsFailed: executorsFailed(v...), executorsRunning: executorsRunning(v...),
		}
	}}
}

// seriesOf always gives the same labels the same series, which the gauges rely on.
func (k *kubeflowMetrics) seriesOf(app metav1.Object) *kubeflowSeries {
	known := k.series[app.GetNamespace()]
	if known == nil {
		known = map[string]*kubeflowSeries{}
		k.series[app.GetNamespace()] = known
	}
	values := k.values(app.GetLabels(), app.GetNamespace(), "Unknown")
	if len(known) >= maxLabelSets && known[strings.Join(values, " ")] == nil {
		values = k.values(nil, app.GetNamespace(), "Other")
	}
	key := strings.Join(values, " ")
	if known[key] == nil {
		known[key] = k.newSeries(values)
	}
	return known[key]
}

func (k *kubeflowMetrics) values(jobLabels map[string]string, namespace, missing string) []string {
	values := make([]string, len(k.labels))
	for i, label := range k.labels {
		if values[i] = missing; label == "namespace" {
			values[i] = namespace
		}
		// Either of app-type and app_type gives the label app_type. Of several, the last in order counts.
		var found string
		for key, value := range jobLabels {
			if key > found && strings.ReplaceAll(key, "-", "_") == label {
				found, values[i] = key, value
			}
		}
	}
	return values
}
