package cli_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/cli"
)

func runOperator(t *testing.T, result error, args ...string) (code int, got *cli.OperatorOptions, stdout, stderr string) {
	var out, errs strings.Builder
	code = cli.Run(t.Context(), append([]string{"firesteel", "operator"}, args...), cli.Dependencies{
		Stdout: &out, Stderr: &errs,
		RunOperator: func(_ context.Context, options cli.OperatorOptions) error {
			got = &options
			return result
		},
	})
	return code, got, out.String(), errs.String()
}

func TestOperatorFlagsReachTheOperator(t *testing.T) {
	code, got, stdout, stderr := runOperator(t, nil, "--kubeconfig", "k", "--config", "c", "--set", "a=1,2", "--set", "b=x=y",
		"--metrics-bind-address", "0", "--health-probe-bind-address", "127.0.0.1:1")

	assert.Equal(t, 0, code)
	assert.Equal(t, &cli.OperatorOptions{
		Kubeconfig: "k", ConfigFile: "c", Settings: []string{"a=1,2", "b=x=y"},
		MetricsBindAddress: "0", HealthProbeBindAddress: "127.0.0.1:1",
	}, got)
	assert.Empty(t, stdout+stderr)
}

func TestAFailedOperatorExitsWithOne(t *testing.T) {
	code, _, stdout, stderr := runOperator(t, errors.New("no cluster"))

	assert.Equal(t, 1, code)
	assert.Empty(t, stdout)
	assert.Equal(t, "error: no cluster\n", stderr)
}

func TestBadUsageExitsWithTwoAndStartsNothing(t *testing.T) {
	for _, args := range [][]string{{"--set", "novalue"}, {"--set", "=1"}, {"--nope"}, {"extra"}} {
		code, got, stdout, stderr := runOperator(t, nil, args...)

		assert.Equal(t, 2, code, args)
		assert.Nil(t, got, args)
		assert.Empty(t, stdout, args)
		assert.Contains(t, stderr, "Run 'firesteel operator --help' for usage.", args)
	}
}
