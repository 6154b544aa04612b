package schedule

import (
	"cmp"
	"errors"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// clockCheck bounds a sleep, since a timer does not notice that the clock was set. Such a look makes no request.
const clockCheck = time.Minute

type decision struct {
	Observed
	policy         Policy
	stored, status Status
	now            time.Time

	// replaced are the runs that a due time pushes out.
	replaced []Run
	events   []plan.Event
	wakeAt   time.Time
	retry    error
}

// Decide returns the next round of a reconcile of a schedule. Every round of a reconcile gets the same time.
func Decide(policy Policy, status Status, observed Observed, now time.Time) Plan {
	if policy.Unserved {
		return Plan{Status: status}
	}
	d := decision{Observed: observed, policy: policy, stored: status, status: status, now: now}
	if !d.Results.Tried(LookAtRuns) {
		return d.ask(LookAtRuns)
	}
	if err := errors.Join(d.Results[LookAtRuns], d.Results[ConfirmRuns]); err != nil {
		return Plan{Status: status, Retry: err, Events: plan.FailureEvents(RequestFailed, err)}
	}
	if d.inherits() {
		// The cache may lack the run of that time.
		if reached(status.Next, now) && !d.Results.Tried(ConfirmRuns) {
			return d.ask(ConfirmRuns)
		}
		d.takeOver()
	}
	// The next record overwrites this one, after which its run could not be told from a stray.
	at := slices.IndexFunc(d.Runs, func(run Run) bool { return run.Unconfirmed && !d.unrecorded(run) })
	if at >= 0 && !d.Results.Tried(ReleaseRun) {
		return Plan{Status: status, Action: ReleaseRun, Runs: []Run{d.Runs[at]}}
	}

	d.followTimetable()
	switch err := d.Results[ReleaseRun]; {
	case err != nil:
		d.fail(err)
	case policy.Invalid != "":
		d.ready(false, plan.InvalidSpec, policy.Invalid)
	case policy.Suspend:
		d.ready(true, Suspended, "It starts no run while spec.suspend is true.")
	default:
		d.ready(true, Scheduled, "It starts a run at each due time.")
	}
	if d.Results[ReleaseRun] == nil && (d.scheduled() || !d.begun().IsZero()) {
		if next, ok := d.serve(); !ok {
			return next
		}
	}
	return d.finish()
}

func (d *decision) scheduled() bool { return d.policy.Invalid == "" && !d.policy.Suspend }

func (d *decision) ask(action plan.Action) Plan { return Plan{Status: d.stored, Action: action} }

// followTimetable keeps an edit from making times due that have passed.
func (d *decision) followTimetable() {
	status := &d.status
	isNew := status.Through.IsZero()
	switch waits := d.policy.CountsOnceScheduled; {
	case !isNew:
	case waits && !d.scheduled():
		return
	case waits && d.policy.Generation > 1:
		d.settle(d.now.Truncate(time.Second))
	default:
		status.Through = d.policy.CreatedAt
	}
	// A typing error that is taken back is no edit.
	if d.policy.Times == nil || status.Timetable == d.policy.Timetable {
		return
	}
	if !isNew {
		if missed := cmp.Or(status.Next, d.times().Next(status.Through)); reached(missed, d.now) {
			d.skip(missed, time.Time{}, ScheduleEdited, "the schedule was edited since, and only later times count")
		}
		d.settle(d.now.Truncate(time.Second))
	}
	status.Timetable, status.Promised = d.policy.Timetable, time.Time{}
}

func (d *decision) settle(through time.Time) {
	if through.After(d.status.Through) {
		d.status.Through = through.UTC()
	}
	if reached(d.status.Promised, through) {
		d.status.Promised = time.Time{}
	}
}

// serve starts the run of the latest due time, if there is one and nothing is in its way.
func (d *decision) serve() (Plan, bool) {
	times := d.times()
	first := times.Next(d.status.Through)
	if !reached(first, d.now) {
		return Plan{}, true
	}
	if d.Results.Tried(ReleaseRun) {
		d.status.Ready, d.wakeAt = d.stored.Ready, d.now // A reconcile releases one run.
		return Plan{}, true
	}
	due := cmp.Or(d.begun(), latest(times, d.status.Through, d.now))
	if limit := d.policy.StartingDeadline; limit != nil {
		if d.now.Truncate(time.Second).After(due.Add(*limit)) {
			d.skipThrough(first, due, "spec.startingDeadlineSeconds has passed")
			return Plan{}, true
		}
		d.wakeAt = due.Add(*limit).Add(time.Second)
	}
	if first.Before(due) {
		d.skipThrough(first, latest(times, d.status.Through, due.Add(-time.Second)), "a later one is due")
	}
	return d.start(due)
}

func (d *decision) start(due time.Time) (Plan, bool) {
	name := d.policy.RunName(due)
	at := slices.IndexFunc(d.Runs, func(run Run) bool { return run.Owned && run.Name == name })
	// A run that is confirmed has lost its record, as with a status from a backup.
	if d.blocked() && (at < 0 || d.unrecorded(d.Runs[at])) {
		earlier := d.active()
		d.ready(true, AwaitingEarlierRun, "The run of "+format(due)+" waits until "+earlier[0].Name+" has ended.")
		if d.policy.Concurrency == Replace {
			d.replaced = slices.DeleteFunc(earlier, func(run Run) bool { return run.Unguarded })
		}
		return Plan{}, true
	}
	// The cache may lack a run that has not ended.
	if !d.Results.Tried(ConfirmRuns) {
		return d.ask(ConfirmRuns), false
	}
	if at < 0 {
		if !d.Results.Tried(CreateRun) {
			return Plan{Status: d.stored, Action: CreateRun, Due: due}, false
		}
		d.fail(d.Results[CreateRun])
		return Plan{}, true
	}
	run := d.Runs[at]
	d.status.Last = Record{Due: due.UTC(), Name: run.Name, UID: run.UID}
	d.settle(due)
	if _, drifts := d.drifting(); drifts {
		d.settle(d.now.Truncate(time.Second))
	}
	if d.policy.PrunesAtStart {
		d.status.LastStart = d.now.UTC().Truncate(time.Second)
	}
	d.events = append(d.events, plan.Event{Reason: RunCreated, Message: "Created " + run.Name + " for " + format(due) + "."})
	next := d.finish()
	if run.Unconfirmed {
		next.Action, next.Runs = ReleaseRun, []Run{run}
	}
	return next, false
}

// skipThrough passes over due times, for whatever held the schedule up when its status was last saved.
func (d *decision) skipThrough(first, last time.Time, why string) {
	reason, cause := d.stored.Ready.Reason, ""
	switch reason {
	case Suspended:
		cause = "the schedule was suspended"
	case plan.InvalidSpec:
		cause = "the spec was invalid"
	case AwaitingEarlierRun:
		cause = "an earlier run had not ended"
	case RequestFailed:
		cause = "a request had failed"
	default:
		reason, cause = OperatorLate, "the operator was down or late, or its clock was set"
	}
	d.skip(first, last, reason, cause+", and "+why)
	d.settle(last)
}

func (d *decision) skip(first, last time.Time, reason, cause string) {
	times := "The run of " + format(first) + " was"
	if last.After(first) {
		times = "The runs of " + format(first) + " to " + format(last) + " were"
	}
	d.status.Skipped = Skip{From: first.UTC(), Reason: reason, Message: times + " skipped: " + cause + "."}
	d.events = append(d.events, plan.Event{Warning: true, Reason: RunSkipped, Message: d.status.Skipped.Message})
}

func (d *decision) fail(err error) {
	d.retry = errors.Join(d.retry, err)
	if errors.Is(err, plan.ErrConflict) {
		d.status.Ready = d.stored.Ready
		return
	}
	d.events = append(d.events, plan.FailureEvents(RequestFailed, err)...)
	d.ready(false, RequestFailed, err.Error())
}

func (d *decision) ready(holds bool, reason, message string) {
	since := d.stored.Ready.Since
	if since.IsZero() || d.stored.Ready.True != holds {
		since = d.now.UTC().Truncate(time.Second)
	}
	d.status.Ready = lifecycle.Condition{Type: lifecycle.ConditionReady, True: holds, Reason: reason, Message: lifecycle.ClipMessage(message), Since: since}
}

func (d *decision) finish() Plan {
	d.describeRuns()
	d.status.Next, d.status.ObservedGeneration = time.Time{}, d.policy.Generation
	if (d.scheduled() || d.policy.Portable) && d.policy.Times != nil && !d.status.Through.IsZero() {
		d.status.Next = d.times().Next(d.status.Through).UTC()
	}
	if d.scheduled() {
		upcoming := d.status.Next
		if reached(upcoming, d.now) {
			upcoming = d.times().Next(d.now)
		}
		d.wakeAt = plan.Earliest(d.wakeAt, plan.Earliest(upcoming, d.now.Add(clockCheck)))
	}
	// Its defaults may become readable, and that wakes nobody.
	if d.policy.Invalid != "" {
		d.wakeAt = plan.Earliest(d.wakeAt, d.now.Add(clockCheck))
	}
	if d.stored.ObservedGeneration < d.policy.Generation {
		if d.policy.Invalid != "" {
			d.events = append(d.events, plan.Event{Warning: true, Reason: plan.InvalidSpec, Message: d.policy.Invalid})
		} else if len(d.policy.Warnings) > 0 {
			d.events = append(d.events, plan.Event{Warning: true, Reason: plan.SpecWarning, Message: strings.Join(d.policy.Warnings, "\n")})
		}
	}
	next := Plan{Status: d.status, Save: !reflect.DeepEqual(d.status, d.stored), Events: d.events, WakeAt: d.wakeAt, Retry: d.retry}
	if err := d.Results[DeleteRuns]; err != nil {
		next.Events, next.Retry = append(next.Events, plan.FailureEvents(plan.CleanupError, err)...), errors.Join(d.retry, err)
	}
	if replaced := deletable(d.replaced); d.Results.Done(DeleteRuns) && len(replaced) > 0 {
		next.Events = append(next.Events, plan.Event{Reason: RunReplaced, Message: "Deleted " + replaced[0].Name + " to make way for the next run."})
	}
	if unwanted := d.unwanted(); len(unwanted) > 0 && !d.Results.Tried(DeleteRuns) {
		next.Action, next.Runs = DeleteRuns, unwanted
	}
	return next
}

func format(at time.Time) string { return at.UTC().Format(time.RFC3339) }
