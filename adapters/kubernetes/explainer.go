package kubernetes

import (
	"context"
	"fmt"
	"slices"

	"go.uber.org/fx"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/redact"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/clusters"
	"github.com/firesteel-operator/firesteel/adapters/kubernetes/internal/readers"
	"github.com/firesteel-operator/firesteel/app"
	"github.com/firesteel-operator/firesteel/domain/explain"
	"github.com/firesteel-operator/firesteel/domain/lifecycle"
	"github.com/firesteel-operator/firesteel/ports"
)

// ExplainModule provides an [*Explainer] in place of the operator. It needs a *rest.Config and a ports.Clock.
var ExplainModule = fx.Module("kubernetes",
	fx.Provide(fx.Private, func() *config.Live { return config.NewLive(readers.Settings()) }),
	fx.Provide(func(server *rest.Config) (*kube.Connection, error) { return kube.Connect(server, kube.Options{}) }, serveKinds, newExplainer),
)

// Explainer runs [app.Explainer] on a cluster, which it never writes to. Its informers are never started.
type Explainer struct {
	parts explainerParts
	// clusters reads the objects of each kind of cluster.
	clusters map[*kinds.Served]ports.ObjectReader
}

type explainerParts struct {
	fx.In

	Connection *kube.Connection
	Served     []*kinds.Served
	Settings   *config.Live
	Clock      ports.Clock
	Quotas     map[schema.GroupKind]ports.Quota `optional:"true"`
}

func newExplainer(parts explainerParts) *Explainer {
	e := &Explainer{parts: parts, clusters: map[*kinds.Served]ports.ObjectReader{}}
	for _, kind := range parts.Served {
		if kind.Rules() == lifecycle.Cluster {
			e.clusters[kind] = clusters.New(parts.Connection, kind, parts.Settings)
		}
	}
	return e
}

// Explain reports on a resource of a registered kind.
func (e *Explainer) Explain(ctx context.Context, of schema.GroupKind, key ports.Key) (report explain.Report, err error) {
	at := slices.IndexFunc(e.parts.Served, func(kind *kinds.Served) bool { return kind.GroupKind() == of })
	if at < 0 {
		return report, fmt.Errorf("%s is no kind that runs pods", of)
	}
	kind := e.parts.Served[at]
	stored, err := kind.Read(ctx, client.ObjectKey(key))
	if err != nil {
		return report, redact.New(nil).Error(kubeerr.Wrap(err, "read %s %s", kind.Title(), key))
	}
	resource := readers.Of(e.parts.Connection.Client, kind.Kind, stored)
	ctx = redact.NewContext(ctx, resource.Redactor)
	explainer := app.Explainer{Claims: e.parts.Quotas[kind.GroupKind()], Warnings: resource, Clock: e.parts.Clock}
	if objects, isCluster := e.clusters[kind]; isCluster {
		report, err = explainer.Cluster(ctx, readers.Cluster{Resource: resource}, objects, key)
	} else {
		application := readers.Application{Resource: resource}
		report, err = explainer.Application(ctx, application, application, key)
	}
	report.APIVersion, report.Kind = kind.GroupVersion().String(), lifecycle.Kind(kind.Kind.Kind)
	return report, err
}
