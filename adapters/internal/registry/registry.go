// Package registry lists the kinds. The operator, validate, render, explain, simulate,
// the metrics and the check of the CRDs all find them here.
package registry

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/firesteel-operator/firesteel/adapters/internal/apache"
	"github.com/firesteel-operator/firesteel/adapters/internal/kinds"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow"
	"github.com/firesteel-operator/firesteel/adapters/internal/kubeflow/connect"
	"github.com/firesteel-operator/firesteel/adapters/internal/manifest/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/platform"
	"github.com/firesteel-operator/firesteel/adapters/internal/scheduled"
)

// Kinds has one line for each kind.
var Kinds = []*kinds.Kind{
	apache.Applications,
	apache.Clusters,
	kubeflow.Applications,
	connect.Servers,
}

// Schedules are the kinds that create those at due times.
var Schedules = []*scheduled.Kind{
	platform.Schedules,
	kubeflow.Schedules,
}

// Find returns the kind of a manifest, or nil. The version does not matter.
func Find(apiVersion, name string) *kinds.Kind {
	for _, kind := range Kinds {
		if kind.Is(metav1.OwnerReference{APIVersion: apiVersion, Kind: name}) {
			return kind
		}
	}
	return nil
}

// Names lists the kinds for a message: "A, B or C".
func Names() string {
	var names []string
	for _, kind := range Kinds {
		if !slices.Contains(names, kind.Kind) {
			names = append(names, kind.Kind)
		}
	}
	return problem.OneOf(names)
}
