package kinds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// ErrChanged means that a resource is no longer as it was read.
var ErrChanged = fmt.Errorf("%w: the resource has changed since it was read", plan.ErrConflict)

// Served is a kind with the cache and the work queue of its resources.
type Served struct {
	*Kind
	*kube.Resources[Resource]
	Options Options
}

// Serve adds a kind to the connection's informers, which must not have started.
func Serve(conn *kube.Connection, kind *Kind, live *config.Live) (*Served, error) {
	settings := live.Current()
	options := OptionsFor(settings)
	source := kube.Source[Resource]{
		Name: kind.Plural(), Kind: kind.GroupVersionKind, New: kind.New, Salvage: kind.Salvage,
		Urgent: kind.Unended, Abridge: kind.abridger(options),
		// Of two groups, either may be missing.
		Optional: settings.Kubeflow.Enabled,
		Group:    func(resource Resource) string { return resource.GetLabels()[kind.ScheduleLabel] },
		Holds:    func(resource Resource) bool { return slices.Contains(resource.GetFinalizers(), kind.Finalizer()) },
		Trim: func(resource Resource) {
			delete(resource.GetAnnotations(), corev1.LastAppliedConfigAnnotation)
			if len(resource.GetAnnotations()) == 0 {
				resource.SetAnnotations(nil)
			}
			if trimmer, is := resource.(Trimmer); is {
				trimmer.Trim(settings.Logging.Redaction)
			}
		},
	}
	resources, _, err := ServeShard(conn, source, live, urgencyOf)
	if err != nil {
		return nil, err
	}
	return &Served{Kind: kind, Resources: resources, Options: options}, nil
}

// ServeShard is [kube.Serve] with the operator's retry delays and its label selector, which it returns too.
func ServeShard[T client.Object](conn *kube.Connection, source kube.Source[T], live *config.Live, urgency func(T) kube.Urgency) (_ *kube.Resources[T], _ labels.Selector, err error) {
	if source.Selector, err = labels.Parse(live.Current().Reconciler.LabelSelector); err != nil {
		return nil, nil, fmt.Errorf("read the label selector: %w", err)
	}
	retry := func(failures int) time.Duration { return live.Current().Reconciler.RetryDelay(failures) }
	return kube.Serve(conn, source, retry, urgency), source.Selector, nil
}

func urgencyOf(resource Resource) kube.Urgency {
	switch state, ended := resource.Summary().State, Ended(resource); {
	case ended && resource.GetDeletionTimestamp() == nil:
		return kube.Ended
	case ended || state == "" || state.Waiting():
		return kube.Waiting
	default:
		return kube.Running
	}
}

// Current returns the cached object that resource was read from, or [ErrChanged].
func (s *Served) Current(resource ports.Resource) (Resource, error) {
	object, found, err := s.Find(resource.Key)
	if err == nil && (!found || object.GetResourceVersion() != resource.Version || kube.IsAbridged(object)) {
		err = ErrChanged
	}
	return object, err
}

// IsDormant reports whether the cache holds a [Dormant] under a key.
func (s *Served) IsDormant(key ports.Key) bool {
	object, found, _ := s.Find(key)
	return found && kube.IsAbridged(object)
}

// Whole is Find, with a live read of what is [Dormant]. The cache then holds that whole, until [kube.Cache.Abridge].
func (s *Served) Whole(ctx context.Context, key ports.Key) (object Resource, found bool, err error) {
	if object, found, err = s.Find(key); !found || !kube.IsAbridged(object) {
		return object, found, err
	}
	if object, err = s.Read(ctx, client.ObjectKey(key)); err == nil {
		s.Record(object)
	} else if !apierrors.IsNotFound(err) {
		return nil, false, kubeerr.Wrap(err, "read it again")
	}
	if object, found, err = s.Find(key); found && kube.IsAbridged(object) {
		return nil, false, ErrChanged
	}
	return object, found, err
}

// Find treats a namespace that is no longer watched as empty, so that its resources are
// left alone. So too one that is not listed yet: each resource is reconciled as it arrives.
func (s *Served) Find(key ports.Key) (object Resource, found bool, err error) {
	object, found, err = s.Get(key.Namespace, key.Name)
	if errors.Is(err, kube.ErrNotWatched) || errors.Is(err, kube.ErrNotListed) || errors.Is(err, kube.ErrNotInstalled) {
		return nil, false, nil
	}
	return object, found, kubeerr.Wrap(err, "look in the cache")
}
