package chaos_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// creates reports whether a call makes pods or what runs them.
func creates(call memory.Call) bool {
	return slices.Contains([]string{"Drivers.Launch", "Clusters.Apply"}, call.Method)
}

// brewFaults makes calls fail at random, and lets users act between two calls.
func (r *run) brewFaults() {
	rate := pick(r, 0, 0.02, 0.1, 0.3)
	r.Inject(func(call memory.Call) memory.Fault {
		if r.calm {
			return memory.Fault{}
		}
		if call.Write && r.chance(rate/4) {
			r.meddle(call.Ref)
		}
		if !r.chance(rate) || call.Cached && r.chance(0.8) {
			return memory.Fault{}
		}
		fault := r.fault(call)
		r.excuse(call, fault)
		return fault
	})
	// These outlast the storm: neither a missing permission nor a full ResourceQuota must hold quota.
	if r.chance(0.4) {
		part := pick(r, companions...)
		r.Refuse(plan.ErrDenied, memory.Forever, func(call memory.Call) bool { return call.Part == part })
	}
	if r.chance(0.2) {
		from := pick(r, 0, r.upTo(stormLength))
		r.Refuse(plan.ErrRefused, from+pick(r, r.upTo(time.Minute), r.upTo(20*time.Minute), memory.Forever), func(call memory.Call) bool {
			return creates(call) && r.Elapsed() >= from
		})
	}
}

// excuse notes the faults that the rules give way to.
func (r *run) excuse(call memory.Call, fault memory.Fault) {
	forbiddenRelease := call.Write && (strings.HasPrefix(call.Method, "Quota.") || call.Method == "Gatekeeper.ReleaseExtensions") && !r.Queueing() && errors.Is(fault.Err, plan.ErrDenied)
	if forbiddenRelease || (call.Method == "Quota.Request" || call.Method == "Gatekeeper.ChangeExtensions") && fault.When == memory.Late {
		r.mayLeakClaim[call.Ref] = true
	}
	if (call.Method == "Drivers.AbandonLaunch" || call.Method == "Drivers.Withdraw") && plan.Declined(fault.Err) || call.Method == "Drivers.Expose" && fault.When == memory.Late {
		r.mayLeakObjects[call.Ref] = true
	}
}

// switchQueueing turns queueing off under some workloads, and watches what is asked of the queue then.
func (r *run) switchQueueing() {
	if !r.Queueing() || !r.chance(0.2) {
		return
	}
	r.After(r.upTo(stormLength/2), func() { r.SetQueueing(false) })
	queued := map[memory.Ref]bool{}
	r.Inject(func(call memory.Call) memory.Fault {
		queued[call.Ref] = queued[call.Ref] || r.Inspect(call.Ref).Resource.Status.Queue != ""
		switch method, ofQueue := strings.CutPrefix(call.Method, "Quota."); {
		case !ofQueue || r.Queueing() || slices.Contains([]string{"Claimant", "NamedPods", "ReleaseOrphan", "OrphanedExtensions", "ReleaseOrphanedExtensions"}, method):
		case !queued[call.Ref] || !slices.Contains([]string{"Claim", "Finish", "Release"}, method):
			r.Failf(call.Ref, "with queueing off, it calls %s", call.Method)
		}
		return memory.Fault{}
	})
}

// leaked reports whether a claim is beyond the operator's reach: queueing is off, and the status no longer leads to it.
func (r *run) leaked(ref memory.Ref, s memory.Snapshot) bool {
	return !r.Queueing() && r.mayLeakClaim[ref] && (s.Resource.Status.Queue == "" || s.Resource.Status.Ended(ref.Kind))
}

func (r *run) fault(call memory.Call) memory.Fault {
	when := pick(r, memory.Before, memory.Midway, memory.After)
	switch r.dice.IntN(8) {
	case 0:
		return memory.Fault{Crash: true, When: when}
	case 1:
		return memory.Fault{Err: fmt.Errorf("403: %w", plan.ErrDenied), When: min(when, memory.Midway)}
	case 2:
		return memory.Fault{Err: fmt.Errorf("409: %w", plan.ErrConflict), When: min(when, memory.Midway)}
	case 3:
		return memory.Fault{Err: fmt.Errorf("%d: %w", pick(r, 429, 500), plan.ErrTransient), When: when}
	case 4:
		if creates(call) {
			return memory.Fault{Err: fmt.Errorf("422: %w", plan.ErrRejected), When: when}
		}
	case 5:
		return memory.Fault{Err: fmt.Errorf("403: %w", plan.ErrRefused), When: min(when, memory.Midway)}
	case 6:
		if left := stormLength - r.Elapsed(); call.Write {
			r.paused = true
			return memory.Fault{Crash: true, When: memory.Late, Delay: r.upTo(min(pick(r, time.Minute, 20*time.Minute), left))}
		}
	}
	return memory.Fault{Err: fmt.Errorf("timeout: %w", plan.ErrUnreachable), When: when}
}
