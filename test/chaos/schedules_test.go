package chaos_test

import (
	"context"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/schedule"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/internal/story"
)

// A seed here runs a dozen jobs, so there are fewer of them.
func TestSchedulesRunEachDueTimeAtMostOnce(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+max(*seeds/10, 1); seed++ {
		if playSchedule(seed, false).First != nil {
			t.Fatalf("seed %d (make chaos SEED=%d SEEDS=1): %s", seed, seed, playSchedule(seed, true).Report())
		}
	}
}

var nightly = memory.Ref{Kind: "SparkSchedule", Key: ports.Key{Namespace: "jobs", Name: "nightly"}}

type scheduled struct {
	*run
	policy schedule.Policy
	// skips holds each report of skipped times that was stored.
	skips map[schedule.Skip]bool
	// announced holds each next time that was stored.
	announced map[time.Time]bool
	// flawless is set if no request fails or is late.
	flawless bool
	// removed holds the runs that a user deleted.
	removed map[memory.Ref]bool
}

func playSchedule(seed uint64, transcript bool) *run {
	r := &run{dice: rand.New(rand.NewPCG(seed, 2)), mayLeakClaim: map[memory.Ref]bool{}, mayLeakObjects: map[memory.Ref]bool{}}
	lag := pick(r, 0, time.Second, 20*time.Second, 5*time.Minute)
	r.Stage = story.NewStage(memory.Options{
		Transcript: transcript, RestartDelay: r.upTo(pick(r, 10*time.Second, 10*time.Minute)),
		CacheLag: func() time.Duration {
			if r.calm {
				return 0
			}
			return r.upTo(pick(r, 0, lag))
		},
	}, 0)
	s := &scheduled{run: r, skips: map[schedule.Skip]bool{}, announced: map[time.Time]bool{}, removed: map[memory.Ref]bool{}, policy: schedule.Policy{
		Times: schedule.Every{Origin: r.Now(), Period: pick(r, 2*time.Minute, 5*time.Minute)}, Concurrency: pick(r, "", schedule.Allow, schedule.Replace),
		StartingDeadline: pick(r, nil, nil, new(time.Minute)), KeepSucceeded: pick(r, 0, 3), KeepFailed: pick(r, 0, 1),
		Name: nightly.Key.Name, NameUnit: pick(r, 0, time.Nanosecond, time.Minute),
		Drifts: r.chance(0.4), CountsOnceScheduled: r.chance(0.4), PrunesAtStart: r.chance(0.4), Portable: r.chance(0.5),
	}}
	if s.policy.Portable {
		s.policy.StartingDeadline = nil
	}
	r.CreateSchedule(nightly.Key, s.policy, s.template())
	rate := pick(r, 0, 0.05, 0.2)
	s.flawless = rate == 0
	r.Inject(func(call memory.Call) memory.Fault {
		s.noteStatus()
		if r.calm || call.Ref != nightly || call.Cached || !r.chance(rate) {
			return memory.Fault{}
		}
		return r.fault(call)
	})
	for range r.dice.IntN(8) {
		r.After(r.upTo(stormLength), s.meddle)
	}
	s.watch()
	r.RunFor(stormLength)
	s.settle()
	return r
}

func (s *scheduled) template() memory.Template {
	r, policy := s.run, application.DefaultPolicy()
	policy.Demand.PodSets = []quota.PodSet{{Name: quota.Driver, Count: 1}}
	if r.chance(0.4) {
		story.AsKubeflow(&policy)
		policy.Digest, policy.Timeouts.DriverStart = "template", 5*time.Minute
	}
	policy.Retention.Resource = pick(r, nil, new(time.Duration(0)))
	job := memory.Run{Duration: r.upTo(pick(r, 5*time.Second, 8*time.Minute)), ExitCode: pick[int32](r, 0, 1)}
	if r.chance(0.2) {
		job.Stall, policy.Timeouts.DriverReady = memory.DriverUnready, time.Minute
		if policy.Retention.When != application.RetainLast {
			policy.Retention.When = application.RetainOnFailure
		}
	}
	return memory.Template{
		Policy: policy, Script: memory.Script{StartDelay: time.Second, StopDelay: r.upTo(40 * time.Second), Runs: []memory.Run{job}},
		Created: func(ref memory.Ref) {
			if r.Expect(ref, policy); !slices.Contains(r.refs, ref) {
				r.refs = append(r.refs, ref)
			}
		},
	}
}

func (s *scheduled) meddle() {
	r := s.run
	edit := func(change func(*schedule.Policy)) { r.EditSchedule(nightly.Key, change) }
	switch r.dice.IntN(6) {
	case 0:
		edit(func(p *schedule.Policy) { p.Suspend = true })
		r.After(r.upTo(10*time.Minute), func() { edit(func(p *schedule.Policy) { p.Suspend = false }) })
	case 1:
		edit(func(p *schedule.Policy) { p.Invalid = "the template is wrong" })
		r.After(r.upTo(10*time.Minute), func() { edit(func(p *schedule.Policy) { p.Invalid = "" }) })
	case 2:
		r.SetScheduleClock(r.upTo(20*time.Minute) - 10*time.Minute)
	case 3:
		if len(r.refs) > 0 {
			last := r.refs[len(r.refs)-1]
			s.removed[last] = true
			r.Delete(last)
		}
	case 4:
		// A request that is late would outlive its operator.
		if s.policy.Portable && s.flawless && !s.anyUnconfirmed() {
			s.noteStatus()
			r.Crash()
			r.HandOverSchedule(nightly.Key)
		}
	default:
		r.Crash()
	}
}

func (s *scheduled) anyUnconfirmed() bool {
	runs, _ := s.Schedules().Runs(context.Background(), ports.Schedule{Key: nightly.Key}, ports.Live)
	return slices.ContainsFunc(runs, func(run schedule.Run) bool { return run.Unconfirmed })
}

func (s *scheduled) noteStatus() {
	status := s.ScheduleStatus(nightly.Key)
	if s.skips[status.Skipped] = true; !status.Next.IsZero() {
		s.announced[status.Next] = true
	}
}

// dueTimes returns those that are settled. An interval that drifts has only the ones that were announced.
func (s *scheduled) dueTimes(through time.Time) (times []time.Time) {
	announced := slices.SortedFunc(maps.Keys(s.announced), time.Time.Compare)
	if s.policy.Drifts {
		return slices.DeleteFunc(announced, through.Before)
	}
	due := s.policy.Times.Next(time.Time{})
	if s.policy.CountsOnceScheduled {
		due = announced[0]
	}
	for ; !due.After(through); due = s.policy.Times.Next(due) {
		times = append(times, due)
	}
	return times
}

// launches counts the drivers that a due time has had, under however many resources.
func (s *scheduled) launches(ref memory.Ref) (count int, running bool) {
	for _, each := range s.Namesakes(ref) {
		count += each.Launches
		running = running || slices.ContainsFunc(each.Pods, s.live)
	}
	return count, running
}

func (s *scheduled) watch() {
	running := 0
	for _, ref := range s.refs {
		launches, runs := s.launches(ref)
		if launches > 1 {
			s.Failf(ref, "a due time runs a second time")
		}
		if runs {
			if running++; running > 1 && s.policy.Concurrency != schedule.Allow {
				s.Failf(ref, "it runs beside an earlier run")
			}
		}
	}
	if !s.calm {
		s.After(5*time.Second, s.watch)
	}
}

var skippedTimes = regexp.MustCompile(`\d{4}-\S+Z`)

func (s *scheduled) skipped(due time.Time) bool {
	text := due.Format(time.RFC3339)
	for skip := range s.skips {
		if times := skippedTimes.FindAllString(skip.Message, -1); len(times) > 0 && times[0] <= text && text <= times[len(times)-1] {
			return true
		}
	}
	return false
}

// settle wants the schedule to go on, each due time to be accounted for, and then rest.
func (s *scheduled) settle() {
	r := s.run
	r.calm = true
	r.SetScheduleClock(0)
	r.RunFor(30 * time.Minute)
	lag := 6 * time.Minute
	if s.policy.Drifts && s.policy.Concurrency == "" {
		lag = 15 * time.Minute // A late run answers a due time of a period ago, and the next waits for it, up to nine minutes.
	}
	if r.Now().Sub(r.ScheduleStatus(nightly.Key).Through) > lag {
		r.Failf(nightly, "it has fallen behind for good")
	}
	r.EditSchedule(nightly.Key, func(p *schedule.Policy) { p.Suspend = true })
	r.RunFor(15 * time.Minute)
	s.watch()
	s.noteStatus()

	status := r.ScheduleStatus(nightly.Key)
	if s.policy.Portable && (s.anyUnconfirmed() || !status.Next.After(status.Through)) {
		r.Failf(nightly, "another controller would lose or repeat a time")
	}
	for _, due := range s.dueTimes(status.Through) {
		ref := memory.Application("jobs", s.policy.RunName(due))
		launches, _ := s.launches(ref)
		replaced := s.policy.Concurrency == schedule.Replace && slices.Contains(r.refs, ref)
		if skipped := s.skipped(due); launches == 0 && !skipped && !s.removed[ref] && !replaced {
			r.Failf(ref, "a due time neither ran nor was reported as skipped")
		} else if launches > 0 && skipped {
			r.Failf(ref, "it ran, but was reported as skipped")
		}
	}
	kept := slices.DeleteFunc(slices.Clone(r.refs), func(ref memory.Ref) bool { return !r.Inspect(ref).Exists })
	ended := slices.DeleteFunc(kept, func(ref memory.Ref) bool { return r.Inspect(ref).Resource.Status.Outcome == "" })
	if s.policy.PrunesAtStart {
		ended = slices.DeleteFunc(ended, func(ref memory.Ref) bool {
			return ref.Key.Name == status.Last.Name || r.Inspect(ref).Resource.Status.Current().At.After(status.LastStart)
		})
	}
	if len(status.Active) > 0 || len(ended) > max(s.policy.KeepSucceeded, s.policy.KeepFailed) {
		r.Failf(nightly, "it keeps %d runs that have ended, and lists %v as active", len(ended), status.Active)
	}
	writes := r.Writes()
	if r.RunFor(time.Hour); r.Writes() != writes {
		r.Failf(nightly, "writes never cease")
	}
}
