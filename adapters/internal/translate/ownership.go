package translate

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/adapters/internal/render"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/quota"
	"github.com/firesteel-operator/firesteel/ports"
)

// earlierAttempt stands for an attempt before the current one whose number is unknown.
const earlierAttempt = -1

// ApplicationPods picks an application's drivers and executors from the pods
// that carry its name in their labels. Labels alone prove nothing: a namesake's
// pods, or anyone's, may have them too.
func ApplicationPods(app ports.Resource, labelled []*corev1.Pod) []lifecycle.Pod {
	var pods []lifecycle.Pod
	add := func(pod *corev1.Pod, attempt int64) {
		found := Pod(pod)
		found.Attempt = attempt
		pods = append(pods, found)
	}

	family := lineage{byUID: map[types.UID]int64{}, byAppID: map[string]int64{}, strangers: map[types.UID]bool{}}
	if last := app.Status.Driver; last.UID != "" {
		family.byUID[types.UID(last.UID)] = lastDriversAttempt(app.Status)
	}
	for _, pod := range labelled {
		switch {
		case pod.Labels[v1.LabelRole] != quota.Driver:
		case OwnedBy(pod, types.UID(app.UID)):
			attempt := driverAttempt(pod, app.Status)
			family.byUID[pod.UID], family.byAppID[pod.Labels[render.LabelAppID]] = attempt, attempt
			add(pod, attempt)
		default:
			family.strangers[pod.UID] = true
		}
	}
	for _, pod := range labelled {
		if pod.Labels[v1.LabelRole] == quota.Executor {
			if attempt, ours := family.attemptOf(pod, app.Status); ours {
				add(pod, attempt)
			}
		}
	}
	slices.SortFunc(pods, func(a, b lifecycle.Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods
}

// OwnedBy reports whether an object names that owner. It need not be the
// controller: the Java operator sets no such flag.
func OwnedBy(object metav1.Object, owner types.UID) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner })
}

// lineage holds the attempts of an application's drivers.
type lineage struct {
	byUID     map[types.UID]int64
	byAppID   map[string]int64
	strangers map[types.UID]bool
}

func (l lineage) attemptOf(executor *corev1.Pod, status lifecycle.Status) (attempt int64, ours bool) {
	if len(executor.OwnerReferences) == 0 || l.strangers[executor.OwnerReferences[0].UID] {
		return 0, false
	}
	owner := executor.OwnerReferences[0]
	if attempt, ours = l.byUID[owner.UID]; ours || owner.Kind == "Pod" {
		// The Java operator stores no driver, so what its vanished driver leaves is known only by label.
		if !ours && status.Driver.UID == "" && status.Launch == nil && launchedBefore(status) {
			return earlierAttempt, true
		}
		return attempt, ours
	}
	// Spark's StatefulSet and Deployment allocators stand between a driver and its executors.
	id := executor.Labels[render.LabelAppID]
	if attempt, ours = l.byAppID[id]; ours && id != "" {
		return attempt, true
	}
	return lastDriversAttempt(status), len(l.byAppID) == 0 && len(l.strangers) == 0 && launchedBefore(status)
}

func launchedBefore(status lifecycle.Status) bool {
	return status.Attempt.ID > 0 || len(status.History) > 1
}

// lastDriversAttempt is the attempt of Status.Driver, which outlives its attempt.
func lastDriversAttempt(status lifecycle.Status) int64 {
	if status.Current().State.Waiting() {
		return earlierAttempt
	}
	return status.Attempt.ID
}

func driverAttempt(driver *corev1.Pod, status lifecycle.Status) int64 {
	if attempt, err := strconv.ParseInt(driver.Annotations[v1.AnnotationAttempt], 10, 64); err == nil {
		return attempt
	}
	// The Java operator marks no attempt, but puts it in the application id unless the user chose that.
	id, found := strings.CutPrefix(driver.Labels[render.LabelAppID], driver.Labels[v1.LabelApplicationName]+"-")
	if attempt, err := strconv.ParseInt(id, 10, 64); found && err == nil && attempt >= 0 && attempt <= status.Attempt.ID {
		return attempt
	}
	if string(driver.UID) == status.Driver.UID {
		return lastDriversAttempt(status)
	}
	if status.Attempt.ID == 0 {
		return 0
	}
	// It deletes a driver before it records the restart, so one that is left from before is terminating.
	attempt := status.History.Attempt()
	if driver.DeletionTimestamp != nil && len(attempt) > 0 && driver.CreationTimestamp.Time.Before(attempt[0].At) {
		return earlierAttempt
	}
	return status.Attempt.ID
}
