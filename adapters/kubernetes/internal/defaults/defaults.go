// Package defaults watches SparkDefaults.
package defaults

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/firesteel-operator/firesteel/adapters/config"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube"
	"github.com/firesteel-operator/firesteel/adapters/internal/kube/kubeerr"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/domain/plan"
)

// all is the one group of the cache.
const all = "all"

var errBehind = fmt.Errorf("%w: the SparkDefaults have changed since they were read", plan.ErrConflict)

// Defaults implements [kinds.Defaults] on the API server.
type Defaults struct {
	cache      *kube.Cache[*platform.Defaults]
	ofOperator []*platform.Defaults
	observers  []func(namespace string)
}

// Watch must be called before the informers start.
func Watch(conn *kube.Connection, live *config.Live) *Defaults {
	settings := live.Current()
	d := &Defaults{ofOperator: platform.OperatorDefaults(settings)}
	d.cache = kube.Watch(conn, kube.Source[*platform.Defaults]{
		Name: "sparkdefaults", Kind: platform.DefaultsKind.GroupVersionKind, Optional: true,
		Trim: prepare(settings.Logging.Redaction), Group: func(*platform.Defaults) string { return all },
		OnChange: func(change kube.Change[*platform.Defaults]) {
			if change.Unmuted {
				return // Each call of an observer goes through all applications.
			}
			for _, observer := range d.observers {
				observer(change.Object.Namespace)
			}
		},
	})
	return d
}

func prepare(secretKeys *regexp.Regexp) func(*platform.Defaults) {
	return func(d *platform.Defaults) {
		d.Annotations = nil
		_ = d.Prepare(secretKeys) // The applications that they select report the problems.
	}
}

// Observe calls observer when a namespace's defaults change. It must be called before the informers start, and observer must not block.
func (d *Defaults) Observe(observer func(namespace string)) {
	d.observers = append(d.observers, observer)
}

// For implements [kinds.Defaults].
func (d *Defaults) For(app kinds.Application) kinds.Inheritance {
	ofNamespace, err := d.cache.Group(app.GetNamespace(), all)
	if err != nil && !errors.Is(err, kube.ErrNotInstalled) {
		return kinds.Inheritance{Unusable: kubeerr.Wrap(err, "the operator cannot read SparkDefaults").Error()}
	}
	return platform.Inheritance(app, ofNamespace, d.ofOperator)
}

// Confirm checks with a live read that an application's defaults have this digest.
func (d *Defaults) Confirm(ctx context.Context, app kinds.Application, digest string) error {
	ofNamespace, err := d.cache.List(ctx, app.GetNamespace(), labels.Everything())
	if err != nil {
		return kubeerr.Wrap(err, "list the SparkDefaults")
	}
	if live := platform.Inheritance(app, ofNamespace, d.ofOperator); live.Key() != digest {
		return errBehind
	}
	return nil
}
