package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestColourNeedsATerminalAndYieldsToNoColor(t *testing.T) {
	terminal, err := os.OpenFile("/dev/ptmx", os.O_RDWR, 0)
	require.NoError(t, err)
	defer terminal.Close()
	t.Setenv("TERM", "xterm")
	t.Setenv("NO_COLOR", "")

	assert.Equal(t, "\x1b[32mvalid\x1b[0m", paletteFor(terminal).good("valid"))
	assert.Equal(t, "valid", paletteFor(&strings.Builder{}).good("valid"))
	t.Setenv("NO_COLOR", "1")
	assert.Equal(t, "valid", paletteFor(terminal).good("valid"))
}
