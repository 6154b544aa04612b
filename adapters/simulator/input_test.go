package simulator_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

func TestInputThatCouldBeMisreadIsRefused(t *testing.T) {
	arrivals := func(first, second string) string { return "arrival,duration\n" + first + ",1h\n" + second + ",1h\n" }
	for message, inputs := range map[string][]string{
		"could be a date without separators":                           {arrivals("202603250800", "202603250900")},
		"could have the year first or last":                            {arrivals("26-03-25 08:00", "26-03-26 08:00")},
		"a spreadsheet's day numbers":                                  {arrivals("0.354166667", "0.375")},
		"the arrival could be a time of day":                           {"testdata/export.yaml", arrivals("08:30:00", "09:00:00")},
		`restartPolicy: "ONFAILURE" is not known`:                      {edited(t, "testdata/export.yaml", "OnFailure", "ONFAILURE")},
		`"2026-03-25 08:01:00Z" is not a time as Kubernetes writes it`: {edited(t, "testdata/export.yaml", "25T08:01", "25 08:01")},
		":1: kind: is missing":                                         {header + "a,0,1,1,,,\n", "apiVersion: firesteel/v1\n"},
		"is not an outcome":                                            {header + "a,0,1,1,,,✗\n"},
		"Onfailure":                                                    {pi + "  applicationTolerations: {restartConfig: {restartPolicy: Onfailure}}\n"},
		"spark.executor.instances":                                     {pi + "    spark.executor.instances: 5\n"},
		"sparkoperator.k8s.io/v1beta1":                                 {strings.Replace(pi, "spark.apache.org/v1", "sparkoperator.k8s.io/v1beta1", 1)},
	} {
		assert.ErrorContains(t, simulator.Run(t.Context(), simulator.Options{Files: files(t, inputs...)}), message)
	}
}

func TestWhatIsLeftOutOfARunIsNamed(t *testing.T) {
	row := header + "a,0,1,1,team,,\n"
	failedCluster := standalone + "status: {stateTransitionHistory: {'0': {currentStateSummary: Failed}}}\n"
	for warning, inputs := range map[string][]string{
		`:31: SparkApplication retried: status.stateTransitionHistory[7].lastTransitionTime: "2026-03-25 09:46:20Z" is not a time`: {edited(t, "testdata/export.yaml", "25T09:46", "25 09:46")},
		`previousAttemptSummary.stateTransitionHistory[3].currentStateSummary: "FAILED" is not a known state`:                      {edited(t, "testdata/export.yaml", "Failed", "FAILED")},
		"run outside any quota":             {"../../examples/simulate/queues.yaml", "arrival,duration\n0,1h\n"},
		"nominalQuota has no effect":        {edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 4, nominalQuota: 40"), row},
		"arrive after spec.until (1)":       {fourCores, row + "b,1h,1,1,team,,\n", instant + "  until: 30m\n"},
		"is left out, because it has fail":  {fourCores, row, failedCluster},
		"more attempts than the applicatio": {fourCores, pi, instant + "  jobs: [{name: pi, outcome: failed > succeeded}]\n"},
	} {
		assert.Contains(t, strings.Join(simulate(t, simulator.Options{Files: files(t, inputs...)}).Warnings, "\n"), warning)
	}
}

func TestAScriptedRetryOfARowHappens(t *testing.T) {
	r := runOf(t, fourCores, header+"a,0,1,1,team,,\n", instant+"  jobs: [{name: a, outcome: failed > succeeded}]\n")
	assert.Equal(t, map[string]int{"Succeeded": 1}, r.Outcomes)
}

func TestAComparisonLeavesTheBaselineAloneAndShowsStarvation(t *testing.T) {
	smaller := edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 2") +
		"\n---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: other}, spec: {clusterQueue: main}}\n"
	options := simulator.Options{Files: files(t, fourCores, instant, "arrival,duration,size\n0,1h,3\n0,1h,3\n"), Compare: files(t, smaller)}
	assert.EqualValues(t, 3600, simulate(t, options).Runs[0].Total.WaitMaxSeconds)
	assert.Regexp(t, `(?is)never admitted.*0 → 2`, text(t, options))
}
