package clusterrender

import (
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/firesteel-operator/firesteel/adapters/internal/problem"
	"github.com/firesteel-operator/firesteel/adapters/internal/render"
)

func decode[T any](b *builder, raw *runtime.RawExtension, at problem.Path) (value T) {
	if raw != nil {
		value, _ = render.Decode[T](raw.Raw, at, &b.report)
	}
	return value
}
