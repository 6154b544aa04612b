// The race detector's shadow memory does not fit under the cap.
//go:build !race

package manifest_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/firesteel-operator/firesteel/adapters/internal/manifest"
)

const memoryCap = 512 << 20

type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

// The test runs itself again in a process that the kernel denies more than memoryCap.
func TestOversizedInputIsRefusedUnderAMemoryCap(t *testing.T) {
	if os.Getenv("MANIFEST_TEST_CAPPED") == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "MANIFEST_TEST_CAPPED=1", "GOMAXPROCS=2")
		output, err := child.CombinedOutput()
		require.NoError(t, err, "%s", output)
		require.Contains(t, string(output), "--- PASS: "+t.Name())
		return
	}
	require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: memoryCap, Max: memoryCap}))

	sparse := filepath.Join(t.TempDir(), "huge.yaml")
	require.NoError(t, os.WriteFile(sparse, nil, 0o644))
	require.NoError(t, os.Truncate(sparse, 1<<30))
	refused := 0
	for _, err := range manifest.Read([]string{sparse, "-"}, endless{}) {
		require.ErrorContains(t, err, "larger than the limit of 256 MiB")
		refused++
	}
	assert.Equal(t, 2, refused)
	runtime.GC() // The cap is for one input, not for the garbage of those before it.

	laughs, merges := "a0: &a0 [x, x]\n", "a0: &a0 {x: 1}\n"
	for level := range 80 {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", level+1, level)
		merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", level+1, level)
	}
	repeated := func(copies int) string {
		return "a: &a " + strings.Repeat("x", 1<<20) + "\nb: [" + strings.Repeat("*a,", copies) + "]\n---\n"
	}
	for name, test := range map[string]struct{ text, want string }{
		"nested aliases":       {laughs, "aliases expand past the limit"},
		"nested merges":        {merges, "aliases expand past the limit"},
		"aliases of long text": {repeated(5000), "aliases expand past the limit"},
		"aliases add up":       {repeated(9) + repeated(9), "aliases expand past the limit"},
		"deep JSON":            {strings.Repeat("[", 1<<20), "deeper than the limit of 100"},
		"deep flow":            {"a: " + strings.Repeat("[", 500_000), "deeper than the limit of 100"},
		"deep block":           {strings.Repeat("- ", 101) + "x", "deeper than the limit of 100"},
		"many values":          {"a: [" + strings.Repeat("0,", 4<<20) + "]", "more than the limit of 1000000 values"},
		"long document":        {"a: " + strings.Repeat("x", 17<<20), "larger than the limit of 16 MiB"},
		"long JSON object":     {`{"a": "` + strings.Repeat("x", 17<<20) + `"}`, "larger than the limit of 16 MiB"},
	} {
		_, problems := read(test.text)
		require.Len(t, problems, 1, name)
		assert.Contains(t, problems[0], test.want, name)
		runtime.GC()
	}
}
