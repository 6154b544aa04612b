package input

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"

	corev1 "k8s.io/api/core/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/registry"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/history"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/spelling"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// A caveat is something that several of Spark's records may have in common, and what follows from it.
type caveat struct{ what, effect string }

var (
	stillRunning = caveat{"applications whose record has no end", "succeed at their last sign of life"}
	noSettings   = caveat{"applications with no record of their settings", "get Spark's default sizes; add their environment and allexecutors, or their event logs"}
	noExecutors  = caveat{"applications with no record of their executors", "get the number in their settings; add their allexecutors"}
	compacted    = caveat{"elastic applications whose log was compacted", "lack the executors that had left by then, so they may have needed more"}
	profiled     = caveat{"applications with several resource profiles", "count a larger executor as several of the default size"}
	otherDevices = caveat{"applications with a device that only a further resource profile asks for", "are replayed without it"}
	noMaximum    = caveat{"elastic applications with no maximum, or one above the limit", "reserve the most executors that they had"}
	alsoExported = caveat{"applications that are both in an export and in Spark's history", "count once, with the times of the export and the executors of the history"}
)

// A recall turns Spark's records into jobs.
type recall struct {
	*loader
	caveats []caveat
	cases   map[caveat][]*history.Attempt
}

func (r *recall) note(c caveat, attempt *history.Attempt) {
	if len(r.cases[c]) == 0 {
		r.caveats = append(r.caveats, c)
	}
	if !slices.Contains(r.cases[c][max(0, len(r.cases[c])-1):], attempt) {
		r.cases[c] = append(r.cases[c], attempt)
	}
}

func (l *loader) history(applications []history.Application) {
	r := recall{loader: l, cases: map[caveat][]*history.Attempt{}}
	submissions := map[time.Time]int{}
	for _, attempts := range applications {
		submissions[attempts[0].Submitted()]++
	}
	for _, attempts := range applications {
		// The contexts of one JVM, such as a notebook's, share its time of submission.
		arrival := attempts[0].Submitted()
		if submissions[arrival] > 1 {
			arrival = attempts[0].Start
		}
		r.application(attempts, arrival)
	}
	for _, c := range r.caveats {
		l.found.Warn("%s (%d, such as %.80q at %s) %s", c.what, len(r.cases[c]), r.cases[c][0].ID, r.cases[c][0].Place(), c.effect)
	}
}

func (r *recall) application(attempts history.Application, arrival time.Time) {
	last := attempts[len(attempts)-1]
	size, ok := r.measure(last)
	if !ok {
		return
	}
	j := &job{file: last.File, line: last.Line, arrival: spelling.Moment{Date: arrival}, unbounded: size.executors.Unbounded, Job: workload.Job{Specless: true}}
	var peak int32
	for _, attempt := range attempts {
		run := workload.Run{Run: memory.Run{Duration: attempt.End.Sub(attempt.Start)}}
		if attempt.Failed || attempt != last {
			run.ExitCode = 1
		}
		if run.Duration > spelling.Longest {
			r.found.Refuse("%s: the application's duration %v", attempt.Place(), spelling.ErrTooLong)
		}
		var most int32
		run.Steps, most = size.steps(attempt)
		j.Runs, peak = append(j.Runs, run), max(peak, most)
	}
	if r.mergeWithExport(last, j.Runs[len(j.Runs)-1].Steps, peak) {
		return
	}
	r.noteGaps(last, size)
	policy := application.DefaultPolicy()
	policy.Digest, policy.Executors.Dynamic = "history", size.executors.Dynamic
	policy.Demand.PodSets = []quota.PodSet{{Name: quota.Driver, Count: 1, Footprint: size.driver}}
	if set := r.executorSet(last, size, peak); set.Count >= maxPods {
		r.found.Refuse("%s: the application has %d executors, more than the limit of %d", last.Place(), set.Count, maxPods-1)
	} else if set.Count > 0 {
		policy.Demand.PodSets = append(policy.Demand.PodSets, set)
	}
	if counts := size.executors; counts.Dynamic && counts.Max < maxPods {
		j.MaxExecutors = counts.Max
	}
	r.gateOnlyGrowth(&policy.Demand)

	namespace, label := last.Settings["spark.kubernetes.namespace"], func(key string) string { return labelOf(last, key) }
	if policy.Demand.Queue = label(wellknown.LabelQueue); policy.Demand.Queue == "" {
		policy.Demand.Queue = cmp.Or(r.queueFor(j, cmp.Or(namespace, "default"), label), r.onlyQueue())
	}
	policy.Demand.PriorityClass, policy.Demand.FallbackClass = label(wellknown.LabelPriorityClass), quota.Default
	j.Policy, j.Pods = allowing(policy, len(attempts)), []*corev1.PodSpec{selecting(last, quota.Driver), selecting(last, quota.Executor)}
	j.Ref = r.unused(memory.Application(cmp.Or(printable(namespace), r.namespaceFor(policy.Demand.Queue)), cmp.Or(printable(last.Name), printable(last.ID), "application")))
	r.add(j)
}

func (r *recall) noteGaps(attempt *history.Attempt, size measures) {
	if attempt.Unfinished {
		r.note(stillRunning, attempt)
	}
	switch {
	case attempt.Settings == nil:
		r.note(noSettings, attempt)
	case attempt.Executors == nil && !size.executors.Dynamic:
		r.note(noExecutors, attempt)
	case attempt.Compacted && size.executors.Dynamic:
		r.note(compacted, attempt)
	}
	if len(size.weights) > 0 {
		r.note(profiled, attempt)
	}
	if size.lacksDevice {
		r.note(otherDevices, attempt)
	}
}

// executorSet returns what the operator would ask the queue for. peak is the most executors that were alive at once.
func (r *recall) executorSet(attempt *history.Attempt, size measures, peak int32) quota.PodSet {
	counts := size.executors
	switch master := attempt.Settings["spark.master"]; {
	case master == "local" || strings.HasPrefix(master, "local["):
		return quota.PodSet{}
	case !counts.Dynamic:
		counts.Max = cmp.Or(peak, counts.Max)
	case !r.reserveMax && attempt.Executors != nil:
		counts.Max, counts.Unbounded = max(peak, 1), false
	case counts.Max >= maxPods:
		if counts.Max, counts.Unbounded = max(peak, counts.Initial, 1), false; r.reserveMax {
			r.note(noMaximum, attempt)
		}
	default:
		counts.Max = max(counts.Max, peak)
	}
	return counts.Size(quota.PodSet{Name: quota.Executor, Footprint: size.executor})
}

// mergeWithExport reports whether the attempt belongs to an exported application, and gives that its executors.
func (r *recall) mergeWithExport(attempt *history.Attempt, steps []workload.Step, peak int32) bool {
	for _, kind := range registry.Kinds {
		j := r.byRef[memory.Application(attempt.Settings["spark.kubernetes.namespace"], labelOf(attempt, kind.NameLabel))]
		if j == nil || j.Specless || j.arrival.Date.IsZero() || attempt.Start.Before(j.arrival.Date) || !j.ended.IsZero() && attempt.Start.After(j.ended) {
			continue
		}
		if len(j.Runs) == 0 {
			j.Runs = runs(attempt.End.Sub(attempt.Start), []bool{attempt.Failed})
		}
		// Its attempts come oldest first, and the latest stands in for those that have no record.
		for i := min(j.recalled, len(j.Runs)-1); i < len(j.Runs); i++ {
			j.Runs[i].Steps = steps
		}
		if sets := j.Policy.Demand.PodSets; j.unbounded && len(sets) > 1 {
			sets[1].Count = min(max(sets[1].Count, peak), maxPods-1)
		}
		j.recalled++
		r.note(alsoExported, attempt)
		return true
	}
	return false
}

func labelOf(attempt *history.Attempt, key string) string {
	return printable(cmp.Or(attempt.Settings["spark.kubernetes.driver.label."+key], attempt.Settings["spark.kubernetes.executor.label."+key]))
}

// selecting returns a pod with the node selector that the settings give a role.
func selecting(attempt *history.Attempt, role string) *corev1.PodSpec {
	selector := map[string]string{}
	for _, prefix := range []string{"spark.kubernetes.node.selector.", "spark.kubernetes." + role + ".node.selector."} {
		for key, value := range attempt.Settings {
			if label, is := strings.CutPrefix(key, prefix); is {
				selector[label] = value
			}
		}
	}
	return &corev1.PodSpec{NodeSelector: selector}
}

// printable makes free text, which may be a whole query, fit for a line of output.
func printable(text string) string {
	const joiner = '\u200d' // It is part of many emoji.
	runes := []rune(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) && r != joiner }), " "))
	return string(runes[:min(len(runes), 253)])
}
