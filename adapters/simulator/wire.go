//go:build wireinject

package simulator

import (
	"context"

	"github.com/google/wire"

	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/engine"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/input"
	"github.com/firesteel-operator/firesteel/adapters/simulator/internal/progress"
)

func newSimulation(ctx context.Context, options Options) (*simulation, error) {
	panic(wire.Build(
		sourcesOf, seedOf, terminalOf, wallClock,
		input.Load, wire.FieldsOf(new(*input.Input), "Workload"),
		progress.New, wire.Bind(new(engine.Progress), new(*progress.Bar)),
		engine.New,
		wire.Struct(new(simulation), "*"),
	))
}
