// Package invariant checks the operator's promises against the true state of a
// fake cluster, after every change. It works them out from what it sees, and
// calls none of the rules that it checks.
package invariant

import (
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

const (
	stuckAfter = 5 * time.Minute
	maxEntries = 64
)

// Violation is a broken promise.
type Violation struct {
	Ref  memory.Ref
	At   time.Duration
	What string
}

// Checker watches one World.
type Checker struct {
	World *memory.World
	// First is the first violation, or nil.
	First *Violation
	// landedAt is when the last late request about slots took effect.
	landedAt time.Time
	policies map[string]application.Policy
	seen     map[string]*record
	// quotaOf holds, for each pod seen, the resource whose quota it must have, if any. A pod that
	// is adopted stays on the claim that it started on.
	quotaOf map[string]string
	// assigned holds the pods that a leading operator has let through their gate.
	assigned map[string]bool
	// started holds the drivers that have begun to run.
	started map[string]bool
}

type record struct {
	status                     lifecycle.Status
	attempt                    attempt
	everUnqueued, everRestored bool
	// runTime is the most that its stopped attempts can have run, and surelyRan the least.
	runTime, surelyRan time.Duration
	runningSince       time.Time
	// retryAt is the earliest that a linear backoff allows a launch.
	retryAt time.Time
	// late is set from a late request until what it may have created is gone.
	late bool
	// ran holds the attempts whose driver has started.
	ran map[int64]bool
	// succeeded is set once a driver is known to have done so, and ended if the application came with that record.
	succeeded, ended bool
	// retained holds the drivers that had started when the outcome became final.
	retained map[string]bool
}

// attempt is what was stored about the latest attempt.
type attempt struct {
	launched, stopped lifecycle.Entry
	// verdict is its last stopping or suspended state.
	verdict lifecycle.State
	// cutoff is when it was interrupted without a word on its exit, if it was.
	cutoff time.Time
	// restored is set if a backup's status gave it a verdict, or replaced one.
	restored bool
	// superseded is set if an edit has replaced the status that told of it.
	superseded bool
}

// Watch returns a checker, and a World with the given options that it watches.
func Watch(options memory.Options) *Checker {
	c := &Checker{policies: map[string]application.Policy{}, seen: map[string]*record{}, quotaOf: map[string]string{}, started: map[string]bool{}, assigned: map[string]bool{}}
	options.Observer = c.observe
	c.World = memory.New(options)
	return c
}

// Expect tells the checker the policy of an application just created.
func (c *Checker) Expect(ref memory.Ref, policy application.Policy) {
	c.policies[c.World.Inspect(ref).Resource.UID] = policy
}

// Policy returns what Expect was told about the latest resource of a name.
func (c *Checker) Policy(ref memory.Ref) application.Policy {
	return c.policies[c.World.Inspect(ref).Resource.UID]
}

// Failf records a violation.
func (c *Checker) Failf(ref memory.Ref, format string, args ...any) {
	if c.First == nil {
		c.First = &Violation{Ref: ref, At: c.World.Elapsed(), What: fmt.Sprintf(format, args...)}
	}
}

// Report describes the first violation, with the changes that led up to it.
func (c *Checker) Report() string {
	const shown = 40
	var lines []string
	for _, change := range c.World.Transcript() {
		if change.At <= c.First.At && (path.Base(change.Ref.Key.Name) == path.Base(c.First.Ref.Key.Name) || change.Ref == memory.Ref{}) && change.Subject != memory.OfEvent {
			lines = append(lines, change.String())
		}
	}
	lines = lines[max(len(lines)-shown, 0):]
	return fmt.Sprintf("%s at %s: %s\n%s", c.First.Ref.Key.Name, c.First.At, c.First.What, strings.Join(lines, "\n"))
}

func (c *Checker) observe(change memory.Change) {
	if change.Verb == memory.RequestLanded && change.Detail == "Clusters.Apply" {
		for _, each := range c.World.Namesakes(change.Ref) {
			c.recordOf(each).late = true
		}
	}
	c.noteLanding(change)
	if change.UID == "" || change.Subject == memory.OfEvent {
		return
	}
	now := c.World.Inspect(change.Ref)
	if now.Resource.UID != change.UID {
		all := c.World.Namesakes(change.Ref)
		now = all[slices.IndexFunc(all, func(s memory.Snapshot) bool { return s.Resource.UID == change.UID })]
	}
	// Its status is that of a copy, which the worker's checker watches.
	if now.Spec.Managed {
		if len(now.Pods) > 0 || len(now.Parts) > 0 {
			c.Failf(change.Ref, "a resource that MultiKueue manages runs on the manager")
		}
		return
	}
	seen := c.recordOf(now)
	seen.everUnqueued = seen.everUnqueued || now.Spec.Demand.Queue == "" || !c.World.Queueing()
	switch status := now.Resource.Status; {
	case change.Subject != memory.OfStatus:
	case change.Verb == memory.StatusRestored:
		seen.restore(status)
		for _, pod := range now.Pods {
			c.quotaOf[pod.UID] = ""
		}
	case !reflect.DeepEqual(status, seen.status):
		if !c.checkRerun(seen, now) {
			c.checkStatus(seen, now)
			c.checkKubeflowPolicy(seen, now)
		}
		seen.status = status
	}
	c.checkDrivers(seen, now)
	c.checkQuota(change.Ref, seen, now)
	c.checkSlots(change, now)
}

// restore takes a backup's status as given. An attempt that was open, and still is, stays under every check.
func (seen *record) restore(status lifecycle.Status) {
	state, was := status.Current().State, seen.status
	open := (state == "" || state.Waiting() || state.Running()) && seen.attempt.verdict == "" && was.Previous == nil
	seen.status, seen.attempt = status, attempt{restored: !open}
	seen.ran, seen.succeeded, seen.retryAt = map[int64]bool{}, false, time.Time{}
	// The backup was taken after an edit had overtaken the end, and before its record was removed.
	seen.ended = seen.ended && (status.SpecDigest == "" || state != lifecycle.Suspended)
	seen.everRestored, seen.runTime, seen.runningSince = true, status.RunTime, status.RunningSince()
	for _, entry := range status.History.Attempt() {
		if entry.State == lifecycle.DriverRequested {
			seen.attempt.launched = entry
		}
	}
}

func (c *Checker) recordOf(s memory.Snapshot) *record {
	seen := c.seen[s.Resource.UID]
	if seen == nil {
		seen = &record{ran: map[int64]bool{}, ended: s.EndRecorded}
		c.seen[s.Resource.UID] = seen
	}
	return seen
}

// freedAtOnce reports whether Kueue waits for no pod: so it is with a deactivated claim, and with that of a copy that it deletes.
func freedAtOnce(now memory.Snapshot) bool {
	return now.Claim.Deactivated || strings.HasPrefix(now.Claim.Eviction, "Deactivated") || now.Spec.Copy && now.Spec.Deleting
}

func (c *Checker) checkQuota(ref memory.Ref, seen *record, now memory.Snapshot) {
	deactivated := freedAtOnce(now)
	live := map[string]int32{}
	for _, pod := range now.Pods {
		if _, known := c.quotaOf[pod.UID]; !known {
			if c.quotaOf[pod.UID] = ""; c.mustHaveQuota(pod, seen, now) {
				c.quotaOf[pod.UID] = now.Resource.UID
			}
		}
		if c.quotaOf[pod.UID] != now.Resource.UID || deactivated || seen.late || pod.Ended() || pod.Quota != nil || Stuck(pod, c.World.Now()) {
			continue
		}
		live[pod.Role]++
		if !now.HoldsQuota || live[pod.Role] > now.Claim.Granted[pod.Role] {
			c.Failf(ref, "pod %s lives without quota", pod.Name)
		}
	}
	if len(now.Pods) == 0 && !slices.Contains(now.Parts, ports.StatefulSets) {
		seen.late = false
	}
}

// mustHaveQuota leaves out the pods that no leading operator asked for.
func (c *Checker) mustHaveQuota(pod lifecycle.Pod, seen *record, now memory.Snapshot) bool {
	if pod.Role == quota.Executor {
		return c.quotaOf[pod.Metadata.Owners[0].UID] == now.Resource.UID
	}
	late := slices.ContainsFunc(now.Runs, func(run *memory.DriverRun) bool { return run.UID == pod.UID && run.Late })
	return c.World.Queueing() && !c.policies[now.Resource.UID].LeavesQueueing && now.Exists && !now.Orphaned && !late && (!seen.everUnqueued || now.Resource.Status.Queue != "")
}

// Stuck reports whether a pod has been terminating for so long that it no
// longer counts.
func Stuck(pod lifecycle.Pod, now time.Time) bool {
	return pod.Deletion != nil && now.Sub(pod.Deletion.Due) >= stuckAfter
}
