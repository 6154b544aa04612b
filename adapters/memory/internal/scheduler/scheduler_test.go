package scheduler

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/memory/queues"
)

type alarm struct {
	at   time.Time
	ring func()
}

type rig struct {
	*Scheduler
	now    time.Time
	alarms []alarm
}

func (r *rig) Now() time.Time                  { return r.now }
func (r *rig) After(d time.Duration, f func()) { r.alarms = append(r.alarms, alarm{r.now.Add(d), f}) }
func (r *rig) Changed(*Workload)               {}

func newRig(ready queues.PodsReady, all ...queues.ClusterQueue) *rig {
	return rigOf(queues.Setup{ClusterQueues: all, PodsReady: ready})
}

func rigOf(setup queues.Setup) *rig {
	for _, q := range setup.ClusterQueues {
		setup.LocalQueues = append(setup.LocalQueues, queues.LocalQueue{Name: q.Name, ClusterQueue: q.Name})
	}
	r := &rig{now: time.Unix(0, 0)}
	r.Scheduler = New(setup, r)
	return r
}

func (r *rig) pass(d time.Duration) {
	r.now = r.now.Add(d)
	for i := 0; i < len(r.alarms); i++ {
		if a := r.alarms[i]; !a.at.After(r.now) {
			r.alarms = slices.Delete(r.alarms, i, i+1)
			i--
			a.ring()
		}
	}
	r.Schedule()
}

func (r *rig) submit(queue string, priority int32, pods int64, edits ...func(*Workload)) *Workload {
	w := &Workload{Name: fmt.Sprint("w", r.sequence), Spec: Spec{LocalQueue: queue, Priority: priority,
		PodSets: []PodSet{{Name: "main", Count: pods, Requests: cpu(1)}}}}
	for _, edit := range edits {
		edit(w)
	}
	r.Submit(w)
	r.Schedule()
	return w
}

func (r *rig) release(w *Workload) { r.Release(w); r.Schedule() }
func (r *rig) finish(w *Workload)  { r.Finish(w); r.Schedule() }

func cpu(n int64) map[string]int64 { return map[string]int64{"cpu": n} }

func clusterQueue(name, cohort string, quotas ...int64) queues.ClusterQueue {
	var group queues.ResourceGroup
	for i, n := range quotas {
		group = append(group, queues.FlavorQuota{Flavor: fmt.Sprint("f", i), Nominal: cpu(n)})
	}
	return queues.ClusterQueue{Name: name, Cohort: cohort, ResourceGroups: []queues.ResourceGroup{group}}
}

func TestOnlyBestEffortLetsASmallJobPass(t *testing.T) {
	for _, strict := range []bool{false, true} {
		q := clusterQueue("a", "", 4)
		q.StrictFIFO = strict
		r := newRig(queues.PodsReady{}, q)
		r.submit("a", 0, 3)
		large, small := r.submit("a", 0, 3), r.submit("a", 0, 1)
		require.False(t, large.Counted())
		require.Equal(t, !strict, small.Counted())
	}
}

func TestAPreemptorWaitsUntilItsVictimIsReleased(t *testing.T) {
	q := clusterQueue("a", "", 4)
	q.Preemption.WithinClusterQueue = queues.LowerPriority
	r := newRig(queues.PodsReady{}, q)
	older, newer := r.submit("a", 0, 2), r.submit("a", 0, 2)
	urgent := r.submit("a", 9, 2)
	require.Equal(t, []string{"", Preempted}, []string{older.Eviction, newer.Eviction})
	require.False(t, urgent.Counted())
	r.release(newer)
	require.True(t, urgent.Counted())
	r.finish(urgent)
	require.True(t, newer.Counted())
}

func TestBorrowedQuotaIsReclaimed(t *testing.T) {
	owner := clusterQueue("a", "c", 4)
	owner.Preemption.ReclaimWithinCohort = queues.Any
	r := newRig(queues.PodsReady{}, owner, clusterQueue("b", "c", 2))
	own, borrower := r.submit("b", 5, 2), r.submit("b", 5, 4)
	require.True(t, borrower.Counted())
	claimant := r.submit("a", 0, 3)
	require.Equal(t, []string{"", Preempted}, []string{own.Eviction, borrower.Eviction})
	r.release(borrower)
	require.True(t, claimant.Counted())
	require.False(t, borrower.Counted())
}

func TestAStrictHeadGetsReturnedQuotaBeforeABestEffortBacklog(t *testing.T) {
	strict := clusterQueue("a", "c", 2)
	strict.StrictFIFO = true
	r := newRig(queues.PodsReady{}, strict, clusterQueue("b", "c", 2))
	first := r.submit("b", 0, 4)
	setAside, head := r.submit("b", 9, 3), r.submit("a", 0, 3)
	r.finish(first)
	require.Equal(t, []bool{false, true}, []bool{setAside.Counted(), head.Counted()})
}

func TestLimitsBoundBorrowingAndLending(t *testing.T) {
	a, b := clusterQueue("a", "c", 4), clusterQueue("b", "c", 4)
	a.ResourceGroups[0][0].BorrowingLimit, a.ResourceGroups[0][0].LendingLimit = cpu(1), cpu(2)
	r := newRig(queues.PodsReady{}, a, b)
	require.Contains(t, r.submit("a", 0, 6).Why(), "maximum capacity")
	require.Contains(t, r.submit("b", 0, 7).Why(), "maximum capacity")
	require.True(t, r.submit("b", 0, 6).Counted())
}

func TestPartialAdmissionGrantsWhatFits(t *testing.T) {
	r := newRig(queues.PodsReady{}, clusterQueue("a", "", 3))
	w := r.submit("a", 0, 10, func(w *Workload) { w.PodSets[0].MinCount = 2 })
	require.Equal(t, []Grant{{"main", 3, []string{"f0"}}}, w.Grants)
}

func TestFlavorsAreTriedInOrderUnlessRuledOut(t *testing.T) {
	r := newRig(queues.PodsReady{}, clusterQueue("a", "", 2, 4))
	require.Equal(t, []string{"f1"}, r.submit("a", 0, 1, func(w *Workload) { w.PodSets[0].Avoid = []string{"f0"} }).Grants[0].Flavors)
	require.Equal(t, []string{"f0"}, r.submit("a", 0, 2).Grants[0].Flavors)
	require.Equal(t, []string{"f1"}, r.submit("a", 0, 2).Grants[0].Flavors)
}

func TestThePodsReadyBackoffDoublesAndThenDeactivates(t *testing.T) {
	r := newRig(queues.PodsReady{Timeout: time.Minute, BackoffBase: 10 * time.Second, BackoffLimit: new(int32(2))}, clusterQueue("a", "", 1))
	w := r.submit("a", 0, 1)
	for _, backoff := range []time.Duration{10 * time.Second, 20 * time.Second} {
		r.pass(time.Minute)
		require.Equal(t, PodsReadyTimeout, w.Eviction)
		r.release(w)
		r.pass(backoff - time.Second)
		require.False(t, w.Counted())
		r.pass(time.Second)
		require.True(t, w.Counted())
	}
	r.pass(time.Minute)
	require.Equal(t, RequeueLimit, w.Eviction)
	require.False(t, w.Counted(), "deactivation frees quota at once")
}

func TestTheTimeLimitCountsEarlierAdmissions(t *testing.T) {
	r := newRig(queues.PodsReady{}, clusterQueue("a", "", 1))
	w := r.submit("a", 0, 1, func(w *Workload) { w.TimeLimit = time.Minute })
	r.pass(40 * time.Second)
	r.Evict(w, Preempted)
	r.release(w)
	r.pass(19 * time.Second)
	require.False(t, w.Inactive)
	r.pass(time.Second)
	require.Equal(t, TimeLimit, w.Eviction)
}
