package config

import (
	"cmp"
	"time"

	networkingv1 "k8s.io/api/networking/v1"
)

const defaultTrackedExecutors = 1000

// Kubeflow holds the settings for Kubeflow's kinds. The zero value gives the defaults.
type Kubeflow struct {
	Enabled bool
	// Queueing is set if the operator makes their Workloads. It implies Settings.KueueEnabled.
	Queueing bool
	// DriverStartTimeout and DefaultTimeToLive are 0 for none.
	DriverStartTimeout, DefaultTimeToLive time.Duration
	// AllowedConfKeys are the keys of images and service accounts that sparkConf may hold.
	AllowedConfKeys       []string
	DefaultServiceAccount string

	NoUIService            bool
	UIIngress              UIIngress
	BatchScheduler         BatchScheduler
	DriverDisruptionBudget bool
	Metrics                KubeflowMetrics

	trackedExecutors *int32
	precision        time.Duration
}

// MaxTrackedExecutors is how many executors a status lists. It may be 0.
func (k Kubeflow) MaxTrackedExecutors() int32 {
	if k.trackedExecutors == nil {
		return defaultTrackedExecutors
	}
	return *k.trackedExecutors
}

// TimestampPrecision is the unit of the time in a scheduled run's name.
func (k Kubeflow) TimestampPrecision() time.Duration { return cmp.Or(k.precision, time.Nanosecond) }

// UIIngress describes the Ingress of each application's UI.
type UIIngress struct {
	// Enabled implies a URLFormat and the UI's Service.
	Enabled     bool
	URLFormat   string
	ClassName   string
	TLS         []networkingv1.IngressTLS
	Annotations map[string]string
}

// BatchScheduler says which schedulers get gangs.
type BatchScheduler struct {
	Enabled bool
	// Default is empty, volcano, yunikorn, or one of KubeSchedulerNames.
	Default            string
	KubeSchedulerNames []string
}

// KubeflowMetrics shapes the metrics that Kubeflow's operator has. Load fills in its defaults.
type KubeflowMetrics struct {
	// Prefix is valid at the start of a metric's name.
	Prefix string
	// Labels are valid and distinct names.
	Labels []string
	// The buckets are in seconds, and rise.
	SubmitLatencyBuckets, StartLatencyBuckets []float64
}
