package adapter

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/domain/application"
	"github.com/firesteel-operator/firesteel/ports"
	"github.com/firesteel-operator/firesteel/test/contract"
)

func TestTheFileStoreKeepsTheContract(t *testing.T) {
	contract.Run(t, func(t *testing.T) contract.Subject {
		s := &store{folder: t.TempDir()}
		return contract.Subject{
			ApplicationStore: s,
			Namespace:        "jobs",
			Create: func(spec contract.Spec) {
				require.NoError(t, s.create(ports.Key{Namespace: "jobs", Name: spec.Name}, application.DefaultPolicy()))
			},
			Suspend: func(r ports.Resource) {
				_, err := s.update(t.Context(), r, func(f *file) { f.Policy.Suspend, f.Policy.Generation = true, f.Policy.Generation+1 })
				require.NoError(t, err)
			},
			Delete: func(r ports.Resource) { require.NoError(t, s.Delete(t.Context(), r)) },
			// This store has no cache, so there is nothing to wait for.
			Await: func(what string, done func() bool) { require.True(t, done(), what) },
		}
	})
}
