package engine

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/workload"
)

// A pace plays a job whose quota is elastic, or that may be admitted in part. It asks for executors as its steps say,
// and advances at the speed of the share that it gets. Otherwise a queue could look short of nothing while its jobs crawl.
type pace struct {
	world *memory.World
	job   *workload.Job
	// granted caps the executors of a job that accepts partial admission.
	granted int32

	leader string
	run    workload.Run
	// scripted is unset once the job repeats its last run.
	scripted bool
	// progress is how much of the run was done at the time since, and step the index of the next step.
	progress, since time.Duration
	step            int
	wanted          int32
	speed           float64
	// lost is the time by which waiting for slots has held the job up, over all its runs.
	lost time.Duration

	// due is when the progress reaches goal, or zero if it never does.
	due, goal time.Duration
	stale     bool
}

// podsChanged looks again once the operator has had its turn. An observer may not act on the world.
func (p *pace) podsChanged() {
	if !p.stale {
		p.stale = true
		p.world.After(0, p.update)
	}
}

// settle books the time up to now.
func (p *pace) settle(now time.Duration) {
	if elapsed := now - p.since; p.leader != "" && elapsed > 0 {
		lost := time.Duration(float64(elapsed) * (1 - p.speed))
		p.progress, p.lost = p.progress+elapsed-lost, p.lost+lost
		if now == p.due {
			p.progress = p.goal // Rounding must not leave a remainder.
		}
	}
	p.since = now
}

func (p *pace) update() {
	now := p.world.Elapsed()
	p.stale = false
	p.settle(now)
	activity := p.world.Activity(p.job.Ref)
	if activity.Leader != p.leader {
		p.begin(activity)
	}
	if p.leader == "" {
		return
	}
	if p.progress >= p.run.Duration {
		p.world.FinishRun(p.job.Ref)
		return
	}
	wanted := p.wanted
	for ; p.step < len(p.run.Steps) && p.run.Steps[p.step].At <= p.progress; p.step++ {
		wanted = p.run.Steps[p.step].Executors
	}
	allowed := min(wanted, cmp.Or(p.granted, wanted))
	if wanted != p.wanted {
		p.wanted = wanted
		p.world.Want(p.job.Ref, allowed)
		p.podsChanged()
		return
	}
	p.speed = max(0, 1-float64(activity.Gated+wanted-allowed)/float64(max(wanted, 1)))
	p.wakeAtGoal(now)
}

func (p *pace) begin(activity memory.Activity) {
	launched := slices.DeleteFunc(slices.Clone(p.job.Runs), func(run workload.Run) bool { return run.Rejection != "" })
	p.leader, p.progress, p.step, p.wanted, p.due = activity.Leader, 0, 0, -1, 0
	if p.leader == "" {
		return
	}
	p.run, p.scripted = launched[min(activity.Run, len(launched)-1)], activity.Run < len(launched)
	if p.job.Serves() {
		p.run.Duration = memory.Forever // It is deleted by the clock.
	}
	if len(p.run.Steps) == 0 {
		p.run.Steps = []workload.Step{{Executors: p.job.Flexible().Count}}
	}
}

func (p *pace) wakeAtGoal(now time.Duration) {
	if p.goal = p.run.Duration; p.step < len(p.run.Steps) {
		p.goal = min(p.goal, p.run.Steps[p.step].At)
	}
	left := float64(p.goal-p.progress) / p.speed
	if p.goal == memory.Forever || left >= float64(memory.Forever) {
		p.due = 0
		return
	}
	if due := now + max(1, time.Duration(math.Round(left))); due != p.due {
		p.due = due
		p.world.After(due-now, func() {
			if p.due == due {
				p.update()
			}
		})
	}
}

// slowedUntil returns when a job that is short of executors next gets somewhere, or else zero.
func (p *pace) slowedUntil() time.Duration {
	if p.scripted && p.speed < 1 {
		return p.due
	}
	return 0
}
