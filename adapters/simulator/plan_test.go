package simulator_test

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	kueue "sigs.k8s.io/kueue/apis/kueue/v1beta2"
	"sigs.k8s.io/yaml"

	"github.com/firesteel-operator/firesteel/adapters/simulator"
)

const gib = 1 << 30

// teamQueue is a ClusterQueue with a LocalQueue of its name. Each of the fields ends in a comma.
func teamQueue(name string, cores, gibs int64, fields string) string {
	return fmt.Sprintf(`---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: LocalQueue, metadata: {name: %[1]s}, spec: {clusterQueue: %[1]s}}
---
{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: %[1]s}, spec: {%[4]s namespaceSelector: {}, resourceGroups: [{coveredResources: [cpu, memory],
  flavors: [{name: standard, resources: [{name: cpu, nominalQuota: %[2]d}, {name: memory, nominalQuota: %[3]dGi}]}]}]}}
`, name, cores, gibs, fields)
}

const (
	inCohort   = "cohortName: all,"
	preempting = "preemption: {withinClusterQueue: LowerPriority},"
)

// randomJobs arrive within an hour in the named queues. Their cores and memory vary apart, so that both bind.
func randomJobs(seed uint64, count int, queues ...string) string {
	random, table := rand.New(rand.NewPCG(seed, 0)), "arrival,duration,executors,cores,memory,priority,queue\n"
	for range count {
		table += fmt.Sprintf("%d,%d,%d,%d,%dg,%d,%s\n", random.IntN(3600), 60+random.IntN(1200), 1+random.IntN(2), 1+random.IntN(3),
			1+random.IntN(4), random.IntN(2), queues[random.IntN(len(queues))])
	}
	return table
}

func within(statistic string, limit time.Duration) simulator.Target {
	return simulator.Target{Statistic: statistic, Limit: limit}
}

func planning(t *testing.T, target simulator.Target, inputs ...string) simulator.PlanOptions {
	return simulator.PlanOptions{Options: simulator.Options{Files: files(t, inputs...)}, Targets: []simulator.Target{target}}
}

func planOf(t *testing.T, options simulator.PlanOptions) *simulator.Plan {
	plan, err := simulator.FindPlan(t.Context(), options)
	require.NoError(t, err)
	return plan
}

func planText(t *testing.T, options simulator.PlanOptions) string {
	var out bytes.Buffer
	options.Stdout = &out
	require.NoError(t, simulator.RunPlan(t.Context(), options))
	return out.String()
}

// units returns the planned cores and GiB, in the order of the plan's quota.
func units(plan *simulator.Plan) (all []int64) {
	for _, q := range plan.Quota {
		all = append(all, q.Plan/max(1, map[string]int64{"cpu": 1000, "memory": gib}[q.Resource]))
	}
	return all
}

// meets judges queues by a simulation of its own, with no part of the planner.
func meets(t *testing.T, target simulator.Target, jobs, queues string) bool {
	total := resultOf(t, simulator.Options{Files: []string{jobs, "-"}, Stdin: strings.NewReader(queues)}).Runs[0].Total
	wait := map[string]simulator.Seconds{"p50": total.WaitP50, "p95": total.WaitP95, "max": total.WaitMax}[target.Statistic]
	return total.Starved == 0 && time.Duration(wait) <= target.Limit
}

// No point below the plan may hold, nor fewer cores with any amount of memory to spare.
func TestThePlanForOneQueueIsWhatBruteForceFinds(t *testing.T) {
	const leastCores, leastGibs = 7, 11 // The largest job needs these.
	for seed := range uint64(9) {
		target := []simulator.Target{within("p50", time.Minute), within("p95", 10*time.Minute), within("max", 20*time.Minute)}[seed%3]
		fields := []string{"", "queueingStrategy: StrictFIFO,", preempting}[seed/3]
		options := planning(t, target, randomJobs(seed, 11, "team")+"0,600,2,3,4g,0,team\n", teamQueue("team", 4, 8, fields))
		plan := planOf(t, options)
		assert.Empty(t, plan.Notes)
		found := units(plan)
		holds := func(cores, gibs int64) bool {
			return meets(t, target, options.Files[0], teamQueue("team", cores, gibs, fields))
		}
		assert.True(t, holds(found[0], found[1]), "seed %d", seed)
		for cores := int64(leastCores - 1); cores <= found[0]; cores++ {
			assert.False(t, cores < found[0] && holds(cores, 1000), "seed %d, %d cores", seed, cores)
			for gibs := int64(leastGibs); gibs <= found[1]; gibs++ {
				assert.Equal(t, cores == found[0] && gibs == found[1], holds(cores, gibs), "seed %d: %d and %dGi against %v", seed, cores, gibs, found)
			}
		}
	}
}

func TestAPlanForOneQueueTakesAtMostFifteenSimulations(t *testing.T) {
	target := within("p95", 5*time.Minute)
	for _, fields := range []string{"", preempting} {
		options := planning(t, target, randomJobs(1, 200, "team"), teamQueue("team", 50, 5000, fields))
		options.Report = filepath.Join(t.TempDir(), "plan.html") // Its curve takes what the search leaves.
		plan := planOf(t, options)
		assert.LessOrEqual(t, plan.Simulations, 15)
		assert.Len(t, plan.Trials, plan.Simulations-1, "all but today's")
		cores, gibs := units(plan)[0], units(plan)[1]
		assert.Greater(t, min(cores, gibs), int64(100), "too much to bisect both")
		assert.True(t, meets(t, target, options.Files[0], teamQueue("team", cores, gibs, fields)))
		assert.False(t, meets(t, target, options.Files[0], teamQueue("team", cores-1, gibs, fields)))
		assert.False(t, meets(t, target, options.Files[0], teamQueue("team", cores, gibs-1, fields)))
	}
}

func TestNoQuotaOfAPlanForSeveralQueuesCanBeLowered(t *testing.T) {
	target := within("p95", 5*time.Minute)
	for seed, fields := range []string{"", inCohort, inCohort + "preemption: {reclaimWithinCohort: Any},"} {
		queues := func(u []int64) string { return teamQueue("a", u[0], u[1], fields) + teamQueue("b", u[2], u[3], fields) }
		options := planning(t, target, randomJobs(uint64(seed), 30, "a", "b", "b"), queues([]int64{500, 500, 1, 1}))
		found := units(planOf(t, options))
		assert.True(t, meets(t, target, options.Files[0], queues(found)))
		for i := range found {
			less := slices.Clone(found)
			less[i]--
			assert.False(t, less[i] >= 0 && meets(t, target, options.Files[0], queues(less)), "%v with %q", less, fields)
		}
	}
}

func TestQueuesThatAreBusyInTurnShareTheirQuota(t *testing.T) {
	jobs := "arrival,duration,size,queue\n0,1h,9,a\n2h,1h,9,b\n"
	alone := units(planOf(t, planning(t, within("max", 0), jobs, teamQueue("a", 1, 1, "")+teamQueue("b", 1, 1, ""))))
	assert.Equal(t, []int64{10, 14, 10, 14}, alone)
	shared := units(planOf(t, planning(t, within("max", 0), jobs, teamQueue("a", 1, 1, inCohort)+teamQueue("b", 1, 1, inCohort))))
	assert.Equal(t, []int64{5, 7, 5, 7}, shared)
}

func TestAQueueWithNoJobsKeepsItsQuotaAndLendsIt(t *testing.T) {
	cohort := "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: Cohort, metadata: {name: all}, spec: {resourceGroups: [{coveredResources: [cpu], flavors: [{name: standard, resources: [{name: cpu, nominalQuota: 100}]}]}]}}\n"
	plan := planOf(t, planning(t, within("max", 0), "arrival,duration,size,queue\n0,1h,199,a\n", teamQueue("a", 1, 1, inCohort)+teamQueue("idle", 60, 500, inCohort)+cohort))
	assert.Equal(t, []int64{40, 0}, units(plan))
	assert.NotContains(t, plan.Manifests, "idle")
	require.Len(t, plan.Notes, 1)
	assert.Contains(t, plan.Notes[0], "No job of the input uses ClusterQueue idle")
}

func TestEachTargetHolds(t *testing.T) {
	// All of a's jobs can wait in turn without moving the median of all.
	jobs := "arrival,duration,size,queue\n" + strings.Repeat("0,1h,1,a\n", 3) + strings.Repeat("0,1h,1,b\n", 5)
	options := planning(t, within("p50", 0), jobs, teamQueue("a", 1, 1, "")+teamQueue("b", 1, 1, ""))
	plan := planOf(t, options)
	assert.EqualValues(t, 8, units(plan)[0]+units(plan)[2])
	assert.Regexp(t, `for all jobs together, and p50 is 1h00m in a\b`, plan.Notes)

	for queue, want := range map[string]int64{"a": 6 + 2, "default/a": 6 + 2, "*": 6 + 10} {
		options.Targets = []simulator.Target{within("p50", 0), {Queue: queue, Statistic: "max"}}
		found := units(planOf(t, options))
		assert.Equal(t, []int64{6, want}, []int64{found[0], found[0] + found[2]}, queue)
	}
	options.Targets[1].Queue = "c"
	assert.ErrorContains(t, simulator.RunPlan(t.Context(), options), `no job is in a queue called "c"`)
}

func TestAPlanStarvesNoJobThatItsPercentileWouldPassOver(t *testing.T) {
	jobs := header + "large,0,1m,19,team,,\n"
	for hour := range 40 {
		jobs += fmt.Sprintf("small,%dh,1m,1,team,,\n", hour+1)
	}
	plan := planOf(t, planning(t, simulator.Target{Queue: "main", Statistic: "p95"}, jobs, fourCores))
	assert.Equal(t, []int64{20, 28}, units(plan))
	assert.Equal(t, []int{1, 0}, []int{plan.Runs[0].Total.Starved, plan.Runs[1].Total.Starved})
}

func TestAPlanThatLeavesABacklogSaysSo(t *testing.T) {
	jobs := header + strings.Repeat("batch,0,1h,3,team,1,\n", 4) + "urgent,0,1m,3,team,9,\n"
	assert.Regexp(t, "The last job ends 3h0.m later", planOf(t, planning(t, within("max", 9*time.Hour), jobs, fourCores)).Notes)
}

func TestAPlanThatItsBudgetDoesNotSettleSaysHowFarItGot(t *testing.T) {
	// No job's mean need hints at its peak, so the search begins far off.
	spike := instant + "  jobs: [{name: pi, duration: 10000, executors: [{at: 0, count: 1}, {at: 100, count: 150}, {at: 200, count: 1}]}]\n"
	plan := planOf(t, planning(t, within("max", 70*time.Second), fourCores, unbounded+"    spark.executor.cores: \"4\"\n", spike))
	assert.Equal(t, 15, plan.Simulations)
	assert.LessOrEqual(t, plan.Targets[0].Plan, plan.Targets[0].Limit)
	assert.Regexp(t, fmt.Sprintf(`The least cpu in flavor standard is from \d+ to the plan's %d\.`, units(plan)[0]), plan.Notes)
}

func TestJobsOutsideAnyQueueDoNotDiluteATarget(t *testing.T) {
	jobs := "arrival,duration,size,queue\n" + strings.Repeat("0,1h,1,team\n", 4) + strings.Repeat("0,1h,1,\n", 9)
	assert.EqualValues(t, 4, units(planOf(t, planning(t, within("p50", 0), jobs, fourCores, otherTeam)))[0])
}

func TestAPlanFailsNoJobThatMoreQuotaWouldSave(t *testing.T) {
	// With room for one job, b starts so late that it is running when its node goes.
	script := instant + "  actions: [{at: 150, do: loseNode, job: b}]\n"
	plan := planOf(t, planning(t, within("max", time.Hour), fourCores, header+"a,0,100,3,team,,\nb,0,100,3,team,,\n", script))
	assert.EqualValues(t, 8, units(plan)[0])
}

func TestJobsThatTakeNoTimeStillNeedQuota(t *testing.T) {
	jobs := "arrival,duration,size,queue\n0,0,9,a\n0,0,4,b\n"
	assert.Equal(t, []int64{10, 14, 5, 7}, units(planOf(t, planning(t, within("max", 0), jobs, instant, teamQueue("a", 1, 1, "")+teamQueue("b", 1, 1, "")))))
}

func TestAPlanSaysIfNoQuotaCanMeetTheTarget(t *testing.T) {
	row := header + "a,0,1h,1,team,,\n"
	for reason, inputs := range map[string][]string{
		"a: LocalQueue tema doesn't exist":        {fourCores, header + "a,0,1h,1,tema,,\n"},
		"resource nvidia.com/gpu unavailable":     {fourCores, "arrival,duration,gpus\n0,1h,1\n"},
		"ClusterQueue team is inactive":           {teamQueue("team", 4, 8, "stopPolicy: Hold,"), row},
		"the max wait is 20m00s, which is over 1": {fourCores, row, instant + "  actions: [{at: 10m, do: deactivate, job: a}, {at: 30m, do: activate, job: a}]\n"},
	} {
		_, err := simulator.FindPlan(t.Context(), planning(t, within("max", time.Minute), inputs...))
		assert.ErrorIs(t, err, simulator.ErrNoQuota)
		assert.ErrorContains(t, err, reason)
	}
}

const exportedQueue = `apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueueList
items:
  - metadata:
      name: main
      resourceVersion: "4711"
      uid: 0b0e7a5c
      generation: 3
      creationTimestamp: "2026-03-25T08:00:00Z"
      finalizers: [kueue.x-k8s.io/resource-in-use]
      labels: {owner: platform}
      annotations: {kubectl.kubernetes.io/last-applied-configuration: "{}", note: "yes"}
    spec:
      cohortName: all
      namespaceSelector: {matchLabels: {spark: "true"}}
      admissionChecksStrategy: {admissionChecks: [{name: provisioning}]}
      resourceGroups:
        - coveredResources: [memory, cpu, ephemeral-storage]
          flavors:
            - name: standard
              resources:
                - {name: memory, nominalQuota: 1Ti, lendingLimit: 1Gi}
                - {name: cpu, nominalQuota: "100", lendingLimit: 50, borrowingLimit: 7}
                - {name: ephemeral-storage, nominalQuota: 10Ti}
    status: {pendingWorkloads: 3}
`

func TestTheManifestsAreWholeAndFitToApply(t *testing.T) {
	options := planning(t, within("max", 0), exportedQueue, otherTeam, "arrival,duration,size\n0,1h,3\n")
	options.YAML = true
	out := planText(t, options)
	assert.YAMLEq(t, `
apiVersion: kueue.x-k8s.io/v1beta2
kind: ClusterQueue
metadata: {name: main, labels: {owner: platform}, annotations: {note: "yes"}}
spec:
  cohortName: all
  namespaceSelector: {matchLabels: {spark: "true"}}
  admissionChecksStrategy: {admissionChecks: [{name: provisioning}]}
  resourceGroups:
    - coveredResources: [memory, cpu, ephemeral-storage]
      flavors:
        - name: standard
          resources:
            - {name: memory, nominalQuota: 6Gi, lendingLimit: 1Gi}
            - {name: cpu, nominalQuota: 4, lendingLimit: 4, borrowingLimit: 7}
            - {name: ephemeral-storage, nominalQuota: 10Ti}
`, out)
	assert.NoError(t, yaml.UnmarshalStrict([]byte(out), &kueue.ClusterQueue{}))
}

// assertReplays checks that a comparison with a plan's manifests gives the plan's own run.
func assertReplays(t *testing.T, options simulator.PlanOptions, plan *simulator.Plan) {
	options.Compare = files(t, plan.Manifests)
	replayed := resultOf(t, options.Options).Runs[1]
	replayed.Name = plan.Runs[1].Name
	assert.Equal(t, plan.Runs[1], replayed)
}

func TestTheManifestsReplayThePlan(t *testing.T) {
	options := planning(t, within("p95", time.Minute), randomJobs(3, 30, "a", "b"), teamQueue("a", 4, 8, inCohort)+teamQueue("b", 4, 8, inCohort))
	options.Growth, options.Seed, options.Prices = 0.3, 5, map[string]float64{}
	plan := planOf(t, options)
	assert.Equal(t, 39, plan.Runs[0].Total.Jobs)
	assertReplays(t, options, plan)
}

func TestAQuotaThatIsJustEnoughStaysAsItIs(t *testing.T) {
	options := planning(t, within("max", 0), edited(t, fourCores, "nominalQuota: 4", "nominalQuota: 1500m", "64Gi", "2816Mi"), "arrival,duration,size,cores\n0,1h,1,0.5\n")
	plan := planOf(t, options)
	assert.Equal(t, []int64{1500, 2816 << 20}, []int64{plan.Quota[0].Plan, plan.Quota[1].Plan})
	assertReplays(t, options, plan)
}

func TestEachFlavorThatAJobCanUseIsPlanned(t *testing.T) {
	var flavors, quotas string
	for _, name := range []string{"spot", "reserved", "tainted"} {
		taints := map[string]string{"tainted": "{key: special, effect: NoSchedule}"}[name]
		flavors += fmt.Sprintf("---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: %s}, spec: {nodeLabels: {pool: %[1]s}, nodeTaints: [%s]}}\n", name, taints)
		quotas += fmt.Sprintf("{name: %s, resources: [{name: cpu, nominalQuota: 77}, {name: memory, nominalQuota: 77Gi}]},", name)
	}
	queue := "{apiVersion: kueue.x-k8s.io/v1beta2, kind: ClusterQueue, metadata: {name: main}, spec: {resourceGroups: [{coveredResources: [cpu, memory], flavors: [" + quotas + "]}]}}\n"
	plan := planOf(t, planning(t, within("max", 0), flavors, queue, strings.Replace(otherTeam, "lab", "team", 1),
		pi+"    spark.kubernetes.node.selector.pool: reserved\n", header+"any,0,10m,4,team,,\n"))
	assert.Equal(t, []int64{5, 7, 3, 5}, units(plan))
	assert.Equal(t, 2, strings.Count(plan.Manifests, "nominalQuota: 77"), "no job can use the third")
	assert.LessOrEqual(t, plan.Simulations, 15)
}

func TestQueuesAreProposedFromNothing(t *testing.T) {
	options := planning(t, within("max", 0), "namespace,arrival,duration,size,gpus,priority\netl,0,1h,9,0,batch\nml,2h,1h,4,1,\n")
	assert.ErrorContains(t, simulator.RunPlan(t.Context(), options), "give them one with --queue-by")

	options.QueueBy = "namespace"
	plan := planOf(t, options)
	assert.Empty(t, plan.Warnings)
	var objects []string
	for document := range strings.SplitSeq(plan.Manifests, "---\n") {
		var object kueue.LocalQueue
		require.NoError(t, yaml.Unmarshal([]byte(document), &object))
		objects = append(objects, object.Kind+" "+object.Namespace+"/"+object.Name)
	}
	assert.Equal(t, []string{"ResourceFlavor /default-flavor", "WorkloadPriorityClass /batch", "LocalQueue etl/etl", "LocalQueue ml/ml", "ClusterQueue /etl", "ClusterQueue /ml"}, objects)
	assert.Regexp(t, `\(all\) +cpu +- +10\n\(all\) +memory +- +14Gi\n\(all\) +nvidia.com/gpu +- +4\n`, planText(t, options))
	assertReplays(t, options, plan)

	assert.ErrorContains(t, simulator.RunPlan(t.Context(), planning(t, within("max", 0), header+"a,0,1,1,data science,,\n")), `"data science" cannot be the name of a LocalQueue`)
}

func TestAPlanShowsWhatElasticQuotaSaves(t *testing.T) {
	options := planning(t, within("max", 0), fourCores, upToThree, burst, header+"b,300,100,1,team,,\n")
	options.CompareElastic, options.Prices = true, map[string]float64{"cpu": 1, "memory": 0}
	plan := planOf(t, options)
	assert.Equal(t, []int64{6, 4}, []int64{units(plan.ReserveMax)[0], units(plan)[0]})
	assert.Regexp(t, `(?s)What elastic quota saves.*cpu +6 +4 +-2 .*change: -2.00 an hour.*RESERVED CORE-HOURS +USED`, planText(t, options))
}

func TestAPlanHasTheSameBytesOnAnyNumberOfCores(t *testing.T) {
	options := planning(t, within("p95", 5*time.Minute), randomJobs(4, 30, "a", "b"), teamQueue("a", 4, 8, inCohort)+teamQueue("b", 4, 8, inCohort))
	options.JSON, options.Report = true, filepath.Join(t.TempDir(), "plan.html")
	bytesOn := func(cores int) string {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		return planText(t, options) + edited(t, options.Report)
	}
	assert.True(t, bytesOn(1) == bytesOn(5))
}

func TestThePageOfAPlanMarksTodayAndThePlan(t *testing.T) {
	options := planning(t, simulator.Target{Queue: "*", Statistic: "max", Limit: time.Minute},
		edited(t, fourCores, "name: team", `name: "<img src=x>"`), instant, "arrival,duration,size\n0,1h,3\n0,1h,3\n")
	options.Report = filepath.Join(t.TempDir(), "plan.html")
	planText(t, options)
	page := edited(t, options.Report)
	assert.Regexp(t, `(?s)&lt;img src=x&gt;:max wait against cpu.*<polyline points="\d.*>today: 4, 1h00m<.*>plan: 8, 0s<`, page)
	assert.NotRegexp(t, `<script|<img|<link|https?:|url\(|ZgotmplZ|NaN|Inf`, page)
}

func TestACancelledPlanStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := planning(t, within("p95", 0), "../../examples/simulate")
	options.Progress = onWrite(func(bar []byte) {
		assert.Regexp(t, `simulation \d+ \[.*\] \d+ of \d+ jobs|^\r\x1b\[K$`, string(bar))
		cancel()
	})
	options.Growth = 10 // The bar stays hidden at first, so the search must outlast that.
	assert.ErrorIs(t, simulator.RunPlan(ctx, options), context.Canceled)
}

type onWrite func([]byte)

func (f onWrite) Write(text []byte) (int, error) {
	f(text)
	return len(text), nil
}

func TestAQuotaOfPodsIsPlannedToo(t *testing.T) {
	queue := strings.NewReplacer("[cpu, memory]", "[cpu, memory, pods]", "Gi}", "Gi}, {name: pods, nominalQuota: 4}").Replace(teamQueue("team", 30, 99, ""))
	options := planning(t, within("max", time.Minute), header+"a,0,1h,2,team,,\nb,1m,1h,2,team,,\n", queue)
	plan := planOf(t, options)
	assert.Equal(t, []int64{6, 9, 6}, units(plan))
	assertReplays(t, options, plan)
}

func TestAProposalLeavesAFlavorOfTheInputAlone(t *testing.T) {
	const flavor = "---\n{apiVersion: kueue.x-k8s.io/v1beta2, kind: ResourceFlavor, metadata: {name: %s}, spec: {nodeLabels: {pool: %[1]s}}}\n"
	options := planning(t, within("max", 0), header+"a,0,1h,2,team,,\n", fmt.Sprintf(flavor, "default-flavor")+fmt.Sprintf(flavor, "spot"))
	plan := planOf(t, options)
	assert.Equal(t, "default-flavor", plan.Quota[0].Flavor)
	assert.NotContains(t, plan.Manifests, "kind: ResourceFlavor")
	assertReplays(t, options, plan)
}
