package simulator_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const (
	unbounded = pi + "    spark.dynamicAllocation.enabled: \"true\"\n    spark.dynamicAllocation.shuffleTracking.enabled: \"true\"\n"
	upToThree = unbounded + "    spark.dynamicAllocation.maxExecutors: \"3\"\n"
	// burst needs three executors for 100 of its 1,000 seconds, and one for the rest.
	burst = instant + "  jobs: [{name: pi, duration: 1000, executors: [{at: 0, count: 1}, {at: 100, count: 3}, {at: 200, count: 1}]}]\n"
)

func TestElasticQuotaLendsWhatAJobDoesNotUse(t *testing.T) {
	options := simulator.Options{Files: files(t, fourCores, upToThree, burst, header+"b,300,100,1,team,,\n")}
	elastic := simulate(t, options)
	assert.Empty(t, elastic.Warnings)
	assert.Equal(t, tally{Jobs: 2}, elastic.Runs[0].Total)
	assert.EqualValues(t, 1000, elastic.Runs[0].DurationSeconds)
	assert.EqualValues(t, 4000, elastic.Runs[0].Quota[0].Peak)
	assert.InDelta(t, 2000+200+200, elastic.Runs[0].Quota[0].Mean, 21, "spare slots go back within ten seconds")

	options.ReserveMax = true
	assert.EqualValues(t, 700, simulate(t, options).Runs[0].Total.WaitMaxSeconds)
}

func TestAJobThatIsShortOfExecutorsRunsLongerAndThatCountsAsWaiting(t *testing.T) {
	r := runOf(t, edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 2"), upToThree, burst)
	assert.Equal(t, job{Name: "pi", Outcome: "Succeeded", WaitSeconds: 200, Spans: []span{{"queued", 0, 0}, {"admitted", 0, 1200}}}, r.Jobs[0])

	r = runOf(t, fourCores, unbounded, instant+"  jobs: [{name: pi, duration: 1d, executors: [{at: 0, count: 30}]}]\n")
	assert.Equal(t, "Succeeded", r.Jobs[0].Outcome, "the run waits for a slow job")
	assert.EqualValues(t, 9*86400, r.Jobs[0].WaitSeconds)
}

func TestAnotherJobTakesTheGrowthAndLeavesTheDriver(t *testing.T) {
	r := runOf(t, fourCores, upToThree, burst, header+"b,110,30,1,team,,\n")
	assert.Zero(t, r.Jobs[1].WaitSeconds)
	assert.Zero(t, r.Total.Preemptions)
	assert.InDelta(t, 20, r.Jobs[0].WaitSeconds, 0.01, "two of three executors for 30 seconds")
}

func TestAPreemptedElasticJobLosesItsGrowthAndStartsAgain(t *testing.T) {
	r := runOf(t, fourCores, upToThree, burst, header+"high,150,50,3,team,9,\n")
	assert.Equal(t, []span{{"queued", 0, 0}, {"preempted", 0, 150}, {"queued", 150, 200}, {"admitted", 200, 1200}}, r.Jobs[0].Spans)
	assert.Equal(t, 2*150+2*50, r.Total.LostCoreSeconds)
}

func TestEachAttemptOfAnElasticJobPlaysItsSteps(t *testing.T) {
	retrying := upToThree + "  applicationTolerations: {restartConfig: {restartPolicy: OnFailure}}\n"
	r := runOf(t, edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 2"), retrying, strings.Replace(burst, "name: pi,", "name: pi, outcome: failed > succeeded,", 1))
	assert.Equal(t, "Succeeded", r.Jobs[0].Outcome)
	assert.EqualValues(t, 400, r.Jobs[0].WaitSeconds)
}

func TestAMaximumIsRequiredOnlyWhereTheOperatorRequiresIt(t *testing.T) {
	script := instant + "  defaultDuration: 100\n"
	options := simulator.Options{Files: files(t, fourCores, unbounded, script)}
	out := simulate(t, options)
	assert.Equal(t, "Succeeded", out.Runs[0].Jobs[0].Outcome)
	assert.Regexp(t, "ask for their initial number", out.Warnings)
	assert.EqualValues(t, 4000, runOf(t, fourCores, upToThree, script).Quota[0].Peak)

	options.ReserveMax = true
	assert.ErrorContains(t, simulator.Run(t.Context(), options), "required for a queued application that reserves its maximum")

	reserving := strings.Replace(upToThree, "name: pi,", `name: pi, annotations: {spark.operator/kueue-reserve-max-executors: "true"},`, 1)
	assert.EqualValues(t, 4000, runOf(t, fourCores, reserving, burst).Quota[0].Mean)
}

func TestAnAutoscaledClusterGrows(t *testing.T) {
	scaled := strings.NewReplacer("maxWorkers: 1", "maxWorkers: 3", "cpu: 2", "cpu: 1").Replace(standalone)
	r := runOf(t, fourCores, scaled, instant+"  jobs: [{name: shared, duration: 1000, executors: [{at: 500, count: 3}]}]\n")
	assert.EqualValues(t, 3000, r.Quota[0].Mean)
	assert.Zero(t, r.Jobs[0].WaitSeconds)
}

func TestScriptedExecutorsMustSuitTheJob(t *testing.T) {
	for message, inputs := range map[string][]string{
		"needs an application with dynamic allocation": {pi, burst},
		"count: must be a whole number from 0 to 3":    {upToThree, strings.Replace(burst, "count: 3", "count: 4", 1)},
		"executors[2].at: must be later":               {upToThree, strings.Replace(burst, "at: 200", "at: 50", 1)},
	} {
		assert.ErrorContains(t, simulator.Run(t.Context(), simulator.Options{Files: files(t, inputs...)}), message)
	}
}

func queuesOf(out output) (names []string) {
	for _, q := range out.Runs[0].Queues {
		names = append(names, q.Namespace+"/"+q.Name)
	}
	return names
}

func TestQueueByGivesEachKindOfJobAQueue(t *testing.T) {
	const label = "labels: {kueue.x-k8s.io/queue-name: team}"
	inputs := files(t,
		"arrival,duration,namespace,team,queue\n0,1,a,Data Eng,\n0,1,a,ml,own\n",
		strings.Replace(pi, label, "namespace: b, labels: {team: Ads_2}", 1),
		strings.Replace(pi, label, "namespace: c", 1)+"    spark.kubernetes.driver.label.team: pods\n",
		strings.Replace(exported("", ranOnce), label, "namespace: d, labels: {team: ran}", 1),
		strings.Replace(standalone, label, "namespace: e, labels: {team: shared}", 1),
	)
	assert.ElementsMatch(t, []string{"a/a", "a/own", "b/b", "c/c", "d/d", "e/e"}, queuesOf(simulate(t, simulator.Options{Files: inputs, QueueBy: "namespace"})))
	assert.ElementsMatch(t, []string{"a/data-eng", "a/own", "b/ads-2", "c/pods", "d/ran", "e/shared"}, queuesOf(simulate(t, simulator.Options{Files: inputs, QueueBy: "label:team"})))

	out := simulate(t, simulator.Options{Files: files(t, fourCores, instant, "arrival,duration,size,owner\n0,60,3,team\n0,60,3,team\n"), QueueBy: "label:owner"})
	require.Empty(t, out.Warnings)
	assert.EqualValues(t, 60, out.Runs[0].Total.WaitMaxSeconds)
}

func TestATeamsNameKeepsItsLettersInItsQueue(t *testing.T) {
	out := simulate(t, simulator.Options{Files: files(t, "arrival,duration,team\n0,1,Données\n0,1,Donne\u0301es\n0,1,ＭＬ\n"), QueueBy: "label:team"})
	assert.Equal(t, []string{"default/donnees", "default/ml"}, queuesOf(out))
	assert.NotRegexp(t, "in one queue", out.Warnings)
}

func TestARuleOrAMappingThatFindsNothingIsRefused(t *testing.T) {
	for message, options := range map[string]simulator.Options{
		"write namespace, or label:KEY":                      {QueueBy: "team"},
		`needs a label or column "tema", and no job has one`: {QueueBy: "label:tema"},
		"needs a namespace, and no job has one":              {QueueBy: "namespace"},
		`no table has the title "EXECS"`:                     {Columns: []string{"size=EXECS"}},
	} {
		options.Files = files(t, "arrival,duration,team\n0,1,a\n")
		assert.ErrorContains(t, simulator.Run(t.Context(), options), message)
	}
	out := simulate(t, simulator.Options{Files: files(t, "arrival,duration,team\n0,1,a b\n0,1,a_b\n0,1,\n"), QueueBy: "label:team"})
	assert.Regexp(t, `puts "a b" and "a_b" in one queue.*jobs without a label or column "team" \(1, such as default/job-3 at .*:4\)`, out.Warnings)
}

// inPart accepts fewer executors than its settings ask for.
func inPart(application string) string {
	return strings.Replace(application, "name: pi,", `name: pi, annotations: {spark.operator/kueue-partial-admission: "true"},`, 1)
}

func TestAJobThatIsAdmittedInPartRunsLongerAndPaysForWhatItGot(t *testing.T) {
	const lasting = instant + "  jobs: [{name: pi, duration: 1h}]\n"
	twoCores, three := edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 2"), inPart(pi+"    spark.executor.instances: \"3\"\n")
	for name, c := range map[string]struct {
		inputs          []string
		wait, coreHours float64
	}{
		"whole":               {[]string{fourCores, three, lasting}, 0, 4},
		"one of three":        {[]string{twoCores, three, lasting}, 7200, 6},
		"dynamic":             {[]string{twoCores, inPart(upToThree), lasting}, 7200, 6},
		"dynamic, in a burst": {[]string{twoCores, inPart(upToThree), burst}, 200, 2 * 1200.0 / 3600},
	} {
		run := resultOf(t, simulator.Options{Files: files(t, c.inputs...)}).Runs[0]
		assert.Equal(t, "Succeeded", run.Jobs[0].Outcome, name)
		assert.InDelta(t, c.wait, time.Duration(run.Jobs[0].Wait).Seconds(), 0.01, name)
		assert.InDelta(t, c.coreHours, run.Total.Usage[0].Reserved, 0.001, name)
	}

	plan := planOf(t, planning(t, within("max", time.Minute), twoCores, three, lasting))
	assert.EqualValues(t, 4000, plan.Quota[0].Plan, "a plan does not squeeze it to one executor")
}
