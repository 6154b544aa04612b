package engine

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/result"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// A recorder turns the fake cluster's changes into a result.
type recorder struct {
	world   *memory.World
	traced  *workload.Job
	run     result.Run
	tracks  map[memory.Ref]*track
	recent  *track
	usage   []memory.Usage
	lengths map[result.QueueKey]*result.Series
	ended   int
	// paced is set once any job has a pace.
	paced bool
	// lastEnd is when a job or an attempt last ended, and lastChange when anything last happened to one that counts.
	lastEnd, lastChange time.Duration
}

// A track follows one job.
type track struct {
	job *workload.Job
	*result.Job
	// open is set while the last of the job's spans goes on.
	open bool
	// claimed is set while it has a claim, and milliCores is what that held when it was last preempted.
	claimed    bool
	milliCores int64
	attempts   int
	started    bool
	// pace is set for a job that can be short of executors. grownCores is the CPU time of its extensions in this span.
	pace       *pace
	grownCores meter
	booked     ledger
}

// A meter sums an amount over time.
type meter struct {
	amount, seconds float64
	since           time.Duration
}

func (m *meter) set(at time.Duration, amount float64) {
	m.seconds += m.amount * (at - m.since).Seconds()
	m.amount, m.since = amount, at
}

func newRecorder(world *memory.World, load *workload.Workload) *recorder {
	r := &recorder{world: world, traced: load.Traced, tracks: make(map[memory.Ref]*track, len(load.Jobs)), lengths: map[result.QueueKey]*result.Series{}}
	r.run.Jobs = make([]result.Job, 0, len(load.Jobs)) // tracks point into it, so it must never move
	r.run.Quota = []result.Quota{}
	for _, u := range world.Usage() {
		r.run.Quota = append(r.run.Quota, result.Quota{ClusterQueue: u.ClusterQueue, Flavor: u.Flavor, Resource: u.Resource, Nominal: u.Nominal})
	}
	return r
}

func (r *recorder) arrive(job *workload.Job, paced bool) {
	r.run.Jobs = append(r.run.Jobs, result.Job{
		Kind: cmp.Or(job.Kind, string(job.Ref.Kind)), Namespace: job.Ref.Key.Namespace, Name: job.Ref.Key.Name,
		Queue: job.Policy.Demand.Queue, Arrival: result.Seconds(job.Arrival), Spans: make([]result.Span, 0, 2),
	})
	r.recent = &track{job: job, Job: &r.run.Jobs[len(r.run.Jobs)-1]}
	if r.tracks[job.Ref] = r.recent; paced {
		r.recent.pace, r.paced = &pace{world: r.world, job: job}, true
	}
}

// slowedUntil returns the last time at which a job that is short of executors is due to get somewhere.
func (r *recorder) slowedUntil() (last time.Duration) {
	for _, t := range r.tracks {
		if t.pace != nil {
			last = max(last, t.pace.slowedUntil())
		}
	}
	return last
}

func (r *recorder) observe(c memory.Change) {
	if r.traced != nil && (c.Ref == r.traced.Ref || c.Ref == memory.Ref{}) {
		r.trace(c)
	}
	if c.Subject == memory.OfEvent || c.Subject == memory.OfOperator || c.Subject == memory.OfPart {
		return
	}
	if c.Subject == memory.OfPods && !r.paced {
		return
	}
	// Changes come in bursts about one job.
	if r.recent == nil || r.recent.job.Ref != c.Ref {
		r.recent = r.tracks[c.Ref]
	}
	t := r.recent
	if c.Subject == memory.OfPods {
		if t.pace != nil {
			t.pace.podsChanged()
		}
		return
	}
	if t.Outcome == "" || t.open {
		r.lastChange = c.At
	}
	switch c.Subject {
	case memory.OfClaim:
		r.claimChanged(t, c.Verb)
	case memory.OfExtension:
		r.extensionChanged(t)
	case memory.OfStatus:
		r.stateChanged(t, lifecycle.State(c.Verb), c.Detail)
	default:
		if c.Verb == "removed" {
			r.enter(t, "")
			r.end(t)
		}
	}
}

func (r *recorder) trace(c memory.Change) {
	if c.Verb == "saved" || strings.HasPrefix(c.Verb, "finalizer") || c.Subject == memory.OfEvent && repeatsAChange(c.Verb) {
		return
	}
	text := string(c.Subject) + " " + c.Verb
	if c.Detail != "" {
		text += ": " + c.Detail
	}
	// A retry loop would repeat the same lines for as long as a fault lasts.
	recent := r.run.Timeline[max(0, len(r.run.Timeline)-6):]
	if c.Subject != memory.OfOperator && c.Subject != memory.OfEvent || !slices.ContainsFunc(recent, func(e result.Entry) bool { return e.Text == text }) {
		r.run.Timeline = append(r.run.Timeline, result.Entry{At: result.Seconds(c.At), Text: text})
	}
}

func repeatsAChange(eventReason string) bool {
	return lifecycle.State(eventReason).Known() || eventReason == plan.KueueAdmissionPending || eventReason == plan.KueueAdmitted
}

func (r *recorder) claimChanged(t *track, verb string) {
	switch verb {
	case memory.ClaimReady:
		return
	case memory.ClaimRequested:
		t.claimed = true
		r.enter(t, result.Queued)
		return
	case memory.ClaimYielded:
		r.enter(t, result.Queued)
	case memory.ClaimFinished, memory.ClaimRemoved:
		t.claimed = verb == memory.ClaimFinished
		r.enter(t, "")
	case memory.ClaimAdmitted:
		r.enter(t, result.Admitted)
		if t.pace != nil && t.job.Flexible().MinCount > 0 {
			t.pace.granted = r.world.Inspect(t.job.Ref).Claim.Granted[t.job.Flexible().Name]
		}
	case memory.ClaimEvicted:
		span, claim := &t.Spans[len(t.Spans)-1], r.world.Inspect(t.job.Ref).Claim
		if span.Phase = result.Evicted; claim.Eviction == preempted {
			span.Phase, t.milliCores = result.Preempted, milliCores(claim)
			t.Preemptions++
		}
	}
	r.noteUsage()
}

func (r *recorder) extensionChanged(t *track) {
	var milliCores int64
	for _, extension := range r.world.Inspect(t.job.Ref).Claim.Extensions {
		milliCores += int64(extension.Held) * extension.Slot.Size["cpu"]
	}
	t.grownCores.set(r.world.Elapsed(), float64(milliCores)/1000)
	r.noteUsage()
}

func (r *recorder) noteUsage() {
	r.usage = r.world.AppendUsage(r.usage[:0])
	for i := range r.usage {
		r.run.Quota[i].Use.Set(result.Seconds(r.world.Elapsed()), r.usage[i].Used)
	}
}

func (r *recorder) stateChanged(t *track, state lifecycle.State, message string) {
	if state.Running() && !t.open {
		r.enter(t, result.Admitted) // it runs outside any queue
	}
	if life := t.job.Runs[0].Duration; state.Running() && !t.started && t.job.Serves() && life < memory.Forever {
		t.started = true
		r.world.After(life, func() { r.world.Delete(t.job.Ref) })
	}
	if state.Stopping() {
		// Only scripted attempts count as progress, or a job that restarts for ever would never let the run end.
		if t.attempts++; t.attempts <= len(t.job.Runs) {
			r.lastEnd = r.world.Elapsed()
		}
		if t.Reason = ""; state.Failure() {
			t.Reason = string(state) + ": " + message
		}
	}
	if !state.Running() && state.Known() && !t.claimed {
		r.enter(t, "")
	}
	if state.Terminal() {
		r.end(t)
	}
}

func (r *recorder) end(t *track) {
	if t.Outcome != "" {
		return
	}
	now := r.world.Inspect(t.job.Ref)
	if t.Outcome = cmp.Or(string(now.Resource.Status.Outcome), result.Deleted); now.Spec.Deleting && t.Outcome != result.Succeeded {
		t.Outcome, t.Reason = result.Deleted, ""
	}
	r.ended, r.lastEnd = r.ended+1, r.world.Elapsed()
	if t.job != r.traced {
		r.world.After(0, func() { r.world.Forget(t.job.Ref) })
	}
}

// enter ends the job's open span, and starts the next unless phase is empty.
func (r *recorder) enter(t *track, phase result.Phase) {
	now := result.Seconds(r.world.Elapsed())
	if t.open {
		t.close(now)
		if t.Spans[len(t.Spans)-1].Phase == result.Queued {
			r.countWaiting(t.QueueKey(), now, -1)
		}
	}
	if t.open = phase != ""; t.open {
		t.Spans = append(t.Spans, result.Span{Phase: phase, From: now})
	}
	if phase == result.Queued {
		r.countWaiting(t.QueueKey(), now, +1)
	}
}

func (t *track) close(at result.Seconds) {
	span := &t.Spans[len(t.Spans)-1]
	t.grownCores.set(time.Duration(at), t.grownCores.amount)
	switch span.To = at; span.Phase {
	case result.Queued:
		t.Wait += span.To - span.From
	case result.Preempted:
		t.LostCore += int64(float64(t.milliCores)/1000*time.Duration(span.To-span.From).Seconds() + t.grownCores.seconds)
	}
	t.account(*span)
	t.grownCores.seconds = 0
}

func (r *recorder) countWaiting(queue result.QueueKey, at result.Seconds, change int64) {
	if r.lengths[queue] == nil {
		r.lengths[queue] = &result.Series{}
	}
	r.lengths[queue].Set(at, r.lengths[queue].Last()+change)
}

func milliCores(claim quota.Claim) (total int64) {
	for _, set := range claim.Demand.PodSets {
		total += int64(claim.Granted[set.Name]) * set.Footprint["cpu"]
	}
	return total
}

func (r *recorder) finish(name string, until time.Duration) *result.Run {
	run := r.run // a copy, so that the result does not keep the cluster alive
	run.Name, run.Duration = name, result.Seconds(cmp.Or(until, r.lastChange))
	for ref, t := range r.tracks {
		if t.open {
			t.close(run.Duration)
		}
		if t.pace != nil {
			t.pace.settle(time.Duration(run.Duration))
			t.Wait += result.Seconds(t.pace.lost.Round(time.Millisecond))
		}
		if t.Outcome == "" {
			t.Outcome, t.Reason = describeUnended(r.world.Inspect(ref))
		}
	}
	run.Summarize(r.lengths)
	return &run
}

// describeUnended describes a job that has not ended.
func describeUnended(now memory.Snapshot) (outcome, reason string) {
	status := now.Resource.Status
	current := status.Current()
	switch {
	case status.Outcome != "":
		return string(status.Outcome), current.Message
	case now.Spec.Suspend:
		return result.Suspended, "spec.suspend is set"
	case current.State.Running():
		return result.Running, ""
	}
	ready, _ := status.Condition(lifecycle.ConditionReady)
	return result.Waiting, cmp.Or(now.Claim.Message, ready.Message, current.Message, "the operator could not store a status")
}
