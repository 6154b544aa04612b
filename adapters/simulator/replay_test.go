package simulator_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const ranOnce = "Submitted DriverRequested RunningHealthy Succeeded ResourceReleased"

// exported returns pi as the API server would, with more of its spec and with states a minute apart.
func exported(moreSpec, states string) string {
	created := time.Date(2026, 3, 25, 8, 0, 0, 0, time.UTC)
	text := strings.Replace(pi, "name: pi,", "name: pi, uid: 4f1c, creationTimestamp: "+created.Format(time.RFC3339)+",", 1) + moreSpec
	for i, state := range strings.Fields(states) {
		if i == 0 {
			text += "status:\n  stateTransitionHistory:\n"
		}
		text += fmt.Sprintf("    '%d': {currentStateSummary: %s, message: as stored, lastTransitionTime: '%s'}\n",
			i, state, created.Add(time.Duration(i)*time.Minute).Format(time.RFC3339))
	}
	return text
}

func TestASchedulingFailureIsReplayedWithoutADriver(t *testing.T) {
	for _, policy := range []string{"Never", "OnFailure", "Always"} {
		export := exported("  applicationTolerations: {restartConfig: {restartPolicy: "+policy+"}}\n", "Submitted SchedulingFailure ResourceReleased")
		r := simulate(t, simulator.Options{Timeline: "pi", Files: files(t, fourCores, export)}).Runs[0]
		assert.Equal(t, "Failed", r.Jobs[0].Outcome, policy)
		assert.Equal(t, "SchedulingFailure: as stored", r.Jobs[0].Reason, policy)
		assert.Equal(t, []span{{"queued", 0, 0}, {"admitted", 0, 0.001}}, r.Jobs[0].Spans, policy)
		assert.NotRegexp(t, "pods created", r.Timeline, policy)
	}
}

func TestAReplayedSchedulingFailureHasItsOwnRestartRules(t *testing.T) {
	r := runOf(t, fourCores, instant, exported(
		"  applicationTolerations: {restartConfig: {restartPolicy: OnInfrastructureFailure, restartBackoffMillisForSchedulingFailure: 300000}}\n",
		"Submitted SchedulingFailure ScheduledToRestart DriverRequested RunningHealthy Succeeded ResourceReleased"))
	assert.Equal(t, "Succeeded", r.Jobs[0].Outcome)
	assert.Equal(t, []span{{"queued", 0, 0}, {"admitted", 0, 0.001}, {"queued", 300.001, 300.001}, {"admitted", 300.001, 420.001}}, r.Jobs[0].Spans)
}

func TestAnExportedJobNeedsNoFileOfTheOperator(t *testing.T) {
	for conf, warned := range map[string]bool{
		"spark.kubernetes.driver.podTemplateFile":                                 true,
		"spark.kubernetes.executor.podTemplateFile":                               true,
		"spark.kubernetes.kerberos.krb5.path":                                     false,
		"spark.kubernetes.authenticate.driver.caCertFile":                         false,
		"spark.kubernetes.authenticate.driver.clientKeyFile":                      false,
		"spark.kubernetes.authenticate.driver.clientCertFile":                     false,
		"spark.kerberos.principal: etl\n    spark.kerberos.keytab":                false,
		volcano + "\n    spark.kubernetes.scheduler.volcano.podGroupTemplateFile": false,
	} {
		out := simulate(t, simulator.Options{Files: files(t, fourCores, instant, exported("    "+conf+": /etc/spark/file\n", ranOnce))})
		assert.Equal(t, job{Name: "pi", Outcome: "Succeeded", Spans: []span{{"queued", 0, 0}, {"admitted", 0, 120}}}, out.Runs[0].Jobs[0], conf)
		if warned {
			assert.Regexp(t, `^\[applications whose pod template is a file.*jobs/pi\) are sized and placed without it[^\]]*\]$`, out.Warnings, conf)
		} else {
			assert.Empty(t, out.Warnings, conf)
		}
	}
}

const (
	volcano      = "spark.kubernetes.driver.pod.featureSteps: org.apache.spark.deploy.k8s.features.VolcanoFeatureStep"
	templateFile = "    spark.kubernetes.driver.podTemplateFile: /etc/spark/driver.yaml\n"
)

func TestAJobThatWasRefusedForItsFileNeverJoinsTheQueue(t *testing.T) {
	r := runOf(t, fourCores, exported(templateFile, "Submitted SchedulingFailure ResourceReleased"))
	assert.Regexp(t, "^SchedulingFailure: .*podTemplateFile", r.Jobs[0].Reason)
	assert.Empty(t, r.Jobs[0].Spans)
}

// The Java operator stores no status while an application waits for quota.
func TestAnExportedJobWithoutAStatusDoesNotStopTheReplay(t *testing.T) {
	assert.Equal(t, "Succeeded", runOf(t, fourCores, exported(templateFile, "")).Jobs[0].Outcome)

	out := simulate(t, simulator.Options{Files: files(t, fourCores, exported("    spark.executor.memory: 4Gi\n", ""))})
	require.NotEmpty(t, out.Warnings)
	assert.Contains(t, out.Warnings[0], "fails at once in the replay")
}

func TestTheMarksOfAFirstLifeDoNotStopTheReplay(t *testing.T) {
	for _, mark := range []string{"ended", "kill", "unconfirmed"} {
		export := strings.Replace(exported("", ranOnce), "name: pi,", "name: pi, annotations: {spark.operator/"+mark+": 'true'},", 1)
		assert.Equal(t, []span{{"queued", 0, 0}, {"admitted", 0, 120}}, runOf(t, fourCores, instant, export).Jobs[0].Spans, mark)
	}
}

func TestAnExportWithoutAMaximumStillRunsWithTheMaximumReserved(t *testing.T) {
	out := simulate(t, simulator.Options{ReserveMax: true, Files: files(t, fourCores, exported(strings.TrimPrefix(unbounded, pi), ranOnce))})
	assert.Equal(t, "Succeeded", out.Runs[0].Jobs[0].Outcome)
	assert.Regexp(t, "exported applications with no maximum", out.Warnings)
}

func TestASentinelIsPassedOver(t *testing.T) {
	for _, stored := range []string{"", "uid: 9a2e, "} {
		for kind, more := range map[string]string{
			"SparkApplication": "",
			"SparkCluster":     ", clusterTolerations: {instanceConfig: {initWorkers: 0, minWorkers: 0, maxWorkers: 0}}",
		} {
			sentinel := fmt.Sprintf(`apiVersion: spark.apache.org/v1
kind: %s
metadata: {name: probe, %screationTimestamp: "2024-01-01T00:00:00Z", labels: {spark.operator/sentinel: "true"}}
spec: {runtimeVersions: {sparkVersion: dummy}%s}
`, kind, stored, more)
			out := simulate(t, simulator.Options{Files: files(t, fourCores, sentinel, "testdata/export.yaml")})
			assert.Equal(t, map[string]int{"Succeeded": 2}, out.Runs[0].Outcomes)
			assert.Equal(t, "2026-03-25T08:00:00Z", out.Start)
			require.Len(t, out.Warnings, 1)
			assert.Contains(t, out.Warnings[0], kind+" probe: is passed over, as it is a sentinel")
		}
	}
	served := strings.Replace(exported("", ranOnce), "labels: {", `labels: {spark.operator/sentinel: "true", `, 1)
	assert.Equal(t, map[string]int{"Succeeded": 1}, runOf(t, fourCores, served).Outcomes, "the label came too late to make it one")
}
