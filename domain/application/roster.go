package application

import (
	"cmp"
	"slices"
	"time"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// rosterPeriod is the least time between two writes that only list executors.
const rosterPeriod = 2 * time.Second

// listPods brings the roster in line with the pods, if the status is written anyway or a write is due.
func (d *decision) listPods(driver lifecycle.Pod) {
	if d.policy.ListExecutors == nil && !d.policy.Server {
		return
	}
	last := d.Status.Roster
	next := lifecycle.Roster{Driver: last.Driver, Executors: d.listedExecutors(), Census: d.census(driver), At: d.Now}
	if driver.Phase != lifecycle.PodPending && !driver.Ended() {
		next.Driver = cmp.Or(driver.Phase, last.Driver)
	}
	switch due := last.At.Add(rosterPeriod); {
	case next.Driver != last.Driver:
		d.Status.Roster = next
	case slices.Equal(next.Executors, last.Executors) && next.Census == last.Census:
	case d.Now.Before(due) && d.Status.Current().Key == d.Stored.Current().Key:
		d.WakeBy(due)
	default:
		d.Status.Roster = next
	}
}

func (d *decision) listedExecutors() []lifecycle.ListedPod {
	if d.policy.ListExecutors == nil {
		return nil
	}
	phases := map[string]lifecycle.Phase{}
	for _, listed := range d.Status.Roster.Executors {
		if phases[listed.Name] = lifecycle.PodUnknown; over(listed.Phase) {
			phases[listed.Name] = listed.Phase
		}
	}
	for _, pod := range d.Remains.Pods {
		if pod.Role != quota.Executor || pod.Attempt != d.Status.Attempt.ID || over(phases[pod.Name]) {
			continue
		}
		phases[pod.Name] = cmp.Or(pod.Phase, lifecycle.PodPending)
		// Spark deletes the executors that it no longer needs, and the signal makes them exit with an error.
		if _, failed := ExecutorFailure(pod, d.Now); pod.Phase == lifecycle.PodFailed && pod.Deletion != nil && !failed {
			phases[pod.Name] = lifecycle.PodUnknown
		}
	}
	for _, pod := range d.sighted {
		if pod.Phase == lifecycle.PodFailed && pod.Attempt == d.Status.Attempt.ID {
			phases[pod.Name] = lifecycle.PodFailed
		}
	}
	var listed []lifecycle.ListedPod
	for name, phase := range phases {
		listed = append(listed, lifecycle.ListedPod{Name: name, Phase: phase})
	}
	slices.SortFunc(listed, lifecycle.ListedPod.Compare)
	return capped(listed, *d.policy.ListExecutors)
}

// capped drops the oldest of those that no longer live, and then the newest.
func capped(listed []lifecycle.ListedPod, most int) []lifecycle.ListedPod {
	excess := len(listed) - most
	listed = slices.DeleteFunc(listed, func(pod lifecycle.ListedPod) bool {
		dropped := excess > 0 && pod.Phase != lifecycle.PodPending && pod.Phase != lifecycle.PodRunning
		if dropped {
			excess--
		}
		return dropped
	})
	return listed[:min(len(listed), max(most, 0))]
}

// closeRoster gives the executors whose end was not seen that of their attempt, once they have all stopped.
func (d *decision) closeRoster() {
	phase := lifecycle.PodUnknown
	if state := d.State(); state == lifecycle.Succeeded {
		phase = lifecycle.PodSucceeded
	} else if state.Failure() {
		phase = lifecycle.PodFailed
	}
	closed := slices.Clone(d.Status.Roster.Executors)
	for i := range closed {
		if !over(closed[i].Phase) {
			closed[i].Phase = phase
		}
	}
	if roster := &d.Status.Roster; !slices.Equal(closed, roster.Executors) || roster.Census != (lifecycle.Census{}) {
		roster.Executors, roster.Census, roster.At = closed, lifecycle.Census{}, d.Now
	}
}

func over(phase lifecycle.Phase) bool { return lifecycle.Pod{Phase: phase}.Ended() }
