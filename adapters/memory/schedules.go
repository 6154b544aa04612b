package memory

import (
	"context"
	"fmt"
	"time"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/schedule"
	"github.com/firesteel-operator/firesteel/ports"
)

const scheduleKind lifecycle.Kind = "SparkSchedule"

// Template is what each run of a schedule is made from.
type Template struct {
	Policy application.Policy
	Script Script
	// Created is told of each run. Optional.
	Created func(Ref)
}

type scheduled struct {
	// work is in no list of the World's, and serves only to be woken.
	work     *slot
	stored   feed[scheduleRecord]
	template Template
	runs     []*slot
}

type scheduleRecord struct {
	ports.Schedule
	policy schedule.Policy
}

// CreateSchedule stores a new schedule, unless the name is taken. The World keeps the policy's Name, CreatedAt and Generation itself.
func (w *World) CreateSchedule(key ports.Key, policy schedule.Policy, template Template) bool {
	if w.scheduleOf(key) != nil {
		return false
	}
	s := &scheduled{work: &slot{ref: Ref{scheduleKind, key}}, template: template}
	w.schedules = append(w.schedules, s)
	policy.Name, policy.CreatedAt, policy.Generation = key.Name, w.stamp(), 1
	w.writeSchedule(s, scheduleRecord{ports.Schedule{Key: key, UID: "uid-" + w.nextID()}, policy}, false)
	return true
}

// EditSchedule changes a schedule's spec.
func (w *World) EditSchedule(key ports.Key, edit func(*schedule.Policy)) bool {
	s := w.scheduleOf(key)
	if s != nil {
		next := s.stored.live
		edit(&next.policy)
		next.policy.Generation++
		w.writeSchedule(s, next, false)
	}
	return s != nil
}

// ScheduleStatus returns what is truly stored.
func (w *World) ScheduleStatus(key ports.Key) schedule.Status {
	if s := w.scheduleOf(key); s != nil {
		return s.stored.live.Status
	}
	return schedule.Status{}
}

// HandOverSchedule leaves of a schedule's status what another controller would have stored.
func (w *World) HandOverSchedule(key ports.Key) {
	if s := w.scheduleOf(key); s != nil {
		next := s.stored.live
		next.Status = schedule.Status{Next: next.Status.Next, Last: schedule.Record{Name: next.Status.Last.Name}, LastStart: next.Status.LastStart}
		w.writeSchedule(s, next, false)
	}
}

// SetScheduleClock puts the clock that schedules are read by ahead of the World's, or behind it.
func (w *World) SetScheduleClock(ahead time.Duration) { w.scheduleClock = ahead }

func (w *World) scheduleOf(key ports.Key) *scheduled {
	for _, s := range w.schedules {
		if s.work.ref.Key == key {
			return s
		}
	}
	return nil
}

func (w *World) writeSchedule(s *scheduled, next scheduleRecord, own bool) {
	next.Version = w.nextID()
	s.stored.send(w, s.work, next, own)
}

// Schedules returns the port to the schedules and their runs.
func (w *World) Schedules() ports.Schedules { return schedules{w} }

type schedules struct{ w *World }

// Now is the schedules' clock.
func (p schedules) Now() time.Time { return p.w.Now().Add(p.w.scheduleClock) }

// scheduleLoop turns the times that it asks for back into the World's, as a timer would.
type scheduleLoop struct {
	reconciler
	w *World
}

func (l scheduleLoop) Reconcile(ctx context.Context, key ports.Key) (time.Time, error) {
	wakeAt, err := l.reconciler.Reconcile(ctx, key)
	if !wakeAt.IsZero() {
		wakeAt = wakeAt.Add(-l.w.scheduleClock)
	}
	return wakeAt, err
}

func scheduleCall(method string, key ports.Key, write bool) Call {
	return Call{Method: "Schedules." + method, Ref: Ref{scheduleKind, key}, Write: write}
}

func (p schedules) Get(_ context.Context, key ports.Key) (ports.Schedule, schedule.Policy, bool, error) {
	var cached scheduleRecord
	if s := p.w.scheduleOf(key); s != nil {
		cached = s.stored.cached
	}
	return cached.Schedule, cached.policy, cached.UID != "", nil
}

func (p schedules) Verify(_ context.Context, stored ports.Schedule) error {
	return p.w.read(scheduleCall("Verify", stored.Key, false), func() error {
		if p.w.scheduleOf(stored.Key).stored.live.Version != stored.Version {
			return errChanged
		}
		return nil
	})
}

func (p schedules) SaveStatus(_ context.Context, stored ports.Schedule, status schedule.Status) (version string, err error) {
	s := p.w.scheduleOf(stored.Key)
	err = p.w.call(scheduleCall("SaveStatus", stored.Key, true), func() error {
		next := s.stored.live
		if next.Version != stored.Version {
			return errChanged
		}
		next.Status = status
		p.w.writeSchedule(s, next, true)
		version = s.stored.live.Version
		p.w.emit(Change{Ref: s.work.ref, Subject: OfStatus, Verb: "saved", Detail: status.Ready.Reason + " " + status.Last.Name})
		return nil
	})
	return version, err
}

func (p schedules) Runs(_ context.Context, stored ports.Schedule, freshness ports.Freshness) (runs []schedule.Run, err error) {
	call := scheduleCall("Runs", stored.Key, false)
	call.Cached = freshness == ports.Cached
	err = p.w.read(call, func() error {
		for _, s := range p.w.scheduleOf(stored.Key).runs {
			if r := s.stored.read(freshness); r != nil {
				runs = append(runs, r.asRun())
			}
		}
		return nil
	})
	return runs, err
}

func (r *record) asRun() schedule.Run {
	run := schedule.Run{
		Name: r.resource.Key.Name, UID: r.resource.UID, Version: r.resource.Version, CreatedAt: r.policy.CreatedAt,
		Owned: true, Due: r.owner.slot.due, Unconfirmed: r.policy.Unconfirmed, Deleting: r.policy.Deleting,
	}
	if status := r.resource.Status; status.Ended(lifecycle.Application) {
		run.EndedAt, run.Succeeded = status.Current().At, status.Verdict() == lifecycle.Succeeded
	}
	return run
}

func (p schedules) CreateRun(_ context.Context, stored ports.Schedule, due time.Time) (run schedule.Run, err error) {
	s := p.w.scheduleOf(stored.Key)
	ref := Application(stored.Key.Namespace, s.stored.live.policy.RunName(due))
	err = p.w.call(scheduleCall("CreateRun", stored.Key, true), func() error {
		policy := s.template.Policy
		if policy.Scheduled, policy.Unconfirmed = true, true; !p.w.create(ref, &policy, s.template.Script) {
			return fmt.Errorf("%w: %s exists", plan.ErrRefused, ref.Key.Name)
		}
		created := p.w.slotOf(ref)
		if created.schedule == nil {
			created.schedule, created.due, s.runs = s.work, due, append(s.runs, created)
		}
		if p.w.wake(s.work); s.template.Created != nil {
			s.template.Created(ref)
		}
		run = created.stored.live.asRun()
		return nil
	})
	return run, err
}

// onRun acts on a run that is still there.
func (p schedules) onRun(method string, stored ports.Schedule, run schedule.Run, act func(*record)) error {
	return p.w.call(scheduleCall(method, stored.Key, true), func() error {
		if r := p.w.current(Application(stored.Key.Namespace, run.Name)); r != nil && r.resource.UID == run.UID {
			act(r)
		}
		return nil
	})
}

func (p schedules) ReleaseRun(_ context.Context, stored ports.Schedule, run schedule.Run) error {
	return p.onRun("ReleaseRun", stored, run, func(r *record) {
		if policy := *r.policy; policy.Unconfirmed {
			policy.Unconfirmed = false
			p.w.write(r.owner, &policy, r.resource.Status, false)
			p.w.note(r.owner, OfResource, "edited", "confirmed")
		}
	})
}

func (p schedules) DeleteRun(_ context.Context, stored ports.Schedule, run schedule.Run) error {
	return p.onRun("DeleteRun", stored, run, func(r *record) {
		if !run.Unconfirmed && run.EndedAt.IsZero() || r.resource.Version == run.Version {
			p.w.Delete(r.owner.slot.ref)
		}
	})
}
