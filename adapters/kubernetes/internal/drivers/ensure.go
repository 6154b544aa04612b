package drivers

import (
	"context"
	"errors"
	"maps"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/digest"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/podspec"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

var (
	errStranger = errors.New("one of that name exists and does not belong to this application; delete it, or choose another name")
	errLeaving  = errors.New("an earlier one of that name is still being deleted")
)

// ensureBefore creates what the driver needs to start, and returns what that is to take over.
// What an earlier try left is kept if it is unchanged.
func (l *launch) ensureBefore(ctx context.Context) ([]*metav1.PartialObjectMetadata, error) {
	if err := l.keepAddress(ctx); err != nil {
		return nil, err
	}
	if _, err := l.ensureAll(ctx, digested(l.Ahead)); err != nil {
		return nil, err
	}
	return l.ensureAll(ctx, digested(l.Before))
}

// digested marks objects, so that a later try can tell whether they are as it would make them.
func digested(objects []render.Object) []render.Object {
	for _, object := range objects {
		object.SetAnnotations(podspec.Overlay(object.GetAnnotations(), map[string]string{wellknown.AnnotationContentDigest: digest.Of(object)}))
	}
	return objects
}

func (l *launch) ensureAll(ctx context.Context, objects []render.Object) (existing []*metav1.PartialObjectMetadata, err error) {
	retry := false
	for _, object := range objects {
		var made *metav1.PartialObjectMetadata
		if retry {
			made = l.kept(ctx, object)
		}
		if made == nil {
			if made, err = l.ensure(ctx, object); err != nil {
				return nil, err
			}
		}
		// Only a create fills the UID in. After one that was there, so are the next, and a read suffices.
		retry = object.GetUID() == ""
		existing = append(existing, made)
	}
	return existing, nil
}

// kept returns an object that can be used as it is. All else, a failure too, is left to ensure.
func (l *launch) kept(ctx context.Context, wanted render.Object) *metav1.PartialObjectMetadata {
	found, err := l.read(ctx, wanted)
	if err != nil {
		return nil
	}
	if verdict, err := l.judge(ctx, found); err != nil || verdict != ownership.Use {
		return nil
	}
	return found.PartialObjectMetadata
}

// ensure creates an object, unless this attempt has done so before.
func (l *launch) ensure(ctx context.Context, object render.Object) (*metav1.PartialObjectMetadata, error) {
	kind := object.GetObjectKind().GroupVersionKind()
	what := kind.Kind + " " + object.GetName()
	// The second try follows the removal of a leftover.
	for range 2 {
		err := l.client.Create(ctx, object)
		if err == nil {
			return metadataOf(object, kind), nil
		}
		found, err := l.readObstacle(ctx, object, err)
		if err != nil {
			return nil, kubeerr.WrapCreate(err, "create %s", what)
		}
		existing := found.PartialObjectMetadata
		verdict, err := l.judge(ctx, found)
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

// obstacle is the object that has a name which the launch needs.
type obstacle struct {
	*metav1.PartialObjectMetadata

	unchanged bool
}

// readObstacle reads the object that made a create fail, or says why the create failed otherwise.
func (l *launch) readObstacle(ctx context.Context, wanted render.Object, refusal error) (obstacle, error) {
	// Admission comes before the check of the name, so a ResourceQuota that our
	// own earlier try has filled answers 403, not 409.
	forbidden := apierrors.IsForbidden(refusal)
	if !forbidden && !apierrors.IsAlreadyExists(refusal) {
		return obstacle{}, refusal
	}
	found, err := l.read(ctx, wanted)
	if forbidden && (apierrors.IsNotFound(err) || apierrors.IsForbidden(err)) {
		return obstacle{}, refusal
	}
	return found, err
}

// read goes by the digest to see an edit of the spec, since webhooks may add to what is stored,
// and by a ConfigMap's data to see an edit of the object.
func (l *launch) read(ctx context.Context, wanted render.Object) (found obstacle, err error) {
	key, kind := client.ObjectKeyFromObject(wanted), wanted.GetObjectKind().GroupVersionKind()
	digest, digested := wanted.GetAnnotations()[wellknown.AnnotationContentDigest]
	if config, isConfig := wanted.(*corev1.ConfigMap); isConfig && digested {
		var live corev1.ConfigMap
		err = l.client.Get(ctx, key, &live)
		found = obstacle{metadataOf(&live, kind), maps.Equal(live.Data, config.Data) && len(live.BinaryData) == 0}
	} else {
		found = obstacle{metadataOf(&metav1.ObjectMeta{}, kind), digested}
		err = l.client.Get(ctx, key, found.PartialObjectMetadata)
	}
	found.unchanged = found.unchanged && found.Annotations[wellknown.AnnotationContentDigest] == digest
	return found, err
}

func metadataOf(object metav1.Object, kind schema.GroupVersionKind) *metav1.PartialObjectMetadata {
	brief := &metav1.PartialObjectMetadata{ObjectMeta: *meta.AsPartialObjectMetadata(object).ObjectMeta.DeepCopy()}
	brief.SetGroupVersionKind(kind)
	return brief
}

// judge gathers the facts about an object in the way, and asks the rules.
func (l *launch) judge(ctx context.Context, object obstacle) (ownership.Verdict, error) {
	facts := l.kind.Facts(object)
	facts.Pod, facts.Unchanged = object.Kind == "Pod", object.unchanged
	if owners := object.OwnerReferences; len(owners) == 1 && owners[0].Kind == "Pod" && owners[0].UID != l.driver {
		var pod corev1.Pod
		if err := l.client.Get(ctx, client.ObjectKey{Namespace: l.app.Key.Namespace, Name: owners[0].Name}, &pod); client.IgnoreNotFound(err) != nil {
			return ownership.GiveUp, err
		}
		if pod.UID == owners[0].UID {
			facts.Driver = new(l.kind.Facts(&pod))
		}
	}
	return l.rules().Judge(facts), nil
}

func (l *launch) rules() ownership.Launch {
	return ownership.Launch{Application: ownership.Application{Name: l.app.Key.Name, UID: l.app.UID}, Attempt: l.id, Driver: string(l.driver), AppID: l.AppID}
}

func (l *launch) remove(ctx context.Context, object *metav1.PartialObjectMetadata) error {
	err := l.client.Delete(ctx, object, client.Preconditions{UID: &object.UID}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete the leftover %s %s", object.Kind, object.Name)
}
