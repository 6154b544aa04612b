//go:build cluster

package lifecycle_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

const (
	retryAtOnce = `applicationTolerations: {restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 0}}`
	// quietPeriod is how long a test watches for something that must not happen.
	quietPeriod = 2 * time.Second
)

func mentions(text string) func(cluster.Status) bool {
	return func(status cluster.Status) bool {
		return slices.ContainsFunc(status.Conditions, func(c metav1.Condition) bool { return strings.Contains(c.Message, text) })
	}
}

func TestARetryFiresAfterItsBackoffWithTrimmedOrWholeHistory(t *testing.T) {
	t.Parallel()
	for trim, first := range map[string]string{"true": "ScheduledToRestart", "false": "Submitted"} {
		t.Run("trim="+trim, func(t *testing.T) {
			j := newJob(t, `
configMapSpecs: [{name: extra}]
applicationTolerations: {restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 1500}}`)
			j.withOwnOperator(map[string]string{"reconciler.trimStateTransitionHistoryEnabled": trim}, nil)
			j.submit().driver(0, cluster.Fail)
			j.driver(1, cluster.Fail)
			assert.Equal(t, first, j.reaches("ResourceReleased").States()[0])
			j.ns.WaitForCondition(t, cluster.Application, j.name, "Failed", metav1.ConditionTrue)

			status, latest := j.stored().Status, map[string]time.Time{}
			for _, state := range status.StateTransitionHistory {
				at, err := time.Parse(time.RFC3339, state.LastTransitionTime)
				require.NoError(t, err)
				if at.After(latest[state.CurrentStateSummary]) {
					latest[state.CurrentStateSummary] = at
				}
			}
			assert.GreaterOrEqual(t, latest["DriverRequested"].Sub(latest["ScheduledToRestart"]), 1500*time.Millisecond)
			assert.EqualValues(t, 1, status.CurrentAttemptSummary.AttemptInfo.RestartCounter)
		})
	}
}

// failsSlowly ends the first attempt with a driver that stays terminating.
func (j *job) failsSlowly() (release func()) {
	release = j.ns.SlowToStop(nil)
	j.runs(0)
	driver := j.driver(0, cluster.ExitContainer("spark", 1, ""))
	j.ns.WaitForState(j.t, cluster.Application, j.name, "Failed")
	j.ns.WaitFor(j.t, driver.Name, driver, func() bool { return driver.DeletionTimestamp != nil })
	return release
}

const withSidecar = `
driverSpec: {podTemplateSpec: {spec: {terminationGracePeriodSeconds: 1, containers: [{name: spark}, {name: proxy, image: proxy}]}}}
`

func TestARetryWaitsWhileTheOldDriverTerminates(t *testing.T) {
	j := newJob(t, withSidecar+retryAtOnce).submit()
	release := j.failsSlowly()
	cluster.Consistently(t, quietPeriod, "only the old driver", j.has(1))
	release()
	j.runs(1)
	assert.Len(t, j.ns.Pods(t, ""), 1)
}

func TestADriverOnADeadNodeIsForcedAndThenRetried(t *testing.T) {
	j := newJob(t, withSidecar+retryAtOnce).submit()
	j.failsSlowly()
	j.patch(`{"spec":{"applicationTolerations":{"applicationTimeoutConfig":{"forceTerminationGracePeriodMillis":1000}}}}`)
	j.driver(1)
	assert.Len(t, j.ns.Pods(t, ""), 1)
}

func TestAFixedApplicationIDIsReusedOnlyOnceItsObjectsAreGone(t *testing.T) {
	j := newJob(t, "sparkConf: {spark.app.id: fixed}\n"+retryAtOnce).submit()
	first := j.ns.Set(t, "fixed-driver", cluster.Fail)
	var second corev1.Pod
	j.ns.WaitFor(t, first.Name, &second, func() bool { return second.UID != first.UID })
	var conf corev1.ConfigMap
	j.ns.WaitFor(t, "fixed-spark-drv-conf-map", &conf, func() bool { return metav1.IsControlledBy(&conf, &second) })
	j.ns.Set(t, first.Name, cluster.Succeed)
	assert.Equal(t, "Succeeded", j.ends().Name)
}
