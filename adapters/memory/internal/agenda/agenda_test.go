package agenda

import (
	"cmp"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestFunctionsRunByTimeAndThenInTheOrderAdded(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delays := rapid.SliceOf(rapid.IntRange(0, 9)).Draw(t, "delays")
		a := New(time.Unix(0, 0))
		var want, got []int
		for i, delay := range delays {
			want = append(want, i)
			a.After(time.Duration(delay), func() {
				require.Equal(t, time.Duration(delay), a.Elapsed())
				got = append(got, i)
			})
		}
		for range delays {
			a.RunNext()
		}
		slices.SortStableFunc(want, func(x, y int) int { return cmp.Compare(delays[x], delays[y]) })
		require.Equal(t, want, got)
	})
}
