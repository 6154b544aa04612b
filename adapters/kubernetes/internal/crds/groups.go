package crds

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	apischema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"

	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/api/wellknown"
)

// Groups are the kinds of an operator that serves whichever of them are installed, now or later.
type Groups struct {
	Server rest.Interface
	Kinds  []*kinds.Kind
	Log    *slog.Logger
}

// Check fails if an installed CRD does not fit, or if there is none.
func (g Groups) Check(ctx context.Context) error {
	var missing []*kinds.Kind
	for _, kind := range g.Kinds {
		err := kube.Discover(ctx, g.Server, kind.GroupVersion().WithResource(kind.Plural()))
		if errors.Is(err, kube.ErrNotInstalled) {
			missing = append(missing, kind)
			continue
		}
		if err := Check(ctx, g.Server, kind); err != nil {
			return err
		}
	}
	none := len(missing) == len(g.Kinds)
	// Whoever turned Kubeflow's kinds on expects them, and may well do without the others.
	switch at := slices.IndexFunc(missing, func(kind *kinds.Kind) bool { return kind.Group == wellknown.KubeflowGroup }); {
	case at < 0:
	case none:
		return Check(ctx, g.Server, missing[at]) // They may be on their way.
	default:
		g.Log.Warn("a CRD of Kubeflow's kinds is missing", "kind", missing[at].Title(), "fix", applyCommand(missing[at]))
	}
	return nil
}

// Fits implements [kube.Connection.Fits].
func (g Groups) Fits(ctx context.Context, kind apischema.GroupVersionKind) error {
	at := slices.IndexFunc(g.Kinds, func(ours *kinds.Kind) bool { return ours.GroupVersionKind == kind })
	if at < 0 {
		return nil
	}
	return check(ctx, g.Server, g.Kinds[at])
}
