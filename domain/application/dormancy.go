package application

import (
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// Dormancy stands in for the policy and the status of an application that has ended and owes nothing.
// There may be a hundred thousand of those, so a cache keeps only this.
type Dormancy struct {
	// Until is when its time to live, or that of its pods, is up. Zero is never.
	Until time.Time
	// KeepsDriver says that an ended driver may stay, and Launched that the status still has its launch marker.
	KeepsDriver, Launched bool
}

// Dormant reports whether [Decide] has nothing to do for an application until a time, or until a pod or a claim appears.
func Dormant(policy Policy, status lifecycle.Status) (_ Dormancy, dormant bool) {
	if !status.Ended(lifecycle.Application) || status.Queue != "" || policy.Deleting || policy.Managed || policy.Copy {
		return Dormancy{}, false
	}
	// An edit that cannot run may become able to without another, as when its defaults are corrected.
	if policy.RerunsOnEdit && policy.Digest != status.SpecDigest {
		return Dormancy{}, false
	}
	// Asking the rules themselves, with every duty turned on, leaves no second copy of them to go wrong.
	policy.Settings = plan.DefaultSettings()
	policy.Settings.RecordEnds, policy.Settings.AbandonLaunches, policy.Settings.Queueing = true, true, true
	nothing := Observed{Results: plan.Results{plan.LookAtPods: nil, plan.LookAtClaim: nil}}
	next := Decide(policy, status, nothing, status.Current().At)
	keeps := policy.Retention.When == RetainLast || status.Current().State == lifecycle.TerminatedWithoutReleaseResources
	return Dormancy{Until: next.WakeAt, KeepsDriver: keeps, Launched: status.Launch != nil}, !next.Save && len(next.Stage)+len(next.Events) == 0
}

// Lasts reports whether it is still dormant, given the cached pods of its name and its claim. If not, [Decide] needs it whole.
func (d Dormancy) Lasts(pods []lifecycle.Pod, claim quota.Claim, now time.Time) bool {
	due := !d.Until.IsZero() && !now.Before(d.Until)
	claims := len(claim.Extensions) > 0 || claim.Exists && (!claim.Finished || !claim.Unguarded)
	return !due && !claims && !slices.ContainsFunc(pods, func(pod lifecycle.Pod) bool {
		return pod.Guarded() || !pod.Ended() || pod.Role != quota.Executor && !d.KeepsDriver
	})
}
