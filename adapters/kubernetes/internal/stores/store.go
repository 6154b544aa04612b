// Package stores implements the store ports on the API server. It reads from a
// kind's cache and writes only patches that name the resource version. It never
// updates a whole object, which would drop what our types do not know.
package stores

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/specjson"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

// Store implements [ports.Store] for one kind.
type Store struct {
	*secrets
	kind      *kinds.Served
	client    client.Client
	informers *kube.Informers
	findings  *findings
	// announcements is nil unless the kind has its own.
	announcements ports.Reporter
}

var (
	_ ports.Finder   = (*Store)(nil)
	_ ports.Redactor = (*Store)(nil)
)

// New must be called before the informers start.
func New(conn *kube.Connection, kind *kinds.Served, secretKeys *regexp.Regexp) *Store {
	s := &Store{secrets: &secrets{pattern: secretKeys, get: kind.Get, options: kind.Options}, kind: kind, client: conn.Client, informers: &conn.Informers}
	s.findings = newFindings(kind.Resources, func(resource kinds.Resource) kinds.Findings {
		return kinds.Inspect(resource, kind.Options).Redacted(s.learn(resource))
	})
	s.findings.options = kind.Options
	return s
}

// Begin returns a context that carries the resource's redactor. Call end with the
// reconcile's error, once that is logged.
func (s *Store) Begin(ctx context.Context, key ports.Key) (_ context.Context, end func(error)) {
	ctx, forget := s.secrets.Begin(ctx, key)
	return ctx, func(failure error) {
		if forget(failure); failure == nil {
			s.kind.Abridge(client.ObjectKey(key))
		}
	}
}

func (s *Store) stub(key ports.Key) *metav1.PartialObjectMetadata {
	stub := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Namespace: key.Namespace, Name: key.Name}}
	stub.SetGroupVersionKind(s.kind.GroupVersionKind)
	return stub
}

// Verify implements [ports.Store].
func (s *Store) Verify(ctx context.Context, resource ports.Resource) error {
	live := s.stub(resource.Key)
	err := s.client.Get(ctx, client.ObjectKey(resource.Key), live)
	if err == nil && live.ResourceVersion != resource.Version {
		return kinds.ErrChanged
	}
	return kubeerr.Wrap(err, "read %s", resource.Key)
}

// LiveUID implements [ports.Finder].
func (s *Store) LiveUID(ctx context.Context, key ports.Key) (string, error) {
	// Pods and Workloads are listed first, so at start-up each looks like an orphan's and would cost a read.
	if _, _, err := s.kind.Get(key.Namespace, key.Name); errors.Is(err, kube.ErrNotListed) {
		return "", fmt.Errorf("%w: %w", plan.ErrConflict, err)
	}
	live := s.stub(key)
	err := s.client.Get(ctx, client.ObjectKey(key), live)
	return string(live.UID), kubeerr.Wrap(client.IgnoreNotFound(err), "read %s", key)
}

// SaveStatus implements [ports.Store].
func (s *Store) SaveStatus(ctx context.Context, resource ports.Resource, status lifecycle.Status) (string, error) {
	stored, err := s.kind.Current(resource)
	if err != nil {
		return "", err
	}
	written, err := s.kind.Patch(ctx, client.ObjectKey(resource.Key), types.JSONPatchType, kube.StatusPatch(resource.Version, stored.EncodeStatus(status)), "status")
	if err != nil {
		return "", kubeerr.Wrap(err, "save the status")
	}
	s.announce(resource, stored, written)
	s.kind.Record(written)
	return written.GetResourceVersion(), nil
}

// SetFinalizer implements [ports.Store].
func (s *Store) SetFinalizer(ctx context.Context, resource ports.Resource, present bool) (string, error) {
	stored, err := s.kind.Current(resource)
	if err != nil {
		return "", err
	}
	next := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{Finalizers: slices.Clone(stored.GetFinalizers())}}
	if present {
		controllerutil.AddFinalizer(next, s.kind.Finalizer())
	} else {
		controllerutil.RemoveFinalizer(next, s.kind.Finalizer())
	}
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"finalizers":%s}}`, resource.Version, specjson.Encode(next.Finalizers))
	version, err := s.patch(ctx, resource, patch)
	return version, kubeerr.Wrap(err, "change the finalizers")
}

// patch lets the next read see the write without waiting for the watch.
func (s *Store) patch(ctx context.Context, resource ports.Resource, patch []byte) (string, error) {
	written, err := s.kind.Patch(ctx, client.ObjectKey(resource.Key), types.MergePatchType, patch)
	if err != nil {
		return "", err
	}
	s.kind.Record(written)
	return written.GetResourceVersion(), nil
}

// Delete implements [ports.Store].
func (s *Store) Delete(ctx context.Context, resource ports.Resource) error {
	err := s.client.Delete(ctx, s.stub(resource.Key),
		client.Preconditions{UID: new(types.UID(resource.UID))}, client.PropagationPolicy(metav1.DeletePropagationBackground))
	return kubeerr.Wrap(kubeerr.IgnoreGone(err), "delete %s", resource.Key)
}
