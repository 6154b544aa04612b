// Package result holds what a simulation found. Its JSON form is the output of "simulate -o json".
package result

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"time"
)

// Seconds is a length of time, or a time since the start. In JSON it is a number of seconds.
type Seconds time.Duration

// Endless is the wait of a starved job. It is a number in JSON too, and above every other, so that a
// program which compares waits needs no special case.
const Endless = Seconds(math.MaxInt64)

// MarshalJSON writes the seconds, to the millisecond.
func (s Seconds) MarshalJSON() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(time.Duration(s).Milliseconds())/1000, 'f', -1, 64), nil
}

// Simulation is one workload, run under one or two queue set-ups.
type Simulation struct {
	Seed uint64 `json:"seed"`
	// Start is the date of time zero, if the workload has dates.
	Start    time.Time `json:"start,omitzero"`
	Warnings []string  `json:"warnings,omitempty"`
	Runs     []*Run    `json:"runs"`
}

// The names of the runs that show what elastic quota saves.
const (
	ReserveMaxRun = "reserve-max"
	ElasticRun    = "elastic"
)

// Run is the result under one set-up.
type Run struct {
	Name     string         `json:"name"`
	Duration Seconds        `json:"durationSeconds"`
	Outcomes map[string]int `json:"outcomes"`
	Total    Tally          `json:"total"`
	Queues   []Queue        `json:"queues"`
	Quota    []Quota        `json:"quota"`
	// QuotaCost, like every cost, is set only if there are prices.
	QuotaCost *QuotaCost `json:"quotaCost,omitempty"`
	Timeline  []Entry    `json:"timeline,omitempty"`
	Jobs      []Job      `json:"jobs"`
}

// Tally sums up a group of jobs. A starved job's wait counts as Endless.
type Tally struct {
	Jobs          int     `json:"jobs"`
	NeverAdmitted int     `json:"neverAdmitted"`
	Starved       int     `json:"starved"`
	WaitP50       Seconds `json:"waitP50Seconds"`
	WaitP95       Seconds `json:"waitP95Seconds"`
	WaitMax       Seconds `json:"waitMaxSeconds"`
	Preemptions   int     `json:"preemptions"`
	LostCore      int64   `json:"lostCoreSeconds"`
	// Unfinished counts the jobs that starved, or still ran or waited at the end. Usage and Cost lack their rest.
	Unfinished int       `json:"unfinished"`
	Usage      []Usage   `json:"usage"`
	Cost       *JobsCost `json:"cost,omitempty"`
}

// QueueKey identifies a LocalQueue. It is zero for jobs outside any queue.
type QueueKey struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// Compare orders queues by name.
func (k QueueKey) Compare(other QueueKey) int {
	return cmp.Or(cmp.Compare(k.Name, other.Name), cmp.Compare(k.Namespace, other.Namespace))
}

// Queue sums up the jobs that name one LocalQueue.
type Queue struct {
	QueueKey
	Tally
	Length Series `json:"-"`
}

// Quota is the use of one resource of one flavor by one ClusterQueue, in millicores for cpu.
type Quota struct {
	ClusterQueue string `json:"clusterQueue"`
	Flavor       string `json:"flavor"`
	Resource     string `json:"resource"`
	Nominal      int64  `json:"nominal"`
	// Mean has a fraction only for a resource that is counted in devices.
	Mean float64 `json:"mean"`
	Peak int64   `json:"peak"`
	// Cost is the price of the nominal quota over the period of the run's QuotaCost.
	Cost *float64 `json:"cost,omitempty"`
	Use  Series   `json:"-"`
}

// Job is what happened to one application or cluster.
type Job struct {
	Kind      string  `json:"kind"`
	Namespace string  `json:"namespace"`
	Name      string  `json:"name"`
	Queue     string  `json:"queue,omitempty"`
	Arrival   Seconds `json:"arrivalSeconds"`
	// Wait is all the time that the job waited for quota, also after an eviction.
	Wait Seconds `json:"waitSeconds"`
	// Starved marks a job that never got the quota it last waited for. Wait is then only the part that was seen.
	Starved     bool `json:"starved,omitempty"`
	Preemptions int  `json:"preemptions,omitempty"`
	// LostCore is the CPU quota times the time of the admissions that ended in preemption.
	LostCore int64  `json:"lostCoreSeconds,omitempty"`
	Outcome  string `json:"outcome"`
	// Reason says why a job did not succeed.
	Reason string    `json:"reason,omitempty"`
	Spans  []Span    `json:"spans"`
	Pods   []PodTime `json:"-"`
}

// QueueKey returns the job's LocalQueue.
func (j *Job) QueueKey() QueueKey {
	if j.Queue == "" {
		return QueueKey{}
	}
	return QueueKey{j.Namespace, j.Queue}
}

// WasAdmitted reports whether the job ever had quota, or ran without.
func (j *Job) WasAdmitted() bool {
	return slices.ContainsFunc(j.Spans, func(s Span) bool { return s.Phase != Queued })
}

// starves is also true of a job that was deleted, or ran out of time, in its queue: less quota must not
// shorten a wait by ending it that way.
func (j *Job) starves() bool {
	if len(j.Spans) == 0 {
		return j.Outcome == Waiting
	}
	last := j.Spans[len(j.Spans)-1]
	return last.Phase == Queued && (j.Outcome == Waiting || last.To > last.From)
}

// The outcomes of a job. The last three are those of a job that had not ended when the simulation did.
const (
	Succeeded = "Succeeded"
	Failed    = "Failed"
	Deleted   = "Deleted"
	Running   = "Running"
	Suspended = "Suspended"
	Waiting   = "Waiting"
)

// Phase is what a job did during a Span.
type Phase string

// The phases. Preempted and Evicted are admissions that were cut short.
const (
	Queued    Phase = "queued"
	Admitted  Phase = "admitted"
	Preempted Phase = "preempted"
	Evicted   Phase = "evicted"
)

// Span is a stretch of a job's life.
type Span struct {
	Phase Phase   `json:"phase"`
	From  Seconds `json:"fromSeconds"`
	To    Seconds `json:"toSeconds"`
}

// Entry is one line of a job's timeline.
type Entry struct {
	At   Seconds `json:"atSeconds"`
	Text string  `json:"text"`
}

// Summarize fills in all that follows from the run's jobs, quota series and duration.
func (r *Run) Summarize(lengths map[QueueKey]*Series) {
	r.Outcomes = map[string]int{}
	byQueue := map[QueueKey][]*Job{}
	all := make([]*Job, len(r.Jobs))
	for i := range r.Jobs {
		all[i] = &r.Jobs[i]
		all[i].Starved = all[i].starves()
		r.Outcomes[all[i].Outcome]++
		key := all[i].QueueKey()
		byQueue[key] = append(byQueue[key], all[i])
	}
	r.Total = tally(all)
	for _, key := range slices.SortedFunc(maps.Keys(byQueue), QueueKey.Compare) {
		r.Queues = append(r.Queues, Queue{QueueKey: key, Tally: tally(byQueue[key]), Length: *cmp.Or(lengths[key], &Series{})})
	}
	for i := range r.Quota {
		q := &r.Quota[i]
		q.Mean, q.Peak = q.Use.Means(r.Duration, 1)[0], q.Use.Peak()
		if _, size := Unit(q.Resource); size > 1 {
			q.Mean = math.Round(q.Mean)
		} else {
			q.Mean = Round(q.Mean)
		}
	}
}

func tally(jobs []*Job) Tally {
	t := Tally{Jobs: len(jobs), Usage: usageOf(jobs)}
	var waits []Seconds
	for _, job := range jobs {
		t.Preemptions += job.Preemptions
		t.LostCore += job.LostCore
		if !job.WasAdmitted() {
			t.NeverAdmitted++
		}
		if job.Starved || job.Outcome == Running || job.Outcome == Waiting {
			t.Unfinished++
		}
		if job.Starved {
			t.Starved++
			waits = append(waits, Endless)
		} else if job.WasAdmitted() {
			waits = append(waits, job.Wait)
		}
	}
	slices.Sort(waits)
	t.WaitP50, t.WaitP95, t.WaitMax = Percentile(waits, 50), Percentile(waits, 95), Percentile(waits, 100)
	return t
}

// Percentile picks from sorted waits by nearest rank. It is zero if there are none.
func Percentile(sorted []Seconds, percent int) Seconds {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[(len(sorted)*percent+99)/100-1]
}
