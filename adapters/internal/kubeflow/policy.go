package kubeflow

import (
	"cmp"
	"time"

	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// Policy implements [kinds.Application]. Of a SparkDefaults' rules it takes those that this API has a word for, and the deadline.
func (app *SparkApplication) Policy(options kinds.Options) application.Policy {
	settings, policy := options.Kubeflow, application.KubeflowPolicy()
	policy.Suspend, policy.Delegated = app.Spec.Suspend, app.Spec.ManagedBy == wellknown.MultiKueue
	policy.Restart, policy.LeavesQueueing = app.restartPolicy(), !settings.Queueing
	policy.ListExecutors, policy.Timeouts.DriverStart = new(int(settings.MaxTrackedExecutors())), settings.DriverStartTimeout
	if settings.DefaultTimeToLive > 0 {
		policy.Retention.Resource = &settings.DefaultTimeToLive
	}
	if record := app.Status.Firesteel; record != nil {
		apache.InheritLimits(&policy, record.Defaults)
	}
	switch seconds := app.Spec.TimeToLiveSeconds; {
	case seconds == nil:
	case *seconds < 0: // It is refused, and whoever wrote it meant the job to stay.
		policy.Retention.Resource = nil
	default:
		policy.Retention.Resource = new(apache.Seconds(seconds))
	}
	return policy
}

func (app *SparkApplication) restartPolicy() restart.Policy {
	written, policy := app.Spec.RestartPolicy, application.KubeflowPolicy().Restart
	interval := func(seconds *int64) time.Duration {
		return apache.Seconds(cmp.Or(seconds, new(int64(defaultRetrySeconds))))
	}
	policy.When = cmp.Or(restart.When(written.Type), policy.When)
	policy.Backoff, policy.BackoffForSchedulingFailure = interval(written.OnFailureRetryInterval), new(interval(written.OnSubmissionFailureRetryInterval))
	if policy.When != restart.Always {
		policy.MaxOnFailure = new(int64(ptr.Deref(written.OnFailureRetries, 0)))
		policy.MaxOnSchedulingFailure = new(int64(ptr.Deref(written.OnSubmissionFailureRetries, 0)))
	}
	return policy
}
