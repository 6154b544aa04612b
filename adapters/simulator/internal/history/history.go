// Package history reads what Spark itself records of its applications: event logs, and the saved answers of its
// History Server. Their settings can hold secrets, so no message quotes their content.
package history

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/findings"
)

// Attempt is one life of a SparkContext.
type Attempt struct {
	// File and Line are where its start is recorded.
	File string
	Line int

	// AttemptID is empty unless the cluster manager numbers the attempts of an application.
	ID, AttemptID, Name, SparkVersion string
	// End is the last sign of life if it is Unfinished.
	Start, End time.Time
	Unfinished bool
	// Failed is set if it is known to have failed. Most failures leave no mark.
	Failed bool

	// Settings holds only those that size, place and label pods. It is nil if there is no record of them.
	Settings map[string]string
	// Profiles holds, for each resource profile, what an executor asks for by the name of the resource.
	Profiles map[int]map[string]Request
	// Executors is nil if there is no record of them. Compacted says that those that left early may be missing.
	Executors []Executor
	Compacted bool
}

// Request is an amount of MiB, cores or devices.
type Request struct {
	Amount int64
	Vendor string
}

// Executor is the life of one executor. Removed is zero if it stayed to the end.
type Executor struct {
	Added, Removed time.Time
	Cores, Profile int
}

// Place names the file and the line.
func (a *Attempt) Place() string { return a.File + ":" + strconv.Itoa(a.Line) }

// Application is the attempts of one application, oldest first.
type Application []*Attempt

// Reader gathers the records of one simulation, and notes their problems.
type Reader struct {
	found    *findings.List
	attempts []*Attempt
	saved    saved
}

// NewReader returns a reader that reports to found.
func NewReader(found *findings.List) *Reader { return &Reader{found: found} }

// Empty reports whether no record has been read.
func (r *Reader) Empty() bool {
	return len(r.attempts)+len(r.saved.attempts)+len(r.saved.environments)+len(r.saved.executors) == 0
}

// Applications returns each application once, however often it was given, in order of start.
func (r *Reader) Applications() []Application {
	attempts := slices.Concat(r.attempts, r.joinSaved())
	slices.SortStableFunc(attempts, func(a, b *Attempt) int { return cmp.Or(a.Start.Compare(b.Start), cmp.Compare(a.ID, b.ID)) })
	var all []Application
	latest := map[string]int{}
	var copies, retries, namesakes [][2]*Attempt
	for _, attempt := range attempts {
		at, seen := latest[attempt.ID]
		if seen && attempt.ID != "" {
			last := &all[at][len(all[at])-1]
			switch pair := [2]*Attempt{*last, attempt}; {
			case attempt.AttemptID == pair[0].AttemptID && attempt.Start.Sub(pair[0].Start) < time.Second:
				copies = append(copies, pair)
				*last = slices.MaxFunc(pair[:], func(a, b *Attempt) int { return cmp.Compare(a.completeness(), b.completeness()) })
				continue
			case attempt.AttemptID > "" && !slices.ContainsFunc(all[at], func(a *Attempt) bool { return a.AttemptID == attempt.AttemptID }):
				retries, all[at] = append(retries, pair), append(all[at], attempt)
				continue
			default:
				namesakes = append(namesakes, pair)
			}
		}
		latest[attempt.ID], all = len(all), append(all, Application{attempt})
	}
	r.warnOfPairs(copies, "applications that are given twice", "count once, by the fuller record")
	r.warnOfPairs(retries, "further attempts of an application", "count as retries of one job")
	r.warnOfPairs(namesakes, "applications with the ID of an earlier one and another start", "count as jobs of their own")
	return all
}

func (r *Reader) warnOfPairs(pairs [][2]*Attempt, what, effect string) {
	if len(pairs) > 0 {
		r.found.Warn("%s (%d, such as %.80q at %s and %s) %s", what, len(pairs), pairs[0][0].ID, pairs[0][0].Place(), pairs[0][1].Place(), effect)
	}
}

// completeness ranks two records of one attempt.
func (a *Attempt) completeness() (score int) {
	for _, has := range []bool{a.Settings != nil, !a.Unfinished, a.Executors != nil, !a.Compacted} {
		if score *= 2; has {
			score++
		}
	}
	return score
}

// kept lists the starts of the settings that matter here. Dropping the rest keeps secrets out of reach.
var kept = []string{
	"spark.app.id", "spark.app.submitTime", "spark.master", "spark.dynamicAllocation.", "spark.memory.offHeap.", "spark.yarn.isPython",
	"spark.driver.cores", "spark.driver.memory", "spark.driver.minMemoryOverhead", "spark.driver.resource.", "spark.yarn.driver.memoryOverhead",
	"spark.executor.cores", "spark.executor.memory", "spark.executor.minMemoryOverhead", "spark.executor.resource.", "spark.yarn.executor.memoryOverhead",
	"spark.executor.instances", "spark.executor.pyspark.memory",
	"spark.kubernetes.namespace", "spark.kubernetes.memoryOverheadFactor", "spark.kubernetes.resource.type", "spark.kubernetes.node.selector.",
	"spark.kubernetes.driver.label.", "spark.kubernetes.driver.request.cores", "spark.kubernetes.driver.node.selector.",
	"spark.kubernetes.executor.label.", "spark.kubernetes.executor.request.cores", "spark.kubernetes.executor.node.selector.",
}

func isKept(key string) bool {
	return slices.ContainsFunc(kept, func(start string) bool { return strings.HasPrefix(key, start) })
}

// fromMillis returns the zero time for a number that is no plausible Unix time in milliseconds.
func fromMillis(millis int64) time.Time {
	if millis < 1e11 || millis > 7e12 {
		return time.Time{}
	}
	return time.UnixMilli(millis).UTC()
}

// Submitted returns when the attempt's JVM was submitted, or else its start.
func (a *Attempt) Submitted() time.Time {
	millis, _ := strconv.ParseInt(a.Settings["spark.app.submitTime"], 10, 64)
	if at := fromMillis(millis); !at.IsZero() && at.Before(a.Start) {
		return at
	}
	return a.Start
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
