package drivers

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/spark/render"
	"github.com/firesteel-operator/firesteel/domain/ownership"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

const fieldManager = "firesteel"

// keepAddress creates the Service that outlives attempts, or changes it in place, since clients hold its address.
func (l *launch) keepAddress(ctx context.Context) error {
	if l.Address == nil {
		return nil
	}
	wanted, what := digested([]render.Object{l.Address.DeepCopy()})[0], "Service "+l.Address.Name
	switch found, err := l.read(ctx, wanted); {
	case apierrors.IsNotFound(err):
	case err != nil:
		return kubeerr.Wrap(err, "read %s", what)
	default:
		switch verdict := l.rules().JudgeLasting(l.kind.Facts(found)); {
		case verdict == ownership.GiveUp:
			return kubeerr.As(plan.ErrRejected, errStranger, "create %s", what)
		case verdict == ownership.Await:
			return kubeerr.As(plan.ErrTransient, errLeaving, "create %s", what)
		case verdict == ownership.Use && found.unchanged:
			return nil
		}
		wanted.SetResourceVersion(found.ResourceVersion)
	}
	// An apply removes what an edit has taken out, and keeps what others have added.
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	if err == nil {
		delete(fields, "status")
		err = l.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(&unstructured.Unstructured{Object: fields}), client.FieldOwner(fieldManager), client.ForceOwnership)
	}
	return kubeerr.WrapCreate(err, "apply %s", what)
}
