package simulator_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

// endless is the documented wait of a starved job in JSON.
const endless = 9223372036.854

// everyOutput returns the summary, the JSON and the page of one simulation.
func everyOutput(t *testing.T, options simulator.Options) (summary string, out output, page string) {
	options.Report = filepath.Join(t.TempDir(), "report.html")
	return text(t, options), simulate(t, options), edited(t, options.Report)
}

func cores(t *testing.T, count string) string {
	return edited(t, fourCores, "nominalQuota: 4", "nominalQuota: "+count)
}

func withGPUs(t *testing.T, count string) string {
	return edited(t, fourCores, "[cpu, memory]", "[cpu, memory, nvidia.com/gpu]", "64Gi}", "64Gi}, {name: nvidia.com/gpu, nominalQuota: "+count+"}")
}

func TestTheMeanUseOfOneDeviceKeepsItsFraction(t *testing.T) {
	summary, out, page := everyOutput(t, simulator.Options{Files: files(t, withGPUs(t, "1"), instant+"  until: 10h\n", "arrival,duration,size,gpus\n0,9h,1,1\n")})
	assert.Regexp(t, `nvidia.com/gpu +1 +90% +100%`, summary)
	assert.Equal(t, 0.9, out.Runs[0].Quota[2].Mean)
	assert.Contains(t, page, "nvidia.com/gpu</td><td>1</td><td>90%</td>")
}

func TestALittleDoesNotReadAsNothing(t *testing.T) {
	summary := text(t, simulator.Options{Files: files(t, cores(t, "2250m"), instant+"  until: 100h\n", header+"low,0,100,1,team,1,\nhigh,30,50,1,team,9,\n")})
	assert.Regexp(t, `cpu +2.25 +<1% +89%`, summary)
	assert.Regexp(t, `team +2 .* 1 +<0.1`, summary)
}

func TestLessQuotaDoesNotLookBetterForStarvingAJob(t *testing.T) {
	summary, out, page := everyOutput(t, simulator.Options{
		Files: files(t, cores(t, "10"), instant, header+"big,0,2h,9,team,,\nsmall,1m,10m,2,team,,\n"), Compare: files(t, cores(t, "8")),
	})
	assert.Regexp(t, `team +2 +0s → 0s +1h59m → endless +1h59m → endless`, summary)
	assert.Equal(t, tally{Jobs: 2, NeverAdmitted: 1, WaitP95Seconds: endless, WaitMaxSeconds: endless}, out.Runs[1].Total)
	assert.Contains(t, page, "<b>endless</b>worst wait")
}

func TestAWaitThatDoesNotEndInAdmissionIsEndless(t *testing.T) {
	two := header + "a,0,100,3,team,1,\nb,10,100,3,team,1,\n"
	for name, inputs := range map[string][]string{
		"the run ends":                  {two, instant + "  until: 40s\n"},
		"the run ends as it arrives":    {two, instant + "  until: 10s\n"},
		"it is deleted in the queue":    {two, instant + "  actions: [{at: 20, do: delete, job: b}]\n"},
		"it is suspended in the queue":  {two, instant + "  actions: [{at: 20, do: suspend, job: b}]\n"},
		"it was preempted":              {header + "a,0,100,3,team,1,\nb,10,100,3,team,9,\n", instant + "  until: 40s\n"},
		"its second attempt is waiting": {header + "a,0,10,3,team,,failed > succeeded\nb,5,100,3,team,,\n", instant + "  until: 60s\n"},
		"a cluster never leaves":        {standalone, header + "b,10,100,3,team,,\n", instant},
	} {
		assert.Equal(t, endless, runOf(t, append(inputs, fourCores)...).Total.WaitMaxSeconds, name)
	}
}

func TestAJobThatAskedForNothingIsNotStarved(t *testing.T) {
	r := runOf(t, fourCores, pi+"  suspend: true\n", header+"a,0,100,3,team,,\n")
	assert.Equal(t, tally{Jobs: 2, NeverAdmitted: 1}, r.Total)
}

func TestAComparisonShowsItsDifferences(t *testing.T) {
	summary, _, page := everyOutput(t, simulator.Options{
		Files: files(t, fourCores, instant, header+"a,0,100,3,team,,\nb,10,100,3,team,,\n"), Compare: files(t, cores(t, "8")),
	})
	assert.Regexp(t, `1m30s → 0s .*\n  change +-1m30s +-1m30s\n`, summary)
	assert.Regexp(t, `cpu +4 +8 +\+4\n`, summary)
	assert.Contains(t, page, `<td class="better">-1m30s</td>`)
}

func TestAxesShowDatesIfTheInputHasThem(t *testing.T) {
	for jobs, labels := range map[string]string{
		"2026-03-25T22:20:00+01:00,5h\n": "Mar 25 22:00.*>23:00<.*>Mar 26<.*>01:00<",
		"2026-03-25T08:00:00Z,6d\n":      ">Mar 26<.*>Mar 27<.*>Mar 31<",
		"2026-03-25T08:00:30Z,4m\n":      ">Mar 25 08:01<.*>08:02<",
		"0,5h\n":                         ">00:00<.*>01:00<.*>05:00<",
	} {
		_, _, page := everyOutput(t, simulator.Options{Files: files(t, fourCores, "arrival,duration\n"+jobs)})
		assert.Regexp(t, labels, page[strings.Index(page, "Jobs waiting"):], jobs)
	}
}
