package drivers

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
	"github.com/firesteel-operator/firesteel/adapters/internal/translate"
	v1 "github.com/firesteel-operator/firesteel/adapters/kubernetes/api/v1"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

var (
	errStranger = errors.New("one of that name exists and does not belong to this application; delete it, or choose another name")
	errLeaving  = errors.New("an earlier one of that name is still being deleted")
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
		verdict, err := l.judge(ctx, existing)
		switch {
		case err != nil:
			return nil, kubeerr.Wrap(err, "find the owner of %s", what)
		case verdict == ownership.Use:
			return existing, nil
		case verdict == ownership.Adopt:
			return existing, l.handOver(ctx, existing)
		case verdict == ownership.GiveUp:
			return nil, kubeerr.As(plan.ErrRejected, errStranger, "create %s", what)
		case verdict == ownership.Await:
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

// judge gathers the facts about an object in the way, and asks the rules.
func (l *launch) judge(ctx context.Context, object *metav1.PartialObjectMetadata) (ownership.Verdict, error) {
	facts := translate.Object(object, v1.LabelApplicationName)
	facts.Pod = object.Kind == "Pod"
	if owners := object.OwnerReferences; len(owners) == 1 && owners[0].Kind == "Pod" && owners[0].UID != l.driver {
		var pod corev1.Pod
		if err := l.client.Get(ctx, client.ObjectKey{Namespace: l.app.Key.Namespace, Name: owners[0].Name}, &pod); client.IgnoreNotFound(err) != nil {
			return ownership.GiveUp, err
		}
		if pod.UID == owners[0].UID {
			facts.Driver = new(translate.Object(&pod, v1.LabelApplicationName))
		}
	}
	app := ownership.Application{Name: l.app.Key.Name, UID: l.app.UID}
	return ownership.Launch{Application: app, Attempt: l.id, Driver: string(l.driver)}.Judge(facts), nil
}

func (l *launch) remove(ctx context.Context, object *metav1.PartialObjectMetadata) error {
	err := l.client.Delete(ctx, object, client.Preconditions{UID: &object.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete the leftover %s %s", object.Kind, object.Name)
}
