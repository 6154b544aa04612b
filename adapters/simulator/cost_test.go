package simulator_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const otherTeam = "{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: lab, namespace: jobs}, spec: {clusterQueue: main}}\n"

func resultOf(t *testing.T, options simulator.Options) *simulator.Result {
	found, err := simulator.Simulate(t.Context(), options)
	require.NoError(t, err)
	return found
}

func TestPricesGiveTheCostOfASetUpAndOfEachTeam(t *testing.T) {
	// Each pod has a core and 1408 MiB.
	options := simulator.Options{
		Files:  files(t, withGPUs(t, "2"), otherTeam, instant, "arrival,duration,size,gpus,queue\n0,2h,1,1,lab\n0,1h,1,0,team\n"),
		Prices: map[string]float64{"cpu": 0.5, "memory": 0.25, "gpu": 3},
	}
	found := resultOf(t, options)
	run := found.Runs[0]
	assert.Empty(t, found.Warnings)
	assert.Equal(t, &simulator.QuotaCost{Period: run.Duration, PerHour: 4*0.5 + 64*0.25 + 2*3, Total: 48}, run.QuotaCost)
	assert.Equal(t, 4*0.5+4*1.375*0.25+2*3, run.Queues[0].Cost.Reserved)
	assert.Equal(t, 2*0.5+2*1.375*0.25, run.Queues[1].Cost.Reserved)

	summary, _, page := everyOutput(t, options)
	assert.Regexp(t, `(?s)\nlab +1 +4 +9.38\n.*quota costs 24.00 an hour, or 48.00 in 2h00m\n`, summary)
	assert.Contains(t, page, "<td>9.38</td>")

	options.Prices = map[string]float64{"cpu": 0.5, "memory": 0, "amd.com/gpu": 3}
	assert.Equal(t, []string{"--price has no price for nvidia.com/gpu, so the costs leave it out"}, resultOf(t, options).Warnings)
}

func TestAPreemptedJobPaysForBothRuns(t *testing.T) {
	run := resultOf(t, simulator.Options{
		Files: files(t, fourCores, instant, header+"low,0,2h,3,team,1,\nhigh,1h,1h,3,team,9,\n"), Prices: map[string]float64{"cpu": 1},
	}).Runs[0]
	assert.EqualValues(t, 4*(1+1+2), run.Total.Cost.Reserved)
}

func TestStarvingAJobIsNoSaving(t *testing.T) {
	options := simulator.Options{
		Files: files(t, cores(t, "10"), instant, header+"big,0,2h,9,team,,\nsmall,2h,1h,2,team,,\nlate,3h,7h,9,team,,\n"), Compare: files(t, cores(t, "8")),
		Prices: map[string]float64{"cpu": 1, "memory": 0},
	}
	smaller := resultOf(t, options).Runs[1]
	assert.EqualValues(t, 8*10, smaller.QuotaCost.Total, "for as long as the other run, though this one ends after 3h")
	assert.Equal(t, 2, smaller.Total.Unfinished)

	summary, _, page := everyOutput(t, options)
	for _, output := range []string{summary, page} {
		assert.Contains(t, output, "93.00 → ≥3.00")
		assert.Contains(t, output, "80.00 in 10h00m, but starves 2 jobs")
		assert.NotContains(t, output, "-90.00")
		assert.NotContains(t, output, "-20%")
	}
}

func TestAComparisonShowsWhatElasticQuotaSaves(t *testing.T) {
	options := simulator.Options{
		Files: files(t, fourCores, upToThree, burst, header+"b,300,100,1,team,,\n"), CompareElastic: true, Prices: map[string]float64{"cpu": 3600, "memory": 0},
	}
	runs := resultOf(t, options).Runs
	const used = 2*1000 + 2*100 + 2*100
	assert.InDelta(t, 4*1000+2*100, runs[0].Total.Cost.Reserved, 0.01)
	assert.InDelta(t, used, runs[0].Total.Cost.Used, 0.01)
	assert.InDelta(t, used+15, runs[1].Total.Cost.Reserved, 5.01, "two spare slots go back after five to ten seconds")
	assert.InDelta(t, used, runs[1].Total.Cost.Used, 0.01)
	assert.Regexp(t, `(?s)^reserve-max: .*\nelastic: .*11m40s → 0s.*RESERVED CORE-HOURS +USED`, text(t, options))

	options.CompareElastic, options.ReserveMax = false, true
	assert.Equal(t, runs[0].Total, resultOf(t, options).Runs[0].Total)

	fixed := resultOf(t, simulator.Options{Files: files(t, fourCores, header+"b,0,1,1,team,,\n"), CompareElastic: true})
	assert.Regexp(t, "no job whose quota could grow", fixed.Warnings)
}

func TestTheSavingOnRealHistoryCountsTheConfiguredMaximum(t *testing.T) {
	saved := records + "history/" + burstyID
	environment := regexp.MustCompile(`maxExecutors" *, *"\d+"`).ReplaceAllString(edited(t, saved+"/environment.json"), `maxExecutors", "9"`)
	inputs := files(t, teamQueue("team", 100, 100, ""), listed, environment+edited(t, saved+"/allexecutors.json"))
	compared := resultOf(t, simulator.Options{Files: inputs, CompareElastic: true}).Runs
	reserving := resultOf(t, simulator.Options{Files: inputs, ReserveMax: true}).Runs[0]
	assert.Equal(t, reserving.Total, compared[0].Total)
	assert.Less(t, compared[1].Total.Usage[0].Reserved, compared[0].Total.Usage[0].Reserved)
}

func TestASlowedJobUsesWhatItWouldHave(t *testing.T) {
	run := resultOf(t, simulator.Options{Files: files(t, cores(t, "2"), upToThree, burst), Prices: map[string]float64{"cpu": 3600}}).Runs[0]
	assert.InDelta(t, 1200+1000+2*100, run.Total.Cost.Used, 0.01, "only the driver runs longer")
}

func TestGrowthKeepsTheMixAndTheHours(t *testing.T) {
	var table strings.Builder
	table.WriteString(header)
	for i := range 100 {
		fmt.Fprintf(&table, "j,%dm,%d,1,%s,,\n", i/50*600+i, 10+i%2*50, []string{"team", "lab"}[i/50])
	}
	options := simulator.Options{Files: files(t, fourCores, otherTeam, instant, table.String())}
	today := resultOf(t, options).Runs[0]
	for _, growth := range []float64{0.3, 0.5, 2} {
		options.Growth = growth
		grown := resultOf(t, options).Runs[0]
		for i, q := range grown.Queues {
			assert.InDelta(t, 50*(1+growth), q.Jobs, 1)
			assert.InEpsilon(t, today.Queues[i].Usage[0].Reserved*(1+growth), q.Usage[0].Reserved, 0.03)
		}
		assert.Equal(t, grown.Total.Jobs, grown.Outcomes["Succeeded"], "no two jobs share a name")
		for _, job := range grown.Jobs {
			assert.Equal(t, job.Queue == "team", job.Arrival <= today.Jobs[49].Arrival, job.Name)
		}
	}
}

func TestGrowthAddsAtLeastOneJob(t *testing.T) {
	options := simulator.Options{Files: files(t, header+"a,0,1h,2,,,\nb,1m,1h,2,,,\n"), Growth: 0.2}
	assert.Equal(t, 3, resultOf(t, options).Runs[0].Total.Jobs)
}
