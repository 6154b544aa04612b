package application

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/internal/pass"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
	"github.com/firesteel-operator/firesteel/domain/restart"
)

// minPoll keeps a polling period of zero from becoming a busy loop.
const minPoll = 100 * time.Millisecond

type decision struct {
	pass.Round
	policy   Policy
	launched lifecycle.Driver
}

// Decide returns the next round of a pass over an application. It does no I/O
// and changes none of its arguments.
func Decide(policy Policy, status lifecycle.Status, observed Observed, now time.Time) plan.Plan {
	d := decision{policy: policy, launched: observed.Launched, Round: pass.Begin(pass.Input{
		Kind: lifecycle.Application, Spec: policy.Spec, Settings: policy.Settings, Stored: status,
		Results: observed.Results, Remains: release.Remains{Pods: observed.Pods},
		Claim: observed.Claim, Placement: observed.Placement,
		Poll: max(policy.Timeouts.TerminationPoll, minPoll), Now: now,
	})}
	if policy.Deleting {
		return d.Deletion(d.order())
	}
	if d.State().Terminal() {
		return d.ended()
	}
	if next, ok := d.Prepare(); !ok {
		return next
	}
	switch state := d.State(); {
	case state.Waiting():
		return d.waiting()
	case state.Running():
		return d.running()
	case state == lifecycle.Suspended:
		return d.suspended()
	case state.Stopping():
		return d.stopping()
	default:
		return d.Reject(lifecycle.Failed, "The stored state \""+string(state)+"\" is unknown.")
	}
}

func (d *decision) order() release.Order {
	return release.Order{StuckAfter: d.policy.Timeouts.ForceTermination}
}

func (d *decision) suspended() plan.Plan {
	if next, ok := d.Suspended(d.order(), nil); !ok {
		return next
	}
	return d.Resume(restart.Resumed(d.Status.Attempt))
}

// driver finds this attempt's driver. Once it is recorded, only that very pod
// will do.
func (d *decision) driver() (lifecycle.Pod, bool) {
	recorded := d.Status.Driver.UID
	for _, pod := range d.Remains.Pods {
		if pod.Role == quota.Driver && pod.Attempt == d.Status.Attempt.ID &&
			(d.State().Waiting() || recorded == "" || pod.UID == recorded) {
			return pod, true
		}
	}
	return lifecycle.Pod{}, false
}
