package simulator_test

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const (
	fourCores = "testdata/queue.yaml"
	// instant makes pods start and stop at once, so that times can be worked out by hand.
	instant = "apiVersion: firesteel/v1\nkind: Simulation\nspec:\n  podStartDelay: 0\n  podStopDelay: 0\n"
	header  = "name,arrival,duration,size,queue,priority,outcome\n"
	pi      = `apiVersion: spark.apache.org/v1
kind: SparkApplication
metadata: {name: pi, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  mainClass: org.example.Pi
  jars: local:///pi.jar
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf:
    spark.kubernetes.container.image: spark
`
	standalone = `apiVersion: spark.apache.org/v1
kind: SparkCluster
metadata: {name: shared, labels: {kueue.x-k8s.io/queue-name: team}}
spec:
  runtimeVersions: {sparkVersion: 4.1.2}
  sparkConf: {spark.kubernetes.container.image: spark}
  clusterTolerations: {instanceConfig: {initWorkers: 1, minWorkers: 1, maxWorkers: 1}}
  masterSpec: {statefulSetSpec: {template: {spec: {containers: [{name: master, resources: {requests: {cpu: 2, memory: 2Gi}}}]}}}}
  workerSpec: {statefulSetSpec: {template: {spec: {containers: [{name: worker, resources: {requests: {cpu: 2, memory: 2Gi}}}]}}}}
`
)

// These mirror the documented JSON, so that a renamed field fails a test.
type (
	output struct {
		Start    string
		Warnings []string
		Runs     []run
	}
	run struct {
		DurationSeconds float64
		Outcomes        map[string]int
		Total           tally
		Queues          []queue
		Quota           []struct{ Nominal, Mean, Peak float64 }
		Timeline        []struct{ Text string }
		Jobs            []job
	}
	tally struct {
		Jobs, NeverAdmitted, Preemptions, LostCoreSeconds int
		WaitP50Seconds, WaitP95Seconds, WaitMaxSeconds    float64
	}
	queue struct {
		Namespace, Name string
		tally
	}
	job struct {
		Name, Outcome, Reason string
		WaitSeconds           float64
		Spans                 []span
	}
	span struct {
		Phase                  string
		FromSeconds, ToSeconds float64
	}
)

// files returns a path for each input: itself if it is one line, or else a new file that holds it.
func files(t testing.TB, inputs ...string) []string {
	for i, input := range inputs {
		if strings.Contains(input, "\n") {
			inputs[i] = filepath.Join(t.TempDir(), "input")
			require.NoError(t, os.WriteFile(inputs[i], []byte(input), 0o600))
		}
	}
	return inputs
}

func text(t *testing.T, options simulator.Options) string {
	var out bytes.Buffer
	options.Stdout = &out
	require.NoError(t, simulator.Run(t.Context(), options))
	return out.String()
}

func simulate(t *testing.T, options simulator.Options) (out output) {
	options.JSON = true
	require.NoError(t, json.Unmarshal([]byte(text(t, options)), &out))
	return out
}

func runOf(t *testing.T, inputs ...string) run {
	return simulate(t, simulator.Options{Files: files(t, inputs...)}).Runs[0]
}

func edited(t *testing.T, path string, oldAndNew ...string) string {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return strings.NewReplacer(oldAndNew...).Replace(string(content))
}

func TestJobsWaitForQuotaInTurn(t *testing.T) {
	r := runOf(t, fourCores, instant, header+"a,0,100,3,team,,\nb,10,100,3,team,,failed\nc,20,100,3,team,,\n")
	assert.Equal(t, tally{Jobs: 3, WaitP50Seconds: 90, WaitP95Seconds: 180, WaitMaxSeconds: 180}, r.Total)
	assert.Equal(t, map[string]int{"Succeeded": 2, "Failed": 1}, r.Outcomes)
	assert.EqualValues(t, 300, r.DurationSeconds)
	assert.EqualValues(t, 4000, r.Quota[0].Mean)
}

func TestAPreemptedJobLosesItsWorkAndRunsAgain(t *testing.T) {
	r := runOf(t, fourCores, instant, header+"low,0,100,3,team,1,\nhigh,30,50,3,team,9,\n")
	assert.Equal(t, []span{{"queued", 0, 0}, {"preempted", 0, 30}, {"queued", 30, 80}, {"admitted", 80, 180}}, r.Jobs[0].Spans)
	assert.Equal(t, tally{Jobs: 2, Preemptions: 1, LostCoreSeconds: 4 * 30, WaitP95Seconds: 50, WaitMaxSeconds: 50}, r.Total)
	assert.Equal(t, map[string]int{"Succeeded": 2}, r.Outcomes)
}

func TestUseNeverExceedsAQuotaWithoutACohort(t *testing.T) {
	r := simulate(t, simulator.Options{Files: []string{"../../examples/simulate"}, Compare: []string{"../../examples/simulate-what-if"}}).Runs[1]
	require.Positive(t, r.Total.Preemptions)
	for _, quota := range r.Quota {
		assert.LessOrEqual(t, quota.Peak, quota.Nominal)
	}
}

func TestLocalQueuesOfOneNameKeepTheirOwnFigures(t *testing.T) {
	page := filepath.Join(t.TempDir(), "report.html")
	options := simulator.Options{Report: page, Files: files(t, fourCores, instant,
		"{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: team, namespace: lab}, spec: {clusterQueue: main}}\n",
		"namespace,arrival,duration,size\njobs,0,100,3\nlab,10,100,3\n")}
	assert.Equal(t, []queue{
		{"jobs", "team", tally{Jobs: 1}},
		{"lab", "team", tally{Jobs: 1, WaitP50Seconds: 90, WaitP95Seconds: 90, WaitMaxSeconds: 90}},
	}, simulate(t, options).Runs[0].Queues)
	assert.Regexp(t, `\njobs/team +1 +0s.*\nlab/team +1 +1m30s`, text(t, options))
	assert.Regexp(t, `(?s)Jobs waiting.*lab/team`, edited(t, page))
}

func TestAJobThatCanNeverStartSaysWhy(t *testing.T) {
	out := text(t, simulator.Options{Files: files(t, fourCores, header+"huge,0,1m,9,team,,\nlost,0,1m,1,tema,,\n")})
	assert.Contains(t, out, "2 waiting")
	assert.Regexp(t, "huge: .*more cpu than the maximum capacity", out)
	assert.Contains(t, out, "lost: LocalQueue tema doesn't exist")
}

func TestAnExportIsReplayedWithoutItsOldWaits(t *testing.T) {
	out := simulate(t, simulator.Options{
		Files:   files(t, fourCores, instant, "testdata/export.yaml"),
		Compare: files(t, edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 8")),
	})
	assert.Equal(t, "2026-03-25T08:00:00Z", out.Start)
	assert.Empty(t, out.Warnings)
	tight, roomy := out.Runs[0], out.Runs[1]
	assert.Equal(t, []span{{"queued", 0, 0}, {"admitted", 0, 320}, {"queued", 920, 920}, {"admitted", 920, 2740}}, tight.Jobs[0].Spans)
	assert.Equal(t, []span{{"queued", 60, 320}, {"admitted", 320, 450}}, tight.Jobs[1].Spans)
	assert.Zero(t, roomy.Jobs[1].WaitSeconds)
	assert.Equal(t, map[string]int{"Succeeded": 2}, roomy.Outcomes)
}

func TestA403OnPolicyDoesNotHoldASuspendedClustersQuota(t *testing.T) {
	r := simulate(t, simulator.Options{Timeline: "shared", Files: files(t, fourCores, standalone, pi, instant+`
  jobs: [{name: pi, arrival: 1m, duration: 5m, outcome: failed}]
  actions: [{at: 10m, do: suspend, job: shared}]
  faults: [{from: 5m, status: 403, target: policy}]
`)}).Runs[0]
	assert.Equal(t, []span{{"queued", 60, 600}, {"admitted", 600, 900}}, r.Jobs[1].Spans)
	assert.Equal(t, map[string]int{"Suspended": 1, "Failed": 1}, r.Outcomes)
	assert.Regexp(t, "injected 403 on policy", r.Timeline)
}

func TestEachActionHasItsEffect(t *testing.T) {
	for actions, want := range map[string]struct {
		outcome string
		end     float64
	}{
		"{at: 30, do: suspend, job: a}, {at: 50, do: resume, job: a}":      {"Succeeded", 150},
		"{at: 30, do: deactivate, job: a}, {at: 60, do: activate, job: a}": {"Succeeded", 160},
		"{at: 30, do: preempt, job: jobs/a}":                               {"Succeeded", 130},
		"{at: 30, do: delete, job: a}":                                     {"Deleted", 30},
		"{at: 30, do: evictDriver, job: a}":                                {"Failed", 30},
		"{at: 30, do: loseNode, job: a}":                                   {"Failed", 360},
		"{at: 90, do: restartOperator}":                                    {"Succeeded", 110},
	} {
		r := runOf(t, fourCores, header+"a,0,100,3,team,,\n", instant+"  actions: ["+actions+"]\n")
		assert.Equal(t, want.outcome, r.Jobs[0].Outcome, actions)
		assert.InDelta(t, want.end, r.DurationSeconds, 2, actions)
	}
}

func TestAClusterIsDeletedAfterItsDuration(t *testing.T) {
	r := runOf(t, fourCores, standalone, instant+"  jobs: [{name: shared, duration: 1h}]\n")
	assert.Equal(t, job{Name: "shared", Outcome: "Deleted", Spans: []span{{"queued", 0, 0}, {"admitted", 0, 3600}}}, r.Jobs[0])
}

func TestARunLastsWhileAttemptsEndButNotForEver(t *testing.T) {
	r := runOf(t, fourCores, instant, header+strings.Repeat("a,0,10h,3,team,,failed > succeeded\n", 6))
	assert.Equal(t, map[string]int{"Succeeded": 6}, r.Outcomes)

	endless := pi + "  applicationTolerations: {restartConfig: {restartPolicy: Always, restartCounterResetMillis: 1}}\n"
	assert.InDelta(t, 25*3600, runOf(t, fourCores, endless).DurationSeconds, 3600)
}

func TestUntilStopsTheRun(t *testing.T) {
	r := runOf(t, fourCores, header+"a,0,100,3,team,,\nb,0,100,3,team,,\n", instant+"  until: 40s\n")
	assert.Equal(t, map[string]int{"Running": 1, "Waiting": 1}, r.Outcomes)
	assert.EqualValues(t, 40, r.Jobs[1].WaitSeconds)
}

func TestATemplateDecidesWhichFlavorsAJobMayUse(t *testing.T) {
	spot := edited(t, fourCores, "metadata: {name: standard}", "metadata: {name: standard}\nspec: {nodeLabels: {pool: spot}}")
	assert.Equal(t, "Succeeded", runOf(t, spot, pi+"    spark.kubernetes.node.selector.pool: spot\n").Jobs[0].Outcome)
	assert.Contains(t, runOf(t, spot, pi+"    spark.kubernetes.node.selector.pool: gpu\n").Jobs[0].Reason, "rule out standard")
	tainted := edited(t, fourCores, "metadata: {name: standard}", "metadata: {name: standard}\nspec: {nodeTaints: [{key: spot, effect: NoSchedule}]}")
	assert.Contains(t, runOf(t, tainted, pi).Jobs[0].Reason, "rule out standard")
}

func TestThePodsReadyTimeoutComesFromKueuesConfiguration(t *testing.T) {
	r := runOf(t, fourCores, header+"slow,0,1h,1,team,,\n", strings.Replace(instant, "podStartDelay: 0", "podStartDelay: 2m", 1),
		"apiVersion: config.kueue.x-k8s.io/v1beta2\nkind: Configuration\nwaitForPodsReady: {timeout: 1m, requeuingStrategy: {backoffLimitCount: 1}}\n")
	assert.Equal(t, []span{{"queued", 0, 0}, {"evicted", 0, 60}, {"queued", 60, 120}, {"evicted", 120, 180}, {"queued", 180, 180}}, r.Jobs[0].Spans)
	assert.Contains(t, r.Jobs[0].Reason, "deactivated")
}

func TestAKueueFieldThatTheModelIgnoresIsNamed(t *testing.T) {
	queues := edited(t, fourCores, "namespaceSelector: {}", "namespaceSelector: {}\n  admissionScope: {admissionMode: UsageBasedAdmissionFairSharing}")
	out := simulate(t, simulator.Options{Files: files(t, queues, header+"a,0,1,1,team,,\n")})
	require.Len(t, out.Warnings, 1)
	assert.Contains(t, out.Warnings[0], ":10: ClusterQueue main: spec.admissionScope: the model ignores this")
}

func TestBadInputNamesItsPlaceAndCause(t *testing.T) {
	row := header + "a,0,1,1,team,,\n"
	for message, inputs := range map[string][]string{
		"the input has no jobs":                              {fourCores},
		`:2: priority class "gold" is not in set-up`:         {fourCores, header + "a,0,1,1,team,gold,\n"},
		`nominalQuota: "4 cores" must be a quantity`:         {edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 4 cores"), row},
		`nominalQuota: "1e999999999" must be a quantity`:     {edited(t, fourCores, "nominalQuota: 4", `nominalQuota: "1e999999999"`), row},
		`nominalQuota: "9Pi" must be a quantity from 0 to`:   {edited(t, fourCores, "64Gi", "9Pi"), row},
		`withinClusterQueue: "LowerPriorty" is not known`:    {edited(t, fourCores, "LowerPriority", "LowerPriorty"), row},
		"ClusterQueue main: is also at":                      {fourCores, edited(t, fourCores), row},
		"SparkApplication default/pi is also at":             {pi, pi},
		"spark.executor.memory":                              {pi + "    spark.executor.memory: 4Gi\n"},
		":6: Simulation: spec.action: is not a field":        {row, instant + "  action: []\n"},
		`spec.actions[0].job: no job is called "b"`:          {row, instant + "  actions: [{at: 1m, do: suspend, job: b}]\n"},
		`spec.actions[0].at: "later" is not a time`:          {row, instant + "  actions: [{at: later, do: suspend, job: a}]\n"},
		`spec.faults[0].status: "418" is not known`:          {row, instant + "  faults: [{status: 418, target: pods}]\n"},
		"more than the limit of 366 days after the first":    {"arrival,duration\n2026-01-01,1\n2028-01-01,1\n"},
		"has 2000001 pods, more than the limit of 10001":     {pi + "    spark.executor.instances: \"2000000\"\n"},
		"spec.faults[0].probability: must be from 0 to 1":    {row, instant + "  faults: [{status: 500, target: all, probability: 50}]\n"},
		"must give a nominalQuota for exactly the coveredRe": {edited(t, fourCores, "[cpu, memory]", "[cpu]"), row},
	} {
		assert.ErrorContains(t, simulator.Run(t.Context(), simulator.Options{Files: files(t, inputs...)}), message)
	}
}

func TestOneSeedGivesTheSameBytes(t *testing.T) {
	flaky := "apiVersion: firesteel/v1\nkind: Simulation\nspec: {faults: [{status: 500, target: all, probability: 0.05}]}\n"
	bytesOf := func(seed uint64) string {
		page := filepath.Join(t.TempDir(), "report.html")
		out := text(t, simulator.Options{Files: files(t, "../../examples/simulate", flaky), Seed: seed, JSON: true, Report: page})
		return out[strings.Index(out, `"runs"`):] + edited(t, page)
	}
	first := bytesOf(7)
	assert.True(t, first == bytesOf(7))
	assert.False(t, first[:2000] == bytesOf(8)[:2000])
}

func TestNamesStayTextInThePageAndTheTerminal(t *testing.T) {
	page := filepath.Join(t.TempDir(), "report.html")
	out := text(t, simulator.Options{Files: files(t, fourCores, header+"<script>a\x1b[2J,0,1,9,<img src=x>,,\n"), Report: page})
	assert.NotContains(t, out, "\x1b")
	html := edited(t, page)
	assert.Contains(t, html, "&lt;script&gt;a")
	assert.NotRegexp(t, `<script|<img|<link|https?:|url\(|ZgotmplZ|NaN`, html)
}

func TestACancelledRunStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, simulator.Run(ctx, simulator.Options{Files: []string{"../../examples/simulate"}}), context.Canceled)
}

func TestTheStreamsMayBeLeftOut(t *testing.T) {
	page := filepath.Join(t.TempDir(), "report.html")
	require.NoError(t, simulator.Run(t.Context(), simulator.Options{Files: files(t, pi), Report: page}))
	assert.FileExists(t, page)
	assert.ErrorContains(t, simulator.Run(t.Context(), simulator.Options{Files: []string{"-"}}), "<stdin>: is empty")
}
