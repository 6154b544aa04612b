package apache

import (
	"cmp"
	"math"
	"time"

	"k8s.io/utils/ptr"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// Policy implements [kinds.Application], with defaults for all that the spec leaves out.
func (app *SparkApplication) Policy(kinds.Options) application.Policy {
	policy, rules := application.DefaultPolicy(), app.rules()
	policy.Suspend, policy.Rollout = app.Spec.Suspend, app.Spec.UpdateStrategy == "Restart"
	policy.Deadline = Seconds(rules.ActiveDeadlineSeconds)
	tolerations := orZero(rules.ApplicationTolerations)
	policy.Restart = restartPolicy(orZero(tolerations.RestartConfig), policy.Restart)
	policy.Timeouts = timeouts(orZero(tolerations.ApplicationTimeoutConfig), policy.Timeouts)
	executors := orZero(tolerations.InstanceConfig)
	policy.Executors = application.Executors{
		Initial: count(executors.InitExecutors), Min: count(executors.MinExecutors), Max: count(executors.MaxExecutors),
	}
	policy.Retention = application.Retention{
		When:     cmp.Or(application.Retain(tolerations.ResourceRetainPolicy), policy.Retention.When),
		Pods:     duration(tolerations.ResourceRetainDurationMillis),
		Resource: duration(tolerations.TTLAfterStopMillis),
	}
	return policy
}

func restartPolicy(config v1.RestartConfig, defaults restart.Policy) restart.Policy {
	if orZero(config.UnlimitedRestarts) {
		config.MaxRestartAttempts = new(int64(restart.Unlimited))
	}
	return restart.Policy{
		When:                        cmp.Or(restart.When(config.RestartPolicy), defaults.When),
		MaxAttempts:                 ptr.Deref(config.MaxRestartAttempts, defaults.MaxAttempts),
		Backoff:                     ptr.Deref(duration(config.RestartBackoffMillis), defaults.Backoff),
		ResetAfter:                  duration(config.RestartCounterResetMillis),
		MaxOnFailure:                config.MaxRestartOnFailure,
		BackoffForFailure:           duration(config.RestartBackoffMillisForFailure),
		MaxOnSchedulingFailure:      config.MaxRestartOnSchedulingFailure,
		BackoffForSchedulingFailure: duration(config.RestartBackoffMillisForSchedulingFailure),
	}
}

func timeouts(config v1.ApplicationTimeoutConfig, defaults application.Timeouts) application.Timeouts {
	return application.Timeouts{
		DriverStart:      limit(config.DriverStartTimeoutMillis, defaults.DriverStart),
		DriverReady:      limit(config.DriverReadyTimeoutMillis, defaults.DriverReady),
		ExecutorStart:    limit(config.ExecutorStartTimeoutMillis, defaults.ExecutorStart),
		ForceTermination: ptr.Deref(duration(config.ForceTerminationGracePeriodMillis), defaults.ForceTermination),
		TerminationPoll:  ptr.Deref(duration(config.TerminationRequeuePeriodMillis), defaults.TerminationPoll),
	}
}

// duration saturates at about 292 years. A negative one counts as unset, which leaves the
// default, or turns off what has none.
func duration(millis *int64) *time.Duration {
	if ptr.Deref(millis, -1) < 0 {
		return nil
	}
	return new(time.Duration(min(*millis, math.MaxInt64/int64(time.Millisecond))) * time.Millisecond)
}

// limit is a timeout, which zero or less turns off.
func limit(millis *int64, unset time.Duration) time.Duration {
	if millis == nil {
		return unset
	}
	return orZero(duration(millis))
}

func count(stored int64) int32 { return int32(min(max(stored, 0), math.MaxInt32)) }

func orZero[T any](optional *T) (value T) { return ptr.Deref(optional, value) }
