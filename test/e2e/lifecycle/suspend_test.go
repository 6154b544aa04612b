//go:build cluster

package lifecycle_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

// has checks the number of pods in the job's namespace.
func (j *job) has(pods int) func() error {
	return func() error {
		if found := len(j.ns.Pods(j.t, "")); found != pods {
			return fmt.Errorf("there are %d pods", found)
		}
		return nil
	}
}

func TestAJobSuspendedFromTheStartSaysSoAndLaterRunsTheUsualHistory(t *testing.T) {
	j := newJob(t, "suspend: true").submit()
	j.ns.WaitForCondition(t, cluster.Application, j.name, "Suspended", metav1.ConditionTrue)
	j.ns.WaitForEvent(t, j.name, "SuspendHeld")
	assert.Equal(t, []string{"Submitted"}, j.reaches("Submitted").States())
	assert.Empty(t, j.ns.Pods(t, ""))

	j.patch(`{"spec":{"suspend":false}}`)
	j.runs(0)
	j.driver(0, cluster.Succeed)
	assert.Equal(t, successfulHistory, j.reaches("ResourceReleased").States())
}

func TestARunningJobIsSuspendedAndResumesOnlyOnceItsPodsAreGone(t *testing.T) {
	j := newJob(t, "").submit()
	release := j.ns.SlowToStop(nil)
	driver := j.runs(0)
	j.executor(driver, 1, cluster.Ready)

	j.patch(`{"spec":{"suspend":true}}`)
	j.reaches("Suspended")
	j.ns.WaitFor(t, driver.Name, driver, func() bool { return driver.DeletionTimestamp != nil })
	j.patch(`{"spec":{"suspend":false}}`)
	cluster.Consistently(t, quietPeriod, "only the old pods", j.has(2))

	release()
	j.runs(1)
	assert.Len(t, j.ns.Pods(t, ""), 1)
	j.driver(1, cluster.Succeed)
	assert.Equal(t, successfulHistory, j.reaches("ResourceReleased").States())
	assert.Zero(t, j.stored().Status.CurrentAttemptSummary.AttemptInfo.RestartCounter)
}

func TestADriverThatOutlastsItsDeletionGetsNoSuccessorEvenWithoutItsLabels(t *testing.T) {
	t.Parallel()
	editDriver := func(j *job, metadata string) {
		j.ns.Kubectl(j.t, "patch", "pod", j.driverName(0), "--type=merge", `--patch={"metadata":`+metadata+`}`)
	}
	for name, keep := range map[string]func(*job) (release func()){
		"in its grace period": func(j *job) func() {
			j.runs(0)
			return j.ns.SlowToStop(nil)
		},
		// A pod on no node has no grace period.
		"behind a finalizer": func(j *job) func() {
			j.reaches("DriverRequested")
			editDriver(j, `{"finalizers":["example.com/keep"]}`)
			return func() { editDriver(j, `{"finalizers":null}`) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			j := newJob(t, "").submit()
			release, driver := keep(j), j.driver(0)
			j.patch(`{"spec":{"suspend":true}}`)
			j.ns.WaitFor(t, driver.Name, driver, func() bool { return driver.DeletionTimestamp != nil })
			editDriver(j, `{"labels":null}`)
			j.patch(`{"spec":{"suspend":false}}`)
			cluster.Consistently(t, quietPeriod, "only the old driver", j.has(1))

			release()
			j.runs(1)
		})
	}
}
