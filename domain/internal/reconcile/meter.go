package reconcile

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/sizing"
)

// meterPeriod is the least time between a write of the status and one that only has new counts or usage.
const meterPeriod = 15 * time.Second

// endRun closes the books of a run that is about to leave its last running state.
func (r *Round) endRun() {
	since, end := r.Status.RunningSince(), plan.Earliest(r.Now, r.LastRunningAt)
	if driver, found := r.recordedDriver(); found {
		r.noteAppID(driver)
		// An operator that was down must not add its downtime.
		for _, container := range driver.Containers {
			if container.Name == driver.SparkContainer && container.Exit != nil && container.Exit.At.After(since) {
				end = plan.Earliest(end, container.Exit.At)
			}
		}
	}
	r.Status.RunTime = r.Status.RanFor(end)
	if r.Settings.Metering && !since.IsZero() {
		usage := r.usageAt(end)
		r.Status.Usage = lifecycle.Usage{Requested: usage.Requested, Reserved: usage.Reserved}
	}
	r.Status.Executors = lifecycle.Executors{}
}

// meter brings the counts and the usage up to date if the status is saved anyway, or they have changed and a write is due.
func (r *Round) meter(saves bool) bool {
	if !r.State().Running() || !r.podsKnown() {
		return saves
	}
	if driver, found := r.recordedDriver(); found && saves {
		r.noteAppID(driver)
	}
	stored := r.Status.Usage
	// The first reading goes back to the launch, so there is no hurry.
	if !r.Settings.Metering || stored.Since.IsZero() && (r.State() == lifecycle.DriverRequested || len(r.Remains.Pods) == 0) {
		return saves
	}
	usage, executors := r.usageAt(r.Now), r.countExecutors()
	if !saves {
		if usage.Requesting == stored.Requesting && usage.Reserving == stored.Reserving && executors == r.Status.Executors {
			return false
		}
		if due := cmp.Or(stored.Since, r.Status.Current().At).Add(meterPeriod); r.Now.Before(due) {
			r.WakeBy(due)
			return false
		}
	}
	r.Status.Usage, r.Status.Executors = usage, executors
	return true
}

func (r *Round) podsKnown() bool {
	return r.Results.Done(plan.LookAtPods) || r.Results.Done(plan.ConfirmPods)
}

func (r *Round) recordedDriver() (lifecycle.Pod, bool) {
	if at := slices.IndexFunc(r.Remains.Pods, func(pod lifecycle.Pod) bool { return pod.UID == r.Status.Driver.UID }); at >= 0 {
		return r.Remains.Pods[at], true
	}
	return lifecycle.Pod{}, false
}

// usageAt adds to the last reading what that held, and each pod that has come since, from its creation.
func (r *Round) usageAt(at time.Time) lifecycle.Usage {
	last := r.Status.Usage
	usage, from := last.Through(at), cmp.Or(last.Since, r.Status.RunningSince(), at)
	var older, all lifecycle.Amounts
	for _, pod := range r.Remains.Pods {
		if pod.Quota != nil && pod.Quota.Gated {
			continue
		}
		requests := amountsOf(r.requestsOf(pod))
		if last.Since.IsZero() || pod.CreatedAt.After(from) {
			usage.Requested = usage.Requested.Plus(requests, max(min(at.Sub(pod.CreatedAt), at.Sub(from)), 0).Seconds())
		} else if !pod.Ended() {
			older = older.Plus(requests, 1)
		}
		if !pod.Ended() {
			all = all.Plus(requests, 1)
		}
	}
	// A creation time is in whole seconds, so the last reading may have missed a pod that looks older.
	missed := older.Plus(last.Requesting, -1)
	missed = lifecycle.Amounts{Cores: max(missed.Cores, 0), GiB: max(missed.GiB, 0), GPUs: max(missed.GPUs, 0)}
	usage.Requested = usage.Requested.Plus(missed, min(max(at.Sub(from), 0), meterPeriod).Seconds())
	if usage.Requesting, usage.Since = all, at; r.ClaimErr() == nil {
		usage.Reserving = r.reserving()
	}
	if last.Since.IsZero() {
		usage.Reserved = usage.Reserved.Plus(usage.Reserving, max(at.Sub(from), 0).Seconds())
	}
	return usage
}

func (r *Round) requestsOf(pod lifecycle.Pod) sizing.Footprint {
	if pod.Quota != nil {
		return pod.Quota.Requests
	}
	return r.Spec.Demand.Set(pod.Role).Footprint
}

func (r *Round) reserving() (held lifecycle.Amounts) {
	if !r.Queued() {
		return held
	}
	for _, set := range r.Claim.Demand.PodSets {
		size := set.Footprint
		if slot, known := r.Claim.Slots[set.Name]; known {
			size = slot.Size
		}
		held = held.Plus(amountsOf(size), float64(r.Claim.Granted[set.Name]))
	}
	for _, extension := range r.Claim.Extensions {
		held = held.Plus(amountsOf(extension.Slot.Size), float64(extension.Held))
	}
	return held
}

func amountsOf(footprint sizing.Footprint) lifecycle.Amounts {
	amounts := lifecycle.Amounts{Cores: float64(footprint["cpu"]) / 1000, GiB: float64(footprint["memory"]) / (1 << 30)}
	for name, count := range footprint {
		if strings.HasSuffix(name, "/gpu") || strings.HasPrefix(name, "gpu.") {
			amounts.GPUs += float64(count)
		}
	}
	return lifecycle.Amounts{}.Plus(amounts, 1)
}

func (r *Round) countExecutors() (counts lifecycle.Executors) {
	if r.Kind != lifecycle.Application || !r.Settings.CountExecutors || r.Status.Launch == nil {
		return counts
	}
	for _, pod := range r.Remains.Pods {
		if pod.Role == quota.Executor && pod.Attempt == r.Status.Attempt.ID && !pod.Ended() {
			if counts.Active++; pod.Deletion == nil {
				counts.Wanted++
			}
		}
	}
	set := r.Spec.Demand.Set(quota.Executor)
	asked := set.Count
	if granted, placed := r.Status.Launch.Placement.For(quota.Executor); set.Elastic {
		asked = set.ReadyAt
	} else if placed {
		asked = granted.Count
	} else if r.Reshaped() {
		asked = r.Status.Executors.Wanted
	}
	counts.Wanted, counts.Ready = max(counts.Wanted, asked), r.ReadyPods()[quota.Executor]
	return counts
}
