package drivers

import (
	"context"
	"errors"
	"net"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/domain/plan"
	"github.com/firesteel-operator/firesteel/ports"
)

var _ ports.Exposer = (*Drivers)(nil)

// Expose implements [ports.Exposer].
func (d *Drivers) Expose(ctx context.Context, resource ports.Resource) (lifecycle.Exposure, error) {
	job, _, err := d.job(resource)
	if err == nil && job.Generation != resource.Generation {
		err = errEdited
	}
	if err != nil {
		return lifecycle.Exposure{}, err
	}
	l, err := d.prepare(job, resource, d.kind.Options.Options)
	if err != nil {
		return lifecycle.Exposure{}, kubeerr.As(plan.ErrRejected, err, "render the spec")
	}
	if err := l.keepAddress(ctx); err != nil {
		return lifecycle.Exposure{}, err
	}
	// An edit has renamed it, and the status is about to forget the old name.
	if former := resource.Status.Exposure.Service; l.Address != nil && former != "" && former != l.Address.Name {
		if err := l.withdraw(ctx, lifecycle.Companion{APIVersion: "v1", Kind: "Service", Name: former}); err != nil {
			return lifecycle.Exposure{}, err
		}
	}
	exposure := l.Exposure
	var rejected, passing []error
	for _, object := range digested(l.Beside) {
		_, err := l.ensure(ctx, object)
		if service, is := object.(*corev1.Service); is && service.Name == l.Exposure.Service {
			if err == nil {
				exposure.Address, err = l.address(ctx, service, exposure.Port)
			}
			if err != nil {
				exposure.Service, exposure.Port = "", 0
			}
		} else if err != nil && object.GetName() == l.Exposure.Ingress {
			exposure.Ingress, exposure.URL = "", ""
		}
		if errors.Is(err, plan.ErrRejected) {
			rejected = append(rejected, err)
		} else if err != nil {
			passing = append(passing, err)
		}
	}
	// A rejection ends the tries, so it is told only once all else is there.
	if len(passing) > 0 {
		return exposure, errors.Join(passing...)
	}
	return exposure, errors.Join(rejected...)
}

func (l *launch) address(ctx context.Context, service *corev1.Service, port int32) (string, error) {
	// Only a create fills the UID in.
	if service.UID == "" {
		if err := l.client.Get(ctx, client.ObjectKeyFromObject(service), service); err != nil {
			return "", kubeerr.Wrap(err, "read Service %s", service.Name)
		}
	}
	return net.JoinHostPort(service.Spec.ClusterIP, strconv.Itoa(int(port))), nil
}

// Withdraw implements [ports.Exposer].
func (d *Drivers) Withdraw(ctx context.Context, resource ports.Resource) error {
	l := &launch{Attempt: &render.Attempt{}, client: d.conn.Client, kind: d.kind.Kind, app: resource, driver: types.UID(resource.Status.Driver.UID)}
	var failures []error
	for _, companion := range resource.Status.Companions {
		failures = append(failures, l.withdraw(ctx, companion))
	}
	return errors.Join(failures...)
}

func (l *launch) withdraw(ctx context.Context, companion lifecycle.Companion) error {
	found := &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: companion.APIVersion, Kind: companion.Kind}}
	kind := found.GroupVersionKind()
	switch err := l.client.Get(ctx, client.ObjectKey{Namespace: l.app.Key.Namespace, Name: companion.Name}, found); {
	case apierrors.IsNotFound(err) || meta.IsNoMatchError(err):
	case err != nil:
		return kubeerr.Wrap(err, "read %s %s", companion.Kind, companion.Name)
	case found.DeletionTimestamp == nil && l.rules().Owns(l.kind.Facts(found)):
		return l.remove(ctx, metadataOf(found, kind))
	}
	return nil
}
