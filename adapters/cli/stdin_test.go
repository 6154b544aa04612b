package cli_test

import (
	"context"
	"io"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"

	"github.com/firesteel-operator/firesteel/adapters/cli"
)

func TestAnInterruptEndsTheWaitForStandardInput(t *testing.T) {
	for _, command := range []string{"validate", "render", "simulate"} {
		// A command that went on waiting would fail the test as a deadlock.
		synctest.Test(t, func(t *testing.T) {
			ctx, interrupt := context.WithCancel(t.Context())
			silent, keyboard := io.Pipe()
			defer keyboard.Close()
			var stdout, stderr strings.Builder
			code := make(chan int)
			go func() {
				code <- cli.Run(ctx, []string{"firesteel", command, "-f", "-"}, cli.Dependencies{Stdin: silent, Stdout: &stdout, Stderr: &stderr})
			}()
			synctest.Wait()

			interrupt()

			assert.Equal(t, 1, <-code, command)
			assert.Regexp(t, `^error: interrupted\n$`, stderr.String(), command)
			assert.Empty(t, stdout.String(), command)
		})
	}
}
