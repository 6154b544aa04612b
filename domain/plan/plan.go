// Package plan is the language between the rules and whoever runs them.
//
// A reconcile of one resource goes in rounds. Each round calls the kind's Decide
// and then, in this order:
//
//  1. If Plan.Save is set, stores Plan.Status with a version check. If that
//     fails, the reconcile ends: nothing else in the plan may happen.
//  2. Publishes Plan.Events.
//  3. Carries out Plan.Stage, and records each effect's result in the
//     observation for the next round.
//
// A plan with an empty stage ends the reconcile. No action is asked for twice in a
// reconcile.
package plan

import (
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/slots"
)

// Plan is one round's work.
type Plan struct {
	Status lifecycle.Status
	Save   bool
	Events []Event
	// Stage is the work of this round. Every effect is tried, even if one
	// fails; the next round decides whether that failure stops what follows.
	Stage Stage

	// WakeAt is when to look again if nothing changes, or zero for never. A
	// time that has passed means at once.
	WakeAt time.Time
	// Retry, if not nil, is why another reconcile is needed after a backoff, or at
	// WakeAt if that is sooner.
	Retry error
	// Why describes the situation to a person.
	Why Explanation
}

// Stage is a set of effects that do not depend on each other.
type Stage []Effect

// Effect is one thing to look up or to do. Each is safe to repeat.
type Effect struct {
	Action Action
	// Pods are those to act on: for FinishLaunch and AdoptDriver, the one driver.
	Pods []lifecycle.Pod
	// Queue is for LabelQueue.
	Queue string
	// Container is the one whose log ReadLog reads.
	Container string
	// Demand is what RequestQuota asks for.
	Demand *quota.Demand
	// Slots holds the work of AssignSlots and ChangeExtensions.
	Slots *slots.Plan
}

// Action names an effect.
type Action string

// Look-ups. "Look" may read a cache; "Confirm" reads the truth.
const (
	LookAtPods    Action = "LookAtPods"
	ConfirmPods   Action = "ConfirmPods"
	LookAtClaim   Action = "LookAtClaim"
	ConfirmClaim  Action = "ConfirmClaim"
	ReadPlacement Action = "ReadPlacement"
	// ReadLog is asked for only with Settings.ReadLogs, and only of a driver that has failed.
	ReadLog Action = "ReadLog"
	// ConfirmDefaults is asked for only with Settings.ConfirmDefaults.
	ConfirmDefaults Action = "ConfirmDefaults"
	// These are for what may have outlived its resource.
	LookAtClaimant  Action = "LookAtClaimant"
	ConfirmResource Action = "ConfirmResource"
	// ConfirmExtensions reads those of an orphan.
	ConfirmExtensions Action = "ConfirmExtensions"
)

// Changes to the resource and its pods.
const (
	AddFinalizer    Action = "AddFinalizer"
	DropFinalizer   Action = "DropFinalizer"
	DeleteResource  Action = "DeleteResource"
	LaunchDriver    Action = "LaunchDriver"
	FinishLaunch    Action = "FinishLaunch"
	DeletePods      Action = "DeletePods"
	ForceDeletePods Action = "ForceDeletePods"
	// RecordEnd is asked for only with Settings.RecordEnds, and the other two
	// only for pods that have Metadata.
	RecordEnd         Action = "RecordEnd"
	AdoptDriver       Action = "AdoptDriver"
	DropPodFinalizers Action = "DropPodFinalizers"
	// AbandonLaunch is asked for only with Settings.AbandonLaunches.
	AbandonLaunch Action = "AbandonLaunch"
	// ForgetEnd undoes RecordEnd, for an application that an edit reruns.
	ForgetEnd Action = "ForgetEnd"
	// Expose and Withdraw create and delete what stands in front of a driver, for an application that has such objects.
	Expose   Action = "Expose"
	Withdraw Action = "Withdraw"
)

// Changes to a cluster's objects.
const (
	ApplyCluster           Action = "ApplyCluster"
	DeleteStatefulSets     Action = "DeleteStatefulSets"
	DeleteServices         Action = "DeleteServices"
	DeleteNetworkPolicy    Action = "DeleteNetworkPolicy"
	DeleteAutoscaler       Action = "DeleteAutoscaler"
	DeleteDisruptionBudget Action = "DeleteDisruptionBudget"
)

// Changes to the claim.
const (
	RequestQuota    Action = "RequestQuota"
	ReportPodsReady Action = "ReportPodsReady"
	YieldQuota      Action = "YieldQuota"
	FinishQuota     Action = "FinishQuota"
	ReleaseQuota    Action = "ReleaseQuota"
	ReleaseOrphan   Action = "ReleaseOrphan"
)

// These are asked for only with Settings.DefaultQueue, and the reports only with Settings.ReportInterim.
const (
	LookAtDefaultQueue Action = "LookAtDefaultQueue"
	LabelQueue         Action = "LabelQueue"
	ReportIdle         Action = "ReportIdle"
	ReportPodsAwaited  Action = "ReportPodsAwaited"
)

// These are for MultiKueue: the first three on the manager, the others on a worker.
// DiscardClaim is asked for only with Settings.DiscardClaims.
const (
	NoteWorker   Action = "NoteWorker"
	RecallClaim  Action = "RecallClaim"
	DiscardClaim Action = "DiscardClaim"
	AdoptClaim   Action = "AdoptClaim"
	RejectClaim  Action = "RejectClaim"
)

// Changes to slots. They are asked for only for pods that have a Quota, or a claim that has extensions or may have.
const (
	AssignSlots       Action = "AssignSlots"
	LiftGates         Action = "LiftGates"
	EvictPods         Action = "EvictPods"
	ChangeExtensions  Action = "ChangeExtensions"
	ReleaseExtensions Action = "ReleaseExtensions"
)

// ReadOnly reports whether the action is a look-up.
func (a Action) ReadOnly() bool {
	switch a {
	case LookAtPods, ConfirmPods, LookAtClaim, ConfirmClaim, ReadPlacement, ReadLog, LookAtDefaultQueue, LookAtClaimant, ConfirmResource, ConfirmExtensions, ConfirmDefaults:
		return true
	}
	return false
}

// Results holds what each action tried in this reconcile came to: nil for success.
type Results map[Action]error

// Tried reports whether the action was carried out, whatever came of it.
func (r Results) Tried(action Action) bool {
	_, tried := r[action]
	return tried
}

// Done reports whether the action succeeded.
func (r Results) Done(action Action) bool {
	err, tried := r[action]
	return tried && err == nil
}

// Event is a note for whoever watches the resource.
type Event struct {
	Warning         bool
	Reason, Message string
}

// Explanation says why a resource is where it is.
type Explanation struct {
	// Reason is one word, such as Held, BackingOff, Queued or ImagePullBackOff.
	Reason  string
	Message string
	// Next is what happens without the user, and NextAt when, if that is known.
	Next   string
	NextAt time.Time
	// Advice is what the user can do, if anything.
	Advice string
}

// Earliest returns the sooner of two wake-up times, where zero means never.
func Earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
