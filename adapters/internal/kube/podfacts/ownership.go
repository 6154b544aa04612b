package podfacts

import (
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/ownership"
)

// ApplicationPods returns the pods that carry an application's name, by name and with their metadata.
func ApplicationPods(labelled []*corev1.Pod, r *redact.Redactor) []lifecycle.Pod {
	pods := each(labelled, func(pod *corev1.Pod) lifecycle.Pod {
		result := Pod(pod, r)
		result.Metadata = &lifecycle.Metadata{
			Owners: owners(pod), Finalizer: slices.Contains(pod.Finalizers, wellknown.DriverFinalizer),
			Attempt: attemptOf(pod), SpecDigest: pod.Annotations[wellknown.AnnotationSpecDigest], AppID: pod.Labels[wellknown.LabelAppID],
			SubmissionID: pod.Labels[wellknown.LabelSubmissionID],
		}
		return result
	})
	slices.SortFunc(pods, func(a, b lifecycle.Pod) int { return strings.Compare(a.Name, b.Name) })
	return pods
}

// Object describes what holds a name that a resource needs. The label is the one that names resources of that kind.
func Object(object metav1.Object, label string) ownership.Object {
	return ownership.Object{
		Deleting: object.GetDeletionTimestamp() != nil, Owners: owners(object), Resource: object.GetLabels()[label],
		AppID: object.GetLabels()[wellknown.LabelAppID], Attempt: attemptOf(object),
	}
}

// OwnedBy reports whether an object names that owner. It need not be the
// controller: the Java operator sets no such flag.
func OwnedBy(object metav1.Object, owner types.UID) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(ref metav1.OwnerReference) bool { return ref.UID == owner })
}

func owners(object metav1.Object) []lifecycle.Owner {
	return each(object.GetOwnerReferences(), func(ref metav1.OwnerReference) lifecycle.Owner {
		return lifecycle.Owner{Kind: ref.Kind, Name: ref.Name, UID: string(ref.UID)}
	})
}

func attemptOf(object metav1.Object) *int64 {
	text, found := object.GetAnnotations()[wellknown.AnnotationAttempt]
	if !found {
		return nil
	}
	attempt, err := strconv.ParseInt(text, 10, 64)
	if err != nil || attempt > lifecycle.MaxCount {
		return nil
	}
	return &attempt
}
