package apache

import (
	"cmp"
	"encoding/json"
	"math"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/platform"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

var executorCounts = []string{instancesKey, "spark.dynamicAllocation.initialExecutors", "spark.dynamicAllocation.minExecutors", "spark.dynamicAllocation.maxExecutors"}

// inheritRules leaves out thresholds that were not written for the application's own number of executors.
func inheritRules(spec *v1.ApplicationSpec, defaults platform.Rules) platform.Rules {
	if tolerations := defaults.ApplicationTolerations; tolerations != nil && slices.ContainsFunc(executorCounts, func(key string) bool { return spec.SparkConf[key] != "" }) {
		defaults.ApplicationTolerations = new(*tolerations)
		defaults.ApplicationTolerations.InstanceConfig = nil
	}
	return MergeRules(platform.Rules{ApplicationTolerations: spec.ApplicationTolerations, ActiveDeadlineSeconds: spec.ActiveDeadlineSeconds}, defaults)
}

// MergeRules fills in what own leaves out.
func MergeRules(own, defaults platform.Rules) platform.Rules {
	own.ActiveDeadlineSeconds = cmp.Or(own.ActiveDeadlineSeconds, defaults.ActiveDeadlineSeconds)
	if own.ApplicationTolerations == nil || defaults.ApplicationTolerations == nil {
		own.ApplicationTolerations = cmp.Or(own.ApplicationTolerations, defaults.ApplicationTolerations)
		return own
	}
	written, merged := own.ApplicationTolerations.DeepCopy(), defaults.ApplicationTolerations.DeepCopy()
	unfill(&written.TTLAfterStopMillis)
	unfill(&written.ResourceRetainDurationMillis)
	if restarts := written.RestartConfig; restarts != nil {
		unfill(&restarts.RestartCounterResetMillis)
	}
	// No default may void what own asks for: a narrower limit beats an overall one, and a job that restarts retains nothing.
	if inherited, restarts := merged.RestartConfig, orZero(written.RestartConfig); inherited != nil {
		if restarts.MaxRestartAttempts != nil || orZero(restarts.UnlimitedRestarts) {
			inherited.UnlimitedRestarts, inherited.MaxRestartOnFailure, inherited.MaxRestartOnSchedulingFailure = nil, nil, nil
		}
		if cmp.Or(written.ResourceRetainPolicy, "Never") != "Never" {
			inherited.RestartPolicy, inherited.UnlimitedRestarts = "", nil
		}
	}
	// Its thresholds belong together, and a zero among them cannot be told from none.
	if written.InstanceConfig != nil {
		merged.InstanceConfig = nil
	}
	_ = json.Unmarshal(specjson.Encode(written), merged) // It was encoded from this type.
	own.ApplicationTolerations = merged
	return own
}

// unfill drops the -1 that the CRD fills in.
func unfill(millis **int64) {
	if orZero(*millis) == -1 {
		*millis = nil
	}
}

// rules returns the application's own, and those of the defaults that its attempt used.
func (app *SparkApplication) rules() platform.Rules {
	var inherited platform.Rules
	stored := orZero(app.Status.Defaults)
	if stored.ApplicationTolerations != nil {
		inherited.ApplicationTolerations, _ = specjson.Decode[*v1.ApplicationTolerations](stored.ApplicationTolerations.Raw, nil, &problem.Report{})
	}
	inherited.ActiveDeadlineSeconds = &stored.ActiveDeadlineSeconds
	return inheritRules(&app.Spec, inherited)
}

// InheritLimits gives a policy of another API the deadline, the time to live and the start timeout of the defaults that its attempt used.
func InheritLimits(policy *application.Policy, defaults *v1.InheritedDefaults) {
	if defaults == nil {
		return
	}
	inherited := (&SparkApplication{Status: v1.ApplicationStatus{Defaults: defaults}}).rules()
	tolerations := orZero(inherited.ApplicationTolerations)
	policy.Deadline = Seconds(inherited.ActiveDeadlineSeconds)
	policy.Retention.Resource = cmp.Or(duration(tolerations.TTLAfterStopMillis), policy.Retention.Resource)
	policy.Timeouts.DriverStart = limit(orZero(tolerations.ApplicationTimeoutConfig).DriverStartTimeoutMillis, policy.Timeouts.DriverStart)
}

// Seconds saturates at about 292 years. Less than 0 is 0.
func Seconds(count *int64) time.Duration {
	return time.Duration(min(max(orZero(count), 0), math.MaxInt64/int64(time.Second))) * time.Second
}

func readInherited(stored *v1.InheritedDefaults) (inherited lifecycle.Inherited) {
	if stored == nil {
		return inherited
	}
	return lifecycle.Inherited{
		Sources: strings.Join(stored.Names, ","), Digest: stored.Digest, Confidential: stored.Confidential,
		Deadline: Seconds(&stored.ActiveDeadlineSeconds), Rules: string(orZero(stored.ApplicationTolerations).Raw),
	}
}

func writeInherited(inherited lifecycle.Inherited) *v1.InheritedDefaults {
	if inherited == (lifecycle.Inherited{}) {
		return nil
	}
	stored := &v1.InheritedDefaults{Digest: inherited.Digest, Confidential: inherited.Confidential, ActiveDeadlineSeconds: int64(inherited.Deadline / time.Second)}
	if inherited.Sources != "" {
		stored.Names = strings.Split(inherited.Sources, ",")
	}
	if inherited.Rules != "" {
		stored.ApplicationTolerations = &runtime.RawExtension{Raw: []byte(inherited.Rules)}
	}
	return stored
}
