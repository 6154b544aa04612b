package drivers

import (
	"context"
	"errors"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/translate"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

var (
	errStranger = errors.New("one of that name exists and does not belong to this application; delete it, or choose another name")
	errLeaving  = errors.New("an earlier one of that name is still being deleted")
)

// standing is what an object that holds a name we need is to this attempt.
type standing int

const (
	// current belongs to this attempt.
	current standing = iota
	// leftover belongs to this application, but not to this try of this attempt.
	leftover
	// leaving will go without our doing.
	leaving
	stranger
)

// ensureAll returns the objects that exist, also when it fails at a later one.
func (l *launch) ensureAll(ctx context.Context, objects []render.Object) (existing []*metav1.PartialObjectMetadata, err error) {
	for _, object := range objects {
		made, err := l.ensure(ctx, object)
		if err != nil {
			return existing, err
		}
		existing = append(existing, made)
	}
	return existing, nil
}

// ensure creates an object, unless this attempt has done so before.
func (l *launch) ensure(ctx context.Context, object render.Object) (*metav1.PartialObjectMetadata, error) {
	kind := object.GetObjectKind().GroupVersionKind()
	what := kind.Kind + " " + object.GetName()
	// The second try follows the removal of a leftover.
	for range 2 {
		existing := &metav1.PartialObjectMetadata{}
		err := l.client.Create(ctx, object)
		if err == nil {
			existing.ObjectMeta = *meta.AsPartialObjectMetadata(object).ObjectMeta.DeepCopy()
			existing.SetGroupVersionKind(kind)
			return existing, nil
		}
		existing.SetGroupVersionKind(kind)
		if err := l.readObstacle(ctx, client.ObjectKeyFromObject(object), existing, err); err != nil {
			return nil, kubeerr.WrapCreate(err, "create %s", what)
		}
		verdict, err := l.standingOf(ctx, existing)
		switch {
		case err != nil:
			return nil, kubeerr.Wrap(err, "find the owner of %s", what)
		case verdict == current:
			return existing, nil
		case verdict == stranger:
			return nil, kubeerr.As(plan.ErrRejected, errStranger, "create %s", what)
		case verdict == leaving:
			return nil, kubeerr.As(plan.ErrTransient, errLeaving, "create %s", what)
		}
		if err := l.remove(ctx, existing); err != nil {
			return nil, err
		}
	}
	return nil, kubeerr.As(plan.ErrTransient, errLeaving, "create %s", what)
}

// readObstacle reads the object that made a create fail, or says why the create failed otherwise.
func (l *launch) readObstacle(ctx context.Context, key client.ObjectKey, into client.Object, refusal error) error {
	// Admission comes before the check of the name, so a ResourceQuota that our
	// own earlier try has filled answers 403, not 409.
	forbidden := apierrors.IsForbidden(refusal)
	if !forbidden && !apierrors.IsAlreadyExists(refusal) {
		return refusal
	}
	err := l.client.Get(ctx, key, into)
	if forbidden && (apierrors.IsNotFound(err) || apierrors.IsForbidden(err)) {
		return refusal
	}
	return err
}

func (l *launch) standingOf(ctx context.Context, object *metav1.PartialObjectMetadata) (standing, error) {
	ofApplication := translate.OwnedBy(object, types.UID(l.app.UID))
	switch {
	case l.driver != "" && translate.OwnedBy(object, l.driver):
		return current, nil
	// Until there is a pod, what an earlier try left may come from an earlier spec.
	case ofApplication && l.inThisAttempt(object) && (object.Kind == "Pod" || l.driver != ""):
		return current, nil
	case object.DeletionTimestamp != nil:
		return leaving, nil
	case ofApplication:
		return leftover, nil
	case object.Labels[v1.LabelApplicationName] != l.app.Key.Name || len(object.OwnerReferences) != 1:
		return stranger, nil
	}

	owner := object.OwnerReferences[0]
	switch {
	case owner.Kind == v1.ApplicationKind && owner.Name == l.app.Key.Name:
		return leaving, nil // Its owner was a namesake, so the garbage collector is coming.
	case owner.Kind == "Pod":
		return l.standingByDriver(ctx, owner)
	}
	return stranger, nil
}

func (l *launch) standingByDriver(ctx context.Context, owner metav1.OwnerReference) (standing, error) {
	var pod corev1.Pod
	err := l.client.Get(ctx, client.ObjectKey{Namespace: l.app.Key.Namespace, Name: owner.Name}, &pod)
	switch {
	case client.IgnoreNotFound(err) != nil:
		return stranger, err
	case pod.UID != owner.UID:
		return leftover, nil // Its driver is gone.
	case !translate.OwnedBy(&pod, types.UID(l.app.UID)):
		if pod.DeletionTimestamp != nil {
			return leaving, nil
		}
		return stranger, nil
	case l.inThisAttempt(&pod):
		return current, nil
	}
	return leftover, nil
}

func (l *launch) inThisAttempt(object metav1.Object) bool {
	return object.GetAnnotations()[v1.AnnotationAttempt] == strconv.FormatInt(l.id, 10)
}

func (l *launch) remove(ctx context.Context, object *metav1.PartialObjectMetadata) error {
	err := l.client.Delete(ctx, object, client.Preconditions{UID: &object.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete the leftover %s %s", object.Kind, object.Name)
}
