//go:build cluster

package lifecycle_test

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestANegativeDurationIsRefusedByName(t *testing.T) {
	j := newJob(t, "applicationTolerations: {applicationTimeoutConfig: {forceTerminationGracePeriodMillis: -1}}").submit()
	end := j.ends()
	assert.Equal(t, "SchedulingFailure", end.Name)
	assert.Contains(t, end.Message, "spec.applicationTolerations.applicationTimeoutConfig.forceTerminationGracePeriodMillis")
	assert.Zero(t, j.driversCreated(shared))
}

func TestANegativeDurationForcesNoDriverThatRunsAndCostsItNoRetry(t *testing.T) {
	j := newJob(t, retryAtOnce).submit()
	release := j.ns.SlowToStop(nil)
	first := j.runs(0)
	j.patch(`{"spec":{"applicationTolerations":{"applicationTimeoutConfig":{"forceTerminationGracePeriodMillis":-1}}}}`)
	j.ns.Kubectl(t, "delete", "pod", first.Name, "--grace-period=1", "--wait=false")
	cluster.Consistently(t, 2*quietPeriod, "only the old driver", func() error {
		if pods := j.ns.Pods(t, ""); len(pods) != 1 || pods[0].UID != first.UID {
			return errors.New("it was forced")
		}
		return nil
	})
	release()
	j.runs(1)
}
