package cli_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/cli"
)

func TestAnInterruptedSimulationSaysSo(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	var stdout, stderr strings.Builder

	code := cli.Run(ctx, []string{"firesteel", "simulate", "-f", "../../examples/simulate"}, cli.Dependencies{Stdout: &stdout, Stderr: &stderr})

	assert.Equal(t, 1, code)
	assert.Equal(t, "error: interrupted\n", stderr.String())
	assert.Empty(t, stdout.String())
}
