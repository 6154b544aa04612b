package apache_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
)

func withSpec(t *testing.T, spec string) *v1.SparkApplication {
	t.Helper()
	app := &v1.SparkApplication{}
	app.Name = "pi"
	require.NoError(t, yaml.UnmarshalStrict([]byte(spec), &app.Spec))
	return app
}

func policyOf(app *v1.SparkApplication) application.Policy {
	return apache.Applications.ApplicationPolicy((*apache.SparkApplication)(app), kinds.Findings{}, kinds.Options{})
}

func TestDefaultsHoldPerFieldAndZeroIsNotAbsence(t *testing.T) {
	want := application.DefaultPolicy()
	assert.Equal(t, want, policyOf(withSpec(t, "")))

	want.Restart.Backoff, want.Timeouts.DriverReady, want.Retention.Resource = 0, 0, new(time.Duration(0))
	assert.Equal(t, want, policyOf(withSpec(t, `
applicationTolerations:
  ttlAfterStopMillis: 0
  resourceRetainDurationMillis: -1
  restartConfig: {restartBackoffMillis: 0, restartCounterResetMillis: -1}
  applicationTimeoutConfig: {driverReadyTimeoutMillis: 0}`)))
}

func TestANegativeDurationIsTheDefaultUnlessItMeansOff(t *testing.T) {
	want := application.DefaultPolicy()
	want.Timeouts.DriverStart, want.Timeouts.DriverReady, want.Timeouts.ExecutorStart = 0, 0, 0
	assert.Equal(t, want, policyOf(withSpec(t, `
applicationTolerations:
  restartConfig: {restartBackoffMillis: -1, restartBackoffMillisForFailure: -1, restartBackoffMillisForSchedulingFailure: -1}
  applicationTimeoutConfig:
    {forceTerminationGracePeriodMillis: -1, terminationRequeuePeriodMillis: -1,
     driverStartTimeoutMillis: -1, driverReadyTimeoutMillis: -1, executorStartTimeoutMillis: -1}`)))
}

func TestOrphaningTakesBothADeletionAndItsFinalizer(t *testing.T) {
	orphaning := func(deleted *metav1.Time, finalizer string) bool {
		app := &v1.SparkApplication{ObjectMeta: metav1.ObjectMeta{DeletionTimestamp: deleted, Finalizers: []string{finalizer}}}
		return policyOf(app).Orphaning
	}
	assert.True(t, orphaning(new(metav1.Now()), metav1.FinalizerOrphanDependents))
	assert.False(t, orphaning(new(metav1.Now()), metav1.FinalizerDeleteDependents))
	assert.False(t, orphaning(nil, metav1.FinalizerOrphanDependents))
}

func TestHugeNumbersSaturate(t *testing.T) {
	policy := policyOf(withSpec(t, `
applicationTolerations:
  ttlAfterStopMillis: 9223372036854775807
  restartConfig: {maxRestartAttempts: 9223372036854775807, restartBackoffMillis: -9223372036854775808}
  instanceConfig: {minExecutors: -4, maxExecutors: 4294967297}`))
	assert.Greater(t, *policy.Retention.Resource, 290*365*24*time.Hour)
	assert.EqualValues(t, math.MaxInt64, policy.Restart.MaxAttempts)
	assert.Equal(t, application.DefaultPolicy().Restart.Backoff, policy.Restart.Backoff)
	assert.Equal(t, application.Executors{Max: math.MaxInt32}, policy.Executors)
}

func TestOnlyWhatShapesThePodsChangesTheDigest(t *testing.T) {
	inspect := func(more string) kinds.Findings {
		const valid = "runtimeVersions: {sparkVersion: 4.1.0}\njars: local:///pi.jar\nmainClass: Pi\nsparkConf: {spark.kubernetes.container.image: spark}\n"
		return kinds.Inspect((*apache.SparkApplication)(withSpec(t, valid+more)), kinds.Options{})
	}
	plain := inspect("")
	assert.Empty(t, plain.Invalid)
	assert.Equal(t, plain.Digest, inspect("suspend: true\napplicationTolerations: {ttlAfterStopMillis: 1}").Digest)
	assert.NotEqual(t, plain.Digest, inspect("driverArgs: [a]").Digest)

	client := inspect("deploymentMode: ClientMode")
	assert.Contains(t, client.Invalid, "spec.deploymentMode")
	assert.Equal(t, lifecycle.Failed, client.InvalidState)
}
