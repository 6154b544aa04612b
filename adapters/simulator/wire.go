//go:build wireinject

package simulator

import (
	"context"

	"github.com/google/wire"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/input"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/progress"
)

func newSimulation(ctx context.Context, options Options, sources input.Sources) (*simulation, error) {
	panic(wire.Build(
		seedOf, terminalOf, wallClock,
		input.Load, progress.New,
		wire.Struct(new(simulation), "*"),
	))
}
