// Package ownership decides what belongs to a resource. Labels alone prove
// nothing: a namesake's pods, or anyone's, may have them too.
package ownership

import (
	"slices"
	"strconv"
	"strings"

	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
)

// EarlierAttempt stands for an attempt before the current one whose number is unknown.
const EarlierAttempt = -1

// podKind is the kind of an owner that is a pod.
const podKind = "Pod"

// Application identifies an application.
type Application struct {
	Name, UID string
}

// Pods sorts the pods that carry the application's name into its own, and the drivers of
// others. Each gets its attempt.
func (a Application) Pods(status lifecycle.Status, labelled []lifecycle.Pod) (own, others []lifecycle.Pod) {
	if !slices.ContainsFunc(labelled, func(pod lifecycle.Pod) bool { return pod.Metadata != nil }) {
		return labelled, nil
	}
	// A reconcile asks in every round, so own shares the given slice for as long as it says the same.
	keep := func(at int, attempt int64) {
		if shared := len(own) == 0 || &own[0] == &labelled[0]; shared && at == len(own) && labelled[at].Attempt == attempt {
			own = labelled[: at+1 : at+1]
			return
		}
		own = append(slices.Grow(own, len(labelled)-len(own)), labelled[at])
		own[len(own)-1].Attempt = attempt
	}
	for at, pod := range labelled {
		switch {
		case pod.Metadata == nil:
			keep(at, pod.Attempt)
		case pod.Role != quota.Driver:
		case names(pod.Metadata.Owners, a.UID):
			keep(at, a.attemptOf(pod, status))
		default:
			pod.Attempt = a.attemptOf(pod, status)
			others = append(others, pod)
		}
	}
	family := lineage{status: status, drivers: own, others: others}
	for at, pod := range labelled {
		if pod.Metadata == nil || pod.Role != quota.Executor {
			continue
		}
		if attempt, ours := family.attemptOf(pod.Metadata); ours {
			keep(at, attempt)
		}
	}
	return own, others
}

// names need not find a controller: the Java operator sets no such flag.
func names(owners []lifecycle.Owner, uid string) bool {
	return slices.ContainsFunc(owners, func(owner lifecycle.Owner) bool { return owner.UID == uid })
}

func (a Application) attemptOf(driver lifecycle.Pod, status lifecycle.Status) int64 {
	// A status that was taken over numbers its attempts anew, so this goes before a number.
	if id := driver.Metadata.SubmissionID; id != "" && id == status.SubmissionID {
		return lastDriversAttempt(status)
	}
	if attempt := driver.Metadata.Attempt; attempt != nil {
		return *attempt
	}
	// The Java operator marks no attempt, but puts it in the application ID unless the user chose that.
	id, found := strings.CutPrefix(driver.Metadata.AppID, a.Name+"-")
	if attempt, err := strconv.ParseInt(id, 10, 64); found && err == nil && attempt >= 0 && attempt <= status.Attempt.ID {
		return attempt
	}
	if driver.UID == status.Driver.UID {
		return lastDriversAttempt(status)
	}
	if status.Attempt.ID == 0 {
		return 0
	}
	// It deletes a driver before it records the restart, so one that is left from before is terminating.
	attempt := status.History.Attempt()
	if driver.Deletion != nil && len(attempt) > 0 && driver.CreatedAt.Before(attempt[0].At) {
		return EarlierAttempt
	}
	return status.Attempt.ID
}

// lineage traces executors to their drivers.
type lineage struct {
	status          lifecycle.Status
	drivers, others []lifecycle.Pod
}

func (l lineage) attemptOf(executor *lifecycle.Metadata) (attempt int64, ours bool) {
	if len(executor.Owners) == 0 {
		return 0, false
	}
	owner := executor.Owners[0]
	isOwner := func(driver lifecycle.Pod) bool { return driver.UID == owner.UID }
	if at := slices.IndexFunc(l.drivers, isOwner); at >= 0 {
		return l.drivers[at].Attempt, true
	}
	switch recorded := l.status.Driver.UID; {
	case slices.ContainsFunc(l.others, isOwner):
		return 0, false
	case recorded != "" && owner.UID == recorded:
		return lastDriversAttempt(l.status), true
	case owner.Kind == podKind:
		// The Java operator stores no driver, so what its vanished driver leaves is known only by label.
		return EarlierAttempt, recorded == "" && l.status.Launch == nil && launchedBefore(l.status)
	}
	// Spark's StatefulSet and Deployment allocators stand between a driver and its executors.
	for _, driver := range l.drivers {
		if driver.Metadata != nil && executor.AppID != "" && driver.Metadata.AppID == executor.AppID {
			return driver.Attempt, true
		}
	}
	return lastDriversAttempt(l.status), len(l.drivers) == 0 && len(l.others) == 0 && launchedBefore(l.status)
}

func launchedBefore(status lifecycle.Status) bool {
	return status.Attempt.ID > 0 || len(status.History) > 1
}

// lastDriversAttempt is the attempt of Status.Driver, which outlives its attempt.
func lastDriversAttempt(status lifecycle.Status) int64 {
	if status.Current().State.Waiting() {
		return EarlierAttempt
	}
	return status.Attempt.ID
}

// Stranded returns the gated executors of drivers that have no owner. Nobody asks for
// quota for those, and their drivers would wait for ever.
func Stranded(labelled []lifecycle.Pod) (stranded []lifecycle.Pod) {
	for _, driver := range labelled {
		if driver.Role != quota.Driver || driver.Metadata == nil || len(driver.Metadata.Owners) > 0 || driver.Ended() || driver.Deletion != nil {
			continue
		}
		for _, pod := range labelled {
			if pod.Gated() && pod.Metadata != nil && (names(pod.Metadata.Owners, driver.UID) || pod.Metadata.AppID != "" && pod.Metadata.AppID == driver.Metadata.AppID) {
				stranded = append(stranded, pod)
			}
		}
	}
	return stranded
}
