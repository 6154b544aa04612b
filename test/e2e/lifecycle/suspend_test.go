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
