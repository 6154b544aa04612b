package input

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/submit"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/history"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// measures are the pods that an application of Spark's history would have under the operator.
type measures struct {
	driver, executor sizing.Footprint
	executors        quota.Executors
	// weights says how many default executors make up one of each further resource profile.
	weights     map[int]int32
	lacksDevice bool
}

func (l *loader) measure(attempt *history.Attempt) (measures, bool) {
	cores := map[int]int{0: 0}
	for _, executor := range attempt.Executors {
		cores[executor.Profile] = max(cores[executor.Profile], executor.Cores)
	}
	var report problem.Report
	usual := submit.Measure(settingsFor(attempt, 0, cores[0]), attempt.SparkVersion, &report)
	counts := usual.Executors
	m := measures{
		driver: podspec.PodSet("", 1, &usual.Driver).Footprint, executor: podspec.PodSet("", 1, &counts.Pod).Footprint, weights: map[int]int32{},
		executors: quota.Executors{Dynamic: counts.Dynamic, Unbounded: counts.Max == submit.Unbounded, Min: counts.Min, Initial: counts.Initial, Max: counts.Max},
	}
	delete(cores, 0)
	for _, profile := range slices.Sorted(maps.Keys(cores)) {
		other := submit.Measure(settingsFor(attempt, profile, cores[profile]), attempt.SparkVersion, &report).Executors.Pod
		m.weights[profile] = 1
		for name, amount := range podspec.PodSet("", 1, &other).Footprint {
			if each := m.executor[name]; each > 0 {
				m.weights[profile] = max(m.weights[profile], int32(min((amount+each-1)/each, maxPods)))
			} else {
				m.lacksDevice = true
			}
		}
	}
	for _, p := range report.Problems {
		// Without the value: nothing that a setting holds is printed.
		l.found.Refuse("%s: the application's setting %.100q: %s; mend it in a copy, or leave the application out", attempt.Place(), p.Field[len(p.Field)-1], p.Reason)
	}
	return m, len(report.Problems) == 0
}

// profileSettings names the setting that each request of a resource profile stands for. Any other is a device.
var profileSettings = map[string]string{
	"cores": "spark.executor.cores", "memory": "spark.executor.memory", "memoryOverhead": "spark.executor.memoryOverhead",
	"pyspark.memory": "spark.executor.pyspark.memory", "offHeap": "spark.memory.offHeap.size",
}

// settingsFor returns settings that give the executors of a profile on Kubernetes. Elsewhere, their cores
// need not be set, and a device needs no vendor.
func settingsFor(attempt *history.Attempt, profile, cores int) map[string]string {
	settings := map[string]string{}
	maps.Copy(settings, attempt.Settings)
	for name, request := range attempt.Profiles[profile] {
		switch amount, key := strconv.FormatInt(request.Amount, 10), profileSettings[name]; {
		case request.Amount == 0:
		case name == "cores":
			settings[key] = amount
		case name == "offHeap":
			settings[key], settings["spark.memory.offHeap.enabled"] = amount+"m", "true"
		case key != "":
			settings[key] = amount + "m"
		default:
			key = "spark.executor.resource." + name
			settings[key+".amount"], settings[key+".vendor"] = amount, cmp.Or(request.Vendor, settings[key+".vendor"])
		}
	}
	if cores > 0 {
		settings["spark.executor.cores"] = strconv.Itoa(cores)
	}
	if profile != 0 {
		delete(settings, "spark.kubernetes.executor.request.cores")
	}
	if settings["spark.yarn.isPython"] == "true" {
		settings["spark.kubernetes.resource.type"] = string(submit.Python)
	}
	for _, key := range slices.Collect(maps.Keys(settings)) {
		if device, is := strings.CutSuffix(key, ".amount"); is && settings[device+".vendor"] == "" {
			settings[device+".vendor"] = "nvidia.com"
		}
	}
	return settings
}

// steps returns an elastic attempt's need for executors over time, and for any attempt the most alive at once.
func (m measures) steps(attempt *history.Attempt) (steps []workload.Step, peak int32) {
	if attempt.Executors == nil {
		return nil, 0
	}
	var changes []workload.Step
	for _, executor := range attempt.Executors {
		from, to := max(0, executor.Added.Sub(attempt.Start)), cmp.Or(executor.Removed, attempt.End).Sub(attempt.Start)
		if weight := cmp.Or(m.weights[executor.Profile], 1); from < to {
			changes = append(changes, workload.Step{At: from, Executors: weight}, workload.Step{At: to, Executors: -weight})
		}
	}
	// One that leaves makes room for one that comes at the same instant.
	slices.SortFunc(changes, func(a, b workload.Step) int {
		return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Executors, b.Executors))
	})
	var alive int64
	least := int64(0)
	if m.executors.Dynamic {
		least = int64(m.executors.Min)
	}
	steps = []workload.Step{{Executors: int32(least)}}
	for _, change := range changes {
		alive += int64(change.Executors)
		// Changes within a second are one step, which spares the operator a pass for each.
		step := workload.Step{At: change.At.Truncate(time.Second), Executors: int32(min(max(alive, least), maxPods))}
		if change.At >= attempt.End.Sub(attempt.Start) {
			break
		}
		peak = max(peak, step.Executors)
		if last := &steps[len(steps)-1]; last.At == step.At {
			last.Executors = step.Executors
		} else if last.Executors != step.Executors {
			steps = append(steps, step)
		}
	}
	if !m.executors.Dynamic {
		return nil, peak
	}
	return steps, max(peak, int32(least))
}
