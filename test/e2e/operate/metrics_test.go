//go:build cluster

package operate_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/test/internal/cluster"
)

func TestMetricsTellTheStoryOfARetriedApplication(t *testing.T) {
	t.Parallel()
	ns := plane.Namespace(t)
	operator := install(t, "", ns).start(t, nil)
	ns.SetPolicy(cluster.Always(cluster.Fail))
	ns.Apply(t, application("retried", "")+
		"  applicationTolerations: {restartConfig: {restartPolicy: OnFailure, maxRestartAttempts: 1, restartBackoffMillis: 1}}\n")
	ns.WaitForCurrentState(t, cluster.Application, "retried", "ResourceReleased")

	labels := fmt.Sprintf(`kind="SparkApplication",namespace=%q`, ns.Name)
	for _, sample := range []string{
		`firesteel_resources{` + labels + `,state="ResourceReleased"} 1`,
		`firesteel_transitions_total{` + labels + `,state="DriverRequested"} 2`,
		`firesteel_transitions_total{` + labels + `,state="Failed"} 2`,
		`firesteel_restarts_total{cause="Failed",namespace="` + ns.Name + `"} 1`,
		`firesteel_state_duration_seconds_count{kind="SparkApplication",state="ScheduledToRestart"} 1`,
		`firesteel_discovery_latency_seconds_count{kind="SparkApplication"} 1`,
		`firesteel_launch_latency_seconds_count{kind="SparkApplication"} 1`,
		`firesteel_api_requests_total{code="201",method="POST",resource="pods"} 2`,
		`firesteel_leader 1`,
		watchSample(ns, 1),
	} {
		waitForSample(t, operator, sample)
	}
	assert.NotContains(t, scrape(t, operator), "retried", "no label names a resource")
}
