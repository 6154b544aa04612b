// Package invariant checks the operator's promises against the true state of a
// fake cluster, after every change. It works them out from what it sees, and
// calls none of the rules that it checks.
package invariant

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"github.com/firesteel-operator/firesteel/adapters/memory"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/domain/restart"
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
	First    *Violation
	policies map[string]restart.Policy
	seen     map[string]*record
}

type record struct {
	status lifecycle.Status
	// launched and stopped are the latest attempt's entries.
	launched, stopped lifecycle.Entry
	everUnqueued      bool
	// needsQuota holds, for each pod seen, whether it still must have quota.
	needsQuota map[string]bool
	// drivers maps an attempt to its driver.
	drivers map[int64]string
}

// Watch returns a checker, and a World with the given options that it watches.
func Watch(options memory.Options) *Checker {
	c := &Checker{policies: map[string]restart.Policy{}, seen: map[string]*record{}}
	options.Observer = c.observe
	c.World = memory.New(options)
	return c
}

// Expect tells the checker the restart policy of an application just created.
func (c *Checker) Expect(ref memory.Ref, policy restart.Policy) {
	c.policies[c.World.Inspect(ref).Resource.UID] = policy
}

// Disturbed notes that someone else took a pod away. A driver that vanishes
// before its launch is recorded is launched again, as documented.
func (c *Checker) Disturbed(ref memory.Ref) {
	if seen := c.seen[c.World.Inspect(ref).Resource.UID]; seen != nil && seen.status.Current().State.Waiting() {
		delete(seen.drivers, seen.status.Attempt.ID)
	}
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
		if change.At <= c.First.At && (change.Ref == c.First.Ref || change.Ref == memory.Ref{}) && change.Subject != memory.OfEvent {
			lines = append(lines, change.String())
		}
	}
	lines = lines[max(len(lines)-shown, 0):]
	return fmt.Sprintf("%s at %s: %s\n%s", c.First.Ref.Key.Name, c.First.At, c.First.What, strings.Join(lines, "\n"))
}

func (c *Checker) observe(change memory.Change) {
	if change.UID == "" || change.Subject == memory.OfEvent {
		return
	}
	now := c.World.Inspect(change.Ref)
	if now.Resource.UID != change.UID {
		return
	}
	seen := c.seen[change.UID]
	if seen == nil {
		seen = &record{needsQuota: map[string]bool{}, drivers: map[int64]string{}}
		c.seen[change.UID] = seen
	}
	seen.everUnqueued = seen.everUnqueued || now.Spec.Demand.Queue == "" || len(c.World.Usage()) == 0
	c.checkDrivers(change.Ref, seen, now)
	c.checkQuota(change.Ref, seen, now)
	if status := now.Resource.Status; change.Subject == memory.OfStatus && !reflect.DeepEqual(status, seen.status) {
		c.checkStatus(change.Ref, seen, status)
		seen.status = status
	}
}

func (c *Checker) checkDrivers(ref memory.Ref, seen *record, now memory.Snapshot) {
	var live []string
	for _, pod := range now.Pods {
		if pod.Role != quota.Driver {
			continue
		}
		if _, known := seen.needsQuota[pod.UID]; !known {
			if seen.drivers[pod.Attempt] != "" {
				c.Failf(ref, "attempt %d ran twice", pod.Attempt)
			}
			seen.drivers[pod.Attempt] = pod.UID
		}
		if !pod.Ended() {
			live = append(live, pod.Name)
		}
	}
	if len(live) > 1 {
		c.Failf(ref, "two live drivers: %v", live)
	}
}

func (c *Checker) checkQuota(ref memory.Ref, seen *record, now memory.Snapshot) {
	// Kueue frees a deactivated claim at once, whatever still runs.
	deactivated := now.Claim.Deactivated || strings.HasPrefix(now.Claim.Eviction, "Deactivated")
	live := map[string]int32{}
	for _, pod := range now.Pods {
		needs, known := seen.needsQuota[pod.UID]
		if !known {
			needs = !seen.everUnqueued || now.Resource.Status.Queue != ""
		}
		seen.needsQuota[pod.UID] = needs
		if !needs || deactivated || pod.Ended() || Stuck(pod, c.World.Now()) {
			continue
		}
		live[pod.Role]++
		if !now.HoldsQuota || live[pod.Role] > now.Claim.Granted[pod.Role] {
			c.Failf(ref, "pod %s lives without quota", pod.Name)
		}
	}
}

// Stuck reports whether a pod has been terminating for so long that it no
// longer counts.
func Stuck(pod lifecycle.Pod, now time.Time) bool {
	return pod.Deletion != nil && now.Sub(pod.Deletion.Due) >= stuckAfter
}
