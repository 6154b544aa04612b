package reconcile

import (
	"fmt"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/release"
	"github.com/firesteel-operator/firesteel/domain/slots"
)

const (
	// slotsPeriod is the least time between two writes of the counts, and so how long a free slot
	// waits for a replacement pod.
	slotsPeriod = 5 * time.Second
	// growthPause follows an extension that the queue took back for anything but a preemption.
	growthPause = 2 * time.Minute
)

// reserve turns the spec's demand into what is asked of the queue. What runs stays as it was launched.
func (r *Round) reserve() {
	gates, grows := r.Settings.Gating, r.Settings.Growth
	// An extension on a worker would be unknown to the manager's quota, and so would a larger partial grant.
	if r.Spec.Managed || r.Spec.Copy {
		grows = false
		r.Spec.Demand = r.Spec.Demand.Whole()
	}
	if r.State().Running() {
		set, _ := r.gatedSet()
		gates, grows = set.Gated, set.Grows
	}
	r.Spec.Demand = r.Spec.Demand.Reserving(gates, grows)
}

func (r *Round) gatedSet() (quota.PodSetPlacement, bool) {
	if r.Status.Launch == nil {
		return quota.PodSetPlacement{}, false
	}
	return r.Status.Launch.Placement.Gated()
}

// mayHaveExtensions does not trust the cache about an attempt that could grow.
func (r *Round) mayHaveExtensions() bool {
	set, _ := r.gatedSet()
	return len(r.Claim.Extensions) > 0 || set.Grows && (r.Queued() || r.owesRelease())
}

// TendSlots lets running pods through their gate, and has the extensions follow them.
// The order says when a pod is stuck. No failure here stops the resource.
func (r *Round) TendSlots(order release.Order, why plan.Explanation) (Next, bool) {
	set, gated := r.gatedSet()
	if !r.Queued() || !gated && len(r.Claim.Extensions) == 0 {
		r.Status.Slots = lifecycle.Slots{}
		r.noteStarvation()
		// A late request can bring an extension to an attempt that has no queue.
		mayHave := set.Grows && r.owesRelease() || len(r.Claim.Extensions) > 0
		if next, ok := r.liftGates(why); !ok || !mayHave {
			return next, ok
		}
		return r.releaseUnused(set, order, why)
	}
	if r.ClaimErr() != nil || !r.Claim.Usable() {
		return Next{}, true
	}
	pods := r.livePods(set, order)
	grows := set.Grows && !r.pauseGrowth()
	stored := r.Stored.Slots
	shrinks := !set.Grows || r.State().Terminal() || stored.Admitted > stored.Used && !r.Now.Before(stored.At.Add(slotsPeriod))
	next := slots.Decide(slots.Facts{Claim: r.Claim, Set: set.Name, Pods: pods, Grows: grows, Shrinks: shrinks})

	// A cache that misses a patch shows a taken slot as free, and one that is behind a deleted claim as held.
	if next.Risky() {
		if next, ok := r.LookAtPods(true, plan.KueueSlotsFailed); !ok {
			return next, false
		}
		if !r.Results.Tried(plan.ConfirmClaim) {
			return r.Ask(plan.ConfirmClaim), false
		}
	}
	if stage := r.untriedSlotWork(next); len(stage) > 0 {
		return r.Do(why, stage...), false
	}
	r.reportSlotWork(next)
	r.noteStarvation()
	r.countSlots(set, next)
	return Next{}, true
}

// livePods returns those that hold or want a slot, and looks again when one may get stuck.
func (r *Round) livePods(set quota.PodSetPlacement, order release.Order) []lifecycle.Pod {
	pods := slices.DeleteFunc(slices.Clone(r.Remains.Pods), func(pod lifecycle.Pod) bool {
		return pod.Role != set.Name || pod.Quota == nil || pod.Ended() || order.Stuck(pod, r.Now)
	})
	r.WakeBy(order.NextStuck(pods))
	return pods
}

// releaseUnused gives each extension back after its last pod, once queueing was turned off.
func (r *Round) releaseUnused(set quota.PodSetPlacement, order release.Order, why plan.Explanation) (Next, bool) {
	if !r.Results.Tried(plan.ConfirmClaim) {
		return r.Ask(plan.ConfirmClaim), false
	}
	work := slots.ReleaseUnused(r.Claim.Extensions, r.livePods(set, order))
	if len(work.Changes) > 0 && r.ClaimErr() == nil {
		if next, ok := r.LookAtPods(true, plan.KueueSlotsFailed); !ok {
			return next, false
		}
		if stage := r.untriedSlotWork(work); len(stage) > 0 {
			return r.Do(why, stage...), false
		}
	}
	// The release at the attempt's end warns of a permission that is gone.
	for _, action := range []plan.Action{plan.ConfirmClaim, plan.ChangeExtensions} {
		if err := r.Results[action]; err != nil && !r.forbiddenForGood(action) {
			r.Note(plan.KueueSlotsFailed, err)
		}
	}
	return Next{}, true
}

// pauseGrowth keeps a job from asking at once for what has just failed. Retained pods never grow.
func (r *Round) pauseGrowth() bool {
	slots := &r.Status.Slots
	if !r.Now.Before(slots.PausedUntil) {
		slots.PausedUntil = time.Time{}
		if slices.ContainsFunc(r.Claim.Extensions, func(e quota.Extension) bool {
			return e.Revoked != "" && e.Revoked != quota.Preempted && e.Revoked != quota.Released
		}) {
			slots.PausedUntil = r.Now.Add(growthPause).Truncate(time.Second)
		}
	}
	if !r.State().Terminal() {
		r.WakeBy(slots.PausedUntil)
	}
	return r.State().Terminal() || !slots.PausedUntil.IsZero()
}

func (r *Round) untriedSlotWork(next slots.Plan) (stage plan.Stage) {
	add := func(action plan.Action, count int, pods []lifecycle.Pod) {
		if count > 0 && !r.Results.Tried(action) {
			stage = append(stage, plan.Effect{Action: action, Pods: pods, Slots: &next})
		}
	}
	evictions := next.Evictions()
	add(plan.AssignSlots, len(next.Assignments), nil)
	add(plan.EvictPods, len(evictions), evictions)
	add(plan.ChangeExtensions, len(next.Changes), nil)
	return stage
}

func (r *Round) reportSlotWork(next slots.Plan) {
	for _, action := range []plan.Action{plan.AssignSlots, plan.EvictPods, plan.ChangeExtensions} {
		if err := r.Results[action]; err != nil {
			r.Note(plan.KueueSlotsFailed, err)
		}
	}
	if !r.Results.Done(plan.EvictPods) {
		return
	}
	if len(next.Revoked) > 0 {
		r.Publish(plan.Event{Warning: true, Reason: plan.KueueGrowthRevoked, Message: "Kueue took back the quota of " + Names(next.Revoked) + ". The rest runs on."})
	}
	if len(next.Surplus) > 0 {
		r.Publish(plan.Event{Warning: true, Reason: plan.KueueQuotaExceeded, Message: "Deleted " + Names(next.Surplus) +
			", which ran beyond the reservation. Do not replace the executors' pod template or resize their pods at run time."})
	}
}

// countSlots stores the counts, but not more often than their period.
func (r *Round) countSlots(set quota.PodSetPlacement, next slots.Plan) {
	counts := lifecycle.SlotCounts{Wanted: next.Wanted, Admitted: next.Admitted, Used: next.Used}
	varies := set.Grows || r.Spec.Demand.Set(set.Name).Elastic
	if counts.Reason, counts.Message = r.whyPodsWait(set, next); !varies && counts.Reason == "" {
		counts = lifecycle.SlotCounts{} // A job of fixed size that stays within it costs no write.
	}
	stored := r.Status.Slots
	due := stored.At.Add(slotsPeriod)
	if r.State().Terminal() {
		return
	}
	if counts != stored.SlotCounts && !r.Now.Before(due) {
		r.Status.Slots.SlotCounts, r.Status.Slots.At = counts, r.Now.Truncate(time.Second)
		if due = r.Status.Slots.At.Add(slotsPeriod); counts.Reason != "" && counts.Reason != stored.Reason {
			r.Publish(plan.Event{Warning: counts.Reason == plan.KueueQuotaExceeded, Reason: counts.Reason, Message: counts.Message})
		}
	}
	spare := counts.Admitted > counts.Used && len(r.Claim.Extensions) > 0
	if (counts != r.Status.Slots.SlotCounts || spare) && r.Now.Before(due) {
		r.WakeBy(due)
	}
}

func (r *Round) whyPodsWait(set quota.PodSetPlacement, next slots.Plan) (reason, message string) {
	waiting := fmt.Sprintf("%d of %d %s pods wait for quota.", len(next.Waiting), next.Wanted, set.Name)
	switch {
	case len(next.Waiting) == 0:
	case !set.Grows && len(next.TooLarge) > 0:
		return plan.KueueQuotaExceeded, fmt.Sprintf("%s Pod %s requests %s, but each has only %s reserved. %s",
			waiting, next.TooLarge[0].Name, next.TooLarge[0].Quota.Requests, r.Claim.Slots[set.Name].Size, sizeInSpec)
	case !set.Grows && next.Wanted > next.Admitted:
		return plan.KueueQuotaExceeded, fmt.Sprintf("%s Only %d are reserved. Ask for them in the spec, not at run time.", waiting, next.Admitted)
	case set.Grows && !r.Status.Slots.PausedUntil.IsZero():
		return plan.KueueGrowthPending, waiting + " Kueue took back the last growth, so more is asked for at " + r.Status.Slots.PausedUntil.UTC().Format(time.RFC3339) + "."
	case set.Grows:
		for _, extension := range r.Claim.Extensions {
			if !extension.Admitted && extension.Revoked == "" && extension.Message != "" {
				return plan.KueueGrowthPending, waiting + " " + lifecycle.ClipMessage(extension.Message)
			}
		}
	}
	return "", ""
}

// liftGates frees pods that no slot will ever come for, as after queueing was turned off.
func (r *Round) liftGates(why plan.Explanation) (Next, bool) {
	if !slices.ContainsFunc(r.Remains.Pods, lifecycle.Pod.Gated) {
		return Next{}, true
	}
	if !r.Results.Tried(plan.LiftGates) {
		gated := slices.DeleteFunc(slices.Clone(r.Remains.Pods), func(pod lifecycle.Pod) bool { return !pod.Gated() })
		return r.Do(why, plan.Effect{Action: plan.LiftGates, Pods: gated}), false
	}
	// An application reports this itself, since it also lifts the gates of others' pods.
	if err := r.Results[plan.LiftGates]; err != nil && r.Kind == lifecycle.Cluster {
		r.Note(plan.KueueSlotsFailed, err)
	}
	return Next{}, true
}
