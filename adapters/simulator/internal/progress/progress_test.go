package progress

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	clocktest "k8s.io/utils/clock/testing"
)

func TestTheBarShowsOnlyOnALongRunAndLeavesNothing(t *testing.T) {
	var screen strings.Builder
	clock := clocktest.NewFakeClock(time.Unix(0, 0))
	bar := New(&screen, clock)
	bar.Show("day", 1, 10)
	bar.Erase()
	require.Empty(t, screen.String())

	clock.Step(time.Second)
	bar.Show("day", 5, 10)
	bar.Show("day", 6, 10)
	bar.Erase()
	require.Equal(t, eraseLine+"day [===============               ] 5 of 10 jobs"+eraseLine, screen.String())
}
